"""What makes a configuration attractive in the next quarter of an hour.

A term is a signal, which varies in time and perhaps by configuration, times a pattern over the
configuration in use and the one chosen.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from core.airport.runways.records import STEP_MIN, Air, Configuration
from core.arrays import Bools, Floats, Ints
from core.clock import DAY_MIN, stamp_of
from core.weather.reports import CLEAR_FT, CLEAR_M

BEFORE, AFTER = 8, 16  # steps of weather that count on either side of a choice
_HARMONICS = 6
_LIGHT_KT = 3.0  # the first few knots may count for more than the rest
_SPANS = {
    "past headwind": (-BEFORE, -1),
    "coming headwind": (0, 4),
    "later headwind": (4, 8),
    "far headwind": (8, AFTER),
}
_LASTING = 0, 8
_SAME_FLOW_DEGREES = 45
WIND, SKY, DEMAND, TIME, INERTIA, HABIT = (
    "wind",
    "sky",
    "demand",
    "time of day",
    "configuration in use",
    "preference",
)
Signals = dict[str, Floats]


@dataclass(frozen=True)
class Term:
    """A stepwise choice takes or leaves a `variable`, and an explanation shows a `cause`."""

    name: str
    variable: str
    cause: str
    signal: str
    pattern: Floats


@dataclass(frozen=True)
class Limits:
    tailwind_kt: float = 10.0
    crosswind_kt: float = 30.0


class Utility:
    """`choices` are the first of `states`, which are all that may be in use.

    `demand` is the usual number of movements an hour, by the local day's steps.
    """

    def __init__(
        self, states: Sequence[Configuration], choices: int, zone: ZoneInfo, demand: Floats | None
    ) -> None:
        self.states, self.choices, self.zone, self._demand = states, states[:choices], zone, demand
        self._facings = [
            np.exp(1j * np.radians([r.heading for r in c.runways])) for c in self.choices
        ]
        flows = np.array(
            [np.exp(1j * np.radians([r.heading for r in c.arrivals])).sum() for c in states]
        )
        self.alike = (
            np.abs(np.angle(flows[:, None] * flows[:choices].conj(), deg=True)) < _SAME_FLOW_DEGREES
        )
        self.terms = self._terms()

    def components(
        self, wind_kt: np.typing.NDArray[np.complex128]
    ) -> tuple[Floats, Floats, Floats]:
        """Return the mean headwind and the worst tailwind and crosswind, by configuration."""
        turned = [wind_kt[..., None] * facing.conj() for facing in self._facings]
        return (
            np.stack([each.real.mean(-1) for each in turned], -1),
            np.stack([-each.real.min(-1) for each in turned], -1).clip(min=0),
            np.stack([np.abs(each.imag).max(-1) for each in turned], -1),
        )

    def signals(self, air: Air, steps: Ints) -> Signals:
        """`air` has BEFORE and AFTER more steps than `steps`. A last axis is added."""
        count = steps.shape[-1]
        now, sums = air[..., BEFORE : BEFORE + count], np.cumsum(air.wind_kt, axis=-1)

        def mean_wind(first: int, last: int) -> Any:
            ends = (sums[..., BEFORE + k : BEFORE + k + count] for k in (last, first))
            return (next(ends) - next(ends)) / (last - first)

        lasting = mean_wind(*_LASTING)
        headwind, tailwind, crosswind = self.components(now.wind_kt)
        of_day = day_steps(steps, self.zone)
        scalars = {
            "one": np.ones(steps.shape),
            "north wind": np.tanh(lasting.real / 4),
            "east wind": np.tanh(lasting.imag / 4),
            "low visibility": 1 - now.visibility_m / CLEAR_M,
            "low ceiling": np.log(CLEAR_FT / now.ceiling_ft.clip(100, CLEAR_FT)) / np.log(120),
            "demand": np.zeros(steps.shape) if self._demand is None else self._demand[of_day],
        }
        for k in range(1, _HARMONICS + 1):
            angle = 2 * np.pi * k * of_day * STEP_MIN / DAY_MIN
            scalars |= {f"sin {k}": np.sin(angle), f"cos {k}": np.cos(angle)}
        winds = {"headwind": headwind} | {
            name: self.components(mean_wind(*span))[0] for name, span in _SPANS.items()
        }
        winds |= {f"light {name}": np.tanh(knots / _LIGHT_KT) for name, knots in winds.items()}
        gusts = now.gust_kt[..., None] * np.sign(headwind)
        winds |= {"tailwind": tailwind, "crosswind": crosswind, "gusts ahead": gusts}
        winds["lasting tailwind"] = self.components(lasting)[1].clip(2, 8) - 2
        return {name: values[..., None] for name, values in scalars.items()} | winds

    def available(self, signals: Signals, limits: Limits) -> Bools:
        """Add an axis for the configuration in use, which can always be kept."""
        calm = (signals["tailwind"] <= limits.tailwind_kt) & (
            signals["crosswind"] <= limits.crosswind_kt
        )
        calm |= ~calm.any(axis=-1, keepdims=True)
        return np.asarray(
            calm[..., None, :] | np.eye(len(self.states), len(self.choices), dtype=bool)
        )

    def _terms(self) -> list[Term]:
        shape = len(self.states), len(self.choices)
        same, traits = np.eye(*shape), self._traits(self.alike[: shape[1]])
        shared = np.array(
            [
                [
                    len({*a.runways} & {*b.runways}) / len({*a.runways, *b.runways})
                    for b in self.choices
                ]
                for a in self.states
            ]
        )
        terms = [Term("stay", "", INERTIA, "one", same)]
        terms += [
            Term(f"prefer {c.name}", "", HABIT, "one", same[[j]])
            for j, c in enumerate(self.choices)
            if j
        ]
        for name, pattern in (("same direction", 1.0 * self.alike), ("shared runways", shared)):
            terms += [Term(name, name, INERTIA, "one", pattern)] * (
                not np.array_equal(pattern, same)
            )
        winds = [f"{light}{name}" for light in ("", "light ") for name in ("headwind", *_SPANS)]
        for name in (*winds, "tailwind", "lasting tailwind", "crosswind", "gusts ahead"):
            terms.append(
                Term(name, name * (name != "headwind"), WIND, name, np.ones((1, shape[1])))
            )
        scalars = [(name, SKY, [name]) for name in ("low visibility", "low ceiling")]
        scalars += [("wind direction", WIND, ["north wind", "east wind"])]
        scalars += [("demand", DEMAND, ["demand"])] * (self._demand is not None)
        scalars += [
            (f"{24 / k:g}-hour cycle", TIME, [f"sin {k}", f"cos {k}"])
            for k in range(1, _HARMONICS + 1)
        ]
        for variable, cause, signals in scalars:
            for kind, patterns in (traits | {"staying": {"stay": same}}).items():
                terms += [
                    Term(f"{signal}: {trait}", f"{variable}, on {kind}", cause, signal, pattern)
                    for trait, pattern in patterns.items()
                    for signal in signals
                ]
        return terms

    def _traits(self, alike: Bools) -> dict[str, dict[str, Floats]]:
        """Configurations share what the hour or the sky does to their direction and size."""
        kinds = {
            "direction": [
                f"as {self.choices[k].arrivals[0].name[:2]}" for k in alike.argmax(axis=1)
            ],
            "size": [f"{len(c.arrivals)} in, {len(c.departures)} out" for c in self.choices],
        }
        return {
            kind: {
                name: 1.0 * (np.array([names]) == name) for name in list(dict.fromkeys(names))[1:]
            }
            for kind, names in kinds.items()
        }


def day_steps(steps: Ints, zone: ZoneInfo) -> Ints:
    """Return which step of the local day each is."""
    hours, hour = np.unique(steps * STEP_MIN // 60, return_inverse=True)
    offsets = [stamp_of(60 * each, zone).utcoffset() for each in hours.tolist()]
    shift = np.array([each.total_seconds() // 60 if each else 0 for each in offsets], int)
    return np.asarray(
        (steps + shift[hour.reshape(steps.shape)] // STEP_MIN) % (DAY_MIN // STEP_MIN)
    )
