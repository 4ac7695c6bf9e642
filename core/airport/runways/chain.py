"""The runway model: a choice every quarter of an hour, fitted to a log and run forward."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from core.airport.choice.logit import Structure
from core.airport.choice.problem import Choices, Nest, Study
from core.airport.choice.selection import study
from core.airport.runways.history import History
from core.airport.runways.records import STEP_MIN, Air, filled
from core.airport.runways.utility import AFTER, BEFORE, Limits, Signals, Term, Utility, day_steps
from core.airports import zone_of
from core.arrays import Floats, Ints
from core.clock import DAY_MIN, written
from core.errors import InputError

LEAST_SHARE, MOST_CHOICES = 0.01, 16
_RIDGE = 0.05  # keeps a coefficient finite where a change was never seen
_FEWEST_STEPS = 48


@dataclass(frozen=True)
class Chain:
    """`order` maps the log's states to the utility's. `beyond` counts choices past the limits."""

    history: History
    utility: Utility
    limits: Limits
    order: Ints
    shares: Floats
    trained: Ints
    beyond: int
    study: Study

    def states(self, steps: Ints) -> Ints:
        return np.asarray(self.order[self.history.log.at(steps * STEP_MIN)])

    def weighted_terms(self) -> list[tuple[Term, float]]:
        values = {each.name: each.value for each in self.study.chosen.parameters}
        return [(term, values[term.name]) for term in self.utility.terms if term.name in values]

    def transitions(self, signals: Signals, state: Ints | None = None) -> Floats:
        """Add axes for the configuration in use, unless that is given, and for the one chosen."""
        available = self.utility.available(signals, self.limits)
        patterns: dict[str, Floats] = {}
        for term, weight in self.weighted_terms():
            whole = np.broadcast_to(term.pattern, available.shape[-2:])
            patterns[term.signal] = patterns.get(term.signal, 0) + weight * whole
        if state is None:
            utility = sum(signals[name][..., None, :] * each for name, each in patterns.items())
        else:
            utility = sum(signals[name] * each[state] for name, each in patterns.items())
            available = available[np.arange(len(state)), state]
        fit, names = self.study.chosen, [each.name for each in self.utility.choices]
        others = fit.values[len(self.weighted_terms()) :]
        return Structure(names, fit.nests).chances(np.asarray(utility), available, others)

    def ahead(self, start: Ints, signals: Signals) -> Floats:
        """Return the chances by origin, step and configuration. Signals have the first two axes."""
        moves, count = self.transitions(signals), len(self.utility.choices)
        chances = [moves[np.arange(len(start)), 0, start]]
        for step in range(1, moves.shape[1]):
            chances.append((chances[-1][:, None] @ moves[:, step, :count])[:, 0])
        return np.stack(chances, axis=1)


def weather_from(history: History, origins: Ints, count: int, known: bool) -> tuple[Air, Ints]:
    """Return the air round the next steps after each origin, and the report of each such step.

    Unless the weather is `known`, only what was issued by the origin is used.
    """
    steps = origins[:, None] + np.arange(1 - BEFORE, 1 + count + AFTER)
    found = history.reports.find(steps, None if known else origins[:, None] * STEP_MIN)
    return history.reports.air[filled(found)], found[:, BEFORE - 1 : BEFORE + count]


def fit_chain(
    history: History, until: int, limits: Limits, cancelled: Callable[[], bool] = lambda: False
) -> Chain:
    """Learn from the steps before the moment `until`, in the weather as it turned out."""
    log, zone = history.log, zone_of(history.airport)
    last = min(until - 1, int(log.moments[-1]) + STEP_MIN) // STEP_MIN
    steps = np.arange(log.moments[0] // STEP_MIN + 2, last + 1)
    steps = steps[(log.at((steps - 1) * STEP_MIN) >= 0) & (history.reports.find(steps) >= 0)]
    steps = steps[log.at(steps * STEP_MIN) >= 0]
    if len(steps) < _FEWEST_STEPS:
        raise InputError(
            f"The log runs from {written(log.moments[0])} to {written(log.moments[-1])}, and under "
            f"{_FEWEST_STEPS * STEP_MIN // 60} hours of it have weather and lie before "
            f"{written(until)}. Give a longer log with its weather, or test from a later time."
        )
    shares = np.bincount(log.at(steps * STEP_MIN), minlength=len(log.configurations)) / len(steps)
    ranked = np.argsort(-shares, kind="stable")
    count = min(MOST_CHOICES, int((shares >= LEAST_SHARE).sum()))
    if count < 2:
        raise InputError(
            f"Before {written(until)} the log hardly leaves {log.configurations[ranked[0]].name}, "
            "so there is no choice to learn. Give a longer log."
        )
    order = np.append(np.argsort(ranked), -1)
    states = [log.configurations[k] for k in ranked]
    utility = Utility(states, count, zone, _demand(history, until))
    steps = steps[order[log.at(steps * STEP_MIN)] < count]
    before, chosen = (order[log.at((steps - back) * STEP_MIN)] for back in (1, 0))
    signals = utility.signals(weather_from(history, steps - 1, 1, True)[0], steps[:, None])
    signals = {name: values[:, 0] for name, values in signals.items()}
    available = utility.available(signals, limits)[np.arange(len(steps)), before]
    kept = available[np.arange(len(steps)), chosen]
    design, values = _design(utility, signals, before)
    names = tuple(c.name for c in utility.choices), tuple(term.name for term in utility.terms)
    days = np.unique(steps[kept] * STEP_MIN // DAY_MIN, return_inverse=True)[1]
    choices = Choices(*names, design, values[kept], available[kept], chosen[kept], days)
    optional: dict[str, list[str]] = {}
    for term in filter(lambda term: term.variable, utility.terms):
        optional.setdefault(term.variable, []).append(term.name)
    found = study(choices, _structures(utility), optional, _RIDGE, cancelled, names[0][1:3])
    return Chain(
        history, utility, limits, order, shares[ranked], steps[kept], int((~kept).sum()), found
    )


def _demand(history: History, until: int) -> Floats | None:
    """Return the usual traffic round each step of the day, as a share of the peak."""
    if not len(moments := history.movements[history.movements < until]):
        return None
    of_day = day_steps(moments // STEP_MIN, zone_of(history.airport))
    counts = np.bincount(of_day, minlength=DAY_MIN // STEP_MIN)
    smooth = sum(np.roll(counts, shift) for shift in range(-3, 2))
    return np.asarray(smooth / np.max(smooth))


def _design(utility: Utility, signals: Signals, before: Ints) -> tuple[Floats, Floats]:
    """A term takes one column if it can, and else one for each configuration."""
    columns, blocks = [], []
    for term in utility.terms:
        signal = signals[term.signal]
        single = signal.shape[1] == 1 and len(term.pattern) == 1
        columns.append(signal if single else signal * term.pattern[before % len(term.pattern)])
        blocks.append(term.pattern if single else np.eye(len(utility.choices)))
    owner = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    design = np.zeros((len(blocks), len(owner), len(utility.choices)))
    design[owner, np.arange(len(owner))] = np.vstack(blocks)
    return design, np.hstack(columns)


def _structures(utility: Utility) -> list[list[Nest]]:
    """Try nests by the direction of landing, and then cross them with nests by that of take-off."""
    found: list[list[Nest]] = []
    for side in ("arrivals", "departures"):
        groups: dict[str, list[str]] = {}
        for each in utility.choices:
            groups.setdefault(getattr(each, side)[0].name[:2], []).append(each.name)
        earlier = found[-1] if found else []
        nests = [
            Nest(f"{side} {number}", tuple(names))
            for number, names in groups.items()
            if 1 < len(names) < len(utility.choices)
            and tuple(names) not in [nest.alternatives for nest in earlier]
        ]
        found += [earlier + nests] * bool(nests)
    return found
