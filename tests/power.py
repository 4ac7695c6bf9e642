"""Small power systems and models, and pglib-uc's own model written out row by row."""

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from core.budget import Budget
from core.reoptimise.power.commitment import Commitment
from core.reoptimise.power.system import Renewable, System, Unit
from core.reoptimise.solve import solve


def unit(name, least, most, price, start=0, **more):
    """A unit at one price per MWh, which no ramp holds back."""
    curve = (least, least * price), (most, most * price)
    limits = dict.fromkeys(("ramp_up_mw", "ramp_down_mw", "start_mw", "stop_mw"), most)
    return Unit(name, least, most, curve, **{"start_costs": ((1, start),)} | limits | more)


def town(demand=(80, 120, 80)):
    """Base gives up to 100 MW at 10. Peak gives 30 to 60 at 20 and starts for 100; Spare at 50.

    With the usual demand, Peak runs at 30 in hour 2: 800 + (900 + 600 + 100) + 800 = 3,200.
    """
    units = (
        unit("Base", 20, 100, 10, on_before=True, mw_before=80),
        unit("Peak", 30, 60, 20, 100),
        unit("Spare", 10, 40, 50, 100),
    )
    none = (0.0,) * len(demand)
    return System(tuple(map(float, demand)), none, units, (Renewable("Wind", none, none),))


def solved(problem, method="guided", steps=60, **more):
    problem = Commitment(problem) if isinstance(problem, System) else problem
    return solve(problem, method, Budget(iterations=steps), **more)


def knapsack(limit=10, worth=(10, 13, 7, 8)):
    """Weights 4, 6, 3 and 5. Within 10, a and b are best, at 23."""
    goal = " + ".join(f"{value} {name}" for value, name in zip(worth, "abcd", strict=True))
    rows = f"weight: 4 a + 6 b + 3 c + 5 d <= {limit}"
    return f"Maximize\n obj: {goal}\nSubject To\n {rows}\nBinary\n a b c d\nEnd\n".encode()


def random_system(rng, hours=7):
    def one(name):
        least, room = (int(v) for v in rng.integers((0, 10), (30, 50)))
        mw = np.linspace(least, least + room, rng.integers(2, 5))
        cost = rng.uniform(50, 400) + np.cumsum(rng.uniform(20, 300, len(mw)))  # not convex
        up, down, before = (int(v) for v in rng.integers(1, 6, 3))
        lags = down + np.arange(rng.integers(1, 4)) * rng.integers(1, 3)
        on, first = bool(rng.random() < 0.6), int(rng.integers(1, hours + 1))
        return Unit(
            name,
            least,
            least + room,
            tuple(zip(mw.tolist(), cost.tolist(), strict=True)),
            tuple((int(lag), 60.0 * (k + 1)) for k, lag in enumerate(lags)),
            *rng.uniform(4, 1.3 * room, 2),
            *(least + rng.uniform(0, 1.2 * room, 2) * (rng.random(2) < 0.6)),
            up,
            down,
            on,
            on * (least + rng.uniform(0, room)),
            before,
            must_run=on and rng.random() < 0.15,
            outage_hours=tuple(range(first, min(first + 2, hours + 1))) * (rng.random() < 0.3),
        )

    units = (*map(one, "ABCD"), unit("Z", 0, 60, 90))
    wind = Renewable("Wind", (0.0,) * hours, tuple(rng.uniform(20, 90, hours)))
    demand = rng.uniform(70, 190, hours)
    return System(tuple(demand), tuple(0.08 * demand), units, (wind,))


def literal_optimum(system):
    """Solve the model as pglib-uc prints it, with a trip waiving what would keep a unit on."""
    hours, columns, rows = range(1, system.hours + 1), {}, []

    def column(key, cost=0, most=1, whole=True, least=0):
        columns[key] = len(columns), cost, least, most, whole

    def row(terms, least=-np.inf, most=0):
        rows.append(([(key, by) for key, by in terms if key in columns], least, most))

    for g in system.units:
        room, was = g.maximum_mw - g.minimum_mw, g.on_before * (g.mw_before - g.minimum_mw)
        trips = [t for t in g.outage_hours if t - 1 not in g.outage_hours]
        for t in hours:
            tripped, out = any(t >= s for s in trips), t in g.outage_hours
            duty = g.must_run and not out and not any(0 <= t - s < g.down_hours for s in trips)
            duty |= g.on_before and t <= g.up_hours - g.hours_before and not tripped
            rests = not g.on_before and t <= g.down_hours - g.hours_before
            column(("u", g, t), g.curve[0][1], not (out or rests), least=duty)
            for name in "vw":
                column((name, g, t))
            for name in "pr":
                column((name, g, t), most=np.inf, whole=False)
            for k, (_, cost) in enumerate(g.curve):
                column(("l", g, t, k), cost - g.curve[0][1], whole=False)
            for k, (_, cost) in enumerate(g.start_costs):
                column(("d", g, t, k), cost)
        at_start, at_stop = (max(g.maximum_mw - mw, 0) for mw in (g.start_mw, g.stop_mw))
        if 1 not in trips:
            row([(("w", g, 1), at_stop)], most=room * g.on_before - was)
        for t in hours:
            u, v, w, p, r = ((name, g, t) for name in "uvwpr")
            first, last = t == 1, ("p", g, t - 1)
            row([(u, 1), (("u", g, t - 1), -1), (v, -1), (w, 1)], *[first * g.on_before] * 2)
            since = max([t - g.up_hours + 1, *(s for s in trips if s <= t)])
            row([(u, -1), *((("v", g, i), 1) for i in range(since, t + 1))])
            row([(u, 1), *((("w", g, t - i), 1) for i in range(g.down_hours))], most=1)
            for k, (end, _) in enumerate(g.start_costs[1:]):
                stops = [(("w", g, t - i), -1) for i in range(g.start_costs[k][0], end)]
                if t >= end:
                    row([(("d", g, t, k), 1), *stops])
                elif t >= end - g.hours_before * (not g.on_before) + 1:
                    row([(("d", g, t, k), 1)])
            row([(v, -1), *((("d", g, t, k), 1) for k in range(len(g.start_costs)))], 0)
            row([(p, 1), (r, 1), (u, -room), (v, at_start)])
            row([(p, 1), (r, 1), (u, -room), (("w", g, t + 1), at_stop * (t + 1 not in trips))])
            row([(p, 1), (r, 1), (last, -1)], most=g.ramp_up_mw + first * was)
            if t not in trips:
                row([(last, 1), (p, -1)], most=g.ramp_down_mw - first * was)
            points = [(("l", g, t, k), mw - g.curve[0][0]) for k, (mw, _) in enumerate(g.curve)]
            row([(p, -1), *points], 0)
            row([(u, -1), *((key, 1) for key, _ in points)], 0)
    least, most = system.renewable_range()
    for t, demand in zip(hours, system.demand_mw, strict=True):
        made = [
            term for g in system.units for term in ((("p", g, t), 1), (("u", g, t), g.minimum_mw))
        ]
        row(made, demand - most[t - 1], demand - least[t - 1])
        row([(("r", g, t), 1) for g in system.units], system.reserve_mw[t - 1], np.inf)
    _, cost, lower, upper, whole = np.array(list(columns.values()), float).T
    matrix = np.zeros((len(rows), len(columns)))
    for line, (terms, *_) in zip(matrix, rows, strict=True):
        for key, by in terms:
            line[columns[key][0]] += by
    limits = LinearConstraint(matrix, *np.array([each[1:] for each in rows], float).T)
    return milp(cost, integrality=whole, bounds=Bounds(lower, upper), constraints=limits).fun
