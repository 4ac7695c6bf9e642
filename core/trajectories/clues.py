"""Clues: the ways in which a flight is like each past one. More is more alike."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from core.arrays import Bools, Floats, Ints
from core.trajectories.history import POINTS, Case, History
from core.trajectories.joining import (
    ABOVE,
    ACROSS,
    ALONG,
    AT,
    TURN,
    WHEN,
    apart_m,
    is_cruising,
    matches,
    remainders,
)
from core.trajectories.routes import Routes
from core.trajectories.track import HOUR, PLAN, TIME, Fact, at_times, number

TRACK, ARRIVALS, DATE = "track so far", "earlier arrivals", "date"
COARSE = 16
_MOST_FACTS = 24
_HOUR_S, _DAY_S = 3600, 86_400
_RECENT = 0.1  # of a usual flight's time
_SHRINK = 4  # flights' worth of "this says nothing about the route"


@dataclass(frozen=True)
class Clue:
    """`about` is what a user would call its source. `usual` is its weight before any learning."""

    about: str
    usual: float = 0.0


# Place near and far, heading, altitude, pace, earlier places; the filed route's rest, near and far.
MOVING = (
    *(Clue(TRACK, usual) for usual in (0.3, 0.7, 0.3, 0.1, 0.1, 0.1, 0.1, 0.1)),
    *(Clue(PLAN, usual) for usual in (0.2, 0.2)),
)
_TIMED = (
    *(Clue(ARRIVALS, usual) for usual in (0.5, 0.5, 0.5, 0.5)),
    *(Clue(DATE, usual) for usual in (0.3, 0.3)),
)


@dataclass(frozen=True)
class Standing:
    """Where a case stands on each past flight, and last on its own filed route.

    `pace` is the logarithm of its recent time over theirs for the same stretch, and `apart_m` its
    distance from them along the track so far.
    """

    match: Floats
    rests: Floats
    pace: Floats
    apart_m: Floats
    clues: Floats
    progress: float

    def without_rests(self, clues: Floats) -> "Standing":
        """Save memory where many are kept, and their clues are stored elsewhere."""
        return replace(self, match=self.match.astype(np.float32), rests=np.zeros(0), clues=clues)


@dataclass(frozen=True)
class Comparer:
    """All rows that it returns end with one for the case's filed route, flown as filed."""

    history: History
    routes: Routes
    facts: tuple[str, ...]
    numeric: tuple[str, ...]

    @classmethod
    def of(cls, history: History, routes: Routes) -> "Comparer":
        facts = _usable_facts(history)
        words = {name for own in history.facts for name in own if isinstance(own[name], str)}
        return cls(history, routes, facts, tuple(name for name in facts if name not in words))

    @cached_property
    def fixed(self) -> tuple[Clue, ...]:
        """List the clues that do not change in flight. The first favours the filed route."""
        own = [Clue(name, 0.5 * (name == PLAN)) for name in self.facts for _ in range(2)]
        return Clue(PLAN, 1.0), *_TIMED, *own

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        """Return the past flights' values of each fact that is a number."""
        return {
            n: np.array([number(facts, n) for facts in self.history.facts]) for n in self.numeric
        }

    def words(self, name: str) -> np.typing.NDArray[np.str_]:
        if name not in self._words:
            self._words[name] = np.array([as_word(f.get(name, "")) for f in self.history.facts])
        return self._words[name]

    @cached_property
    def _words(self) -> dict[str, np.typing.NDArray[np.str_]]:
        return {}

    @cached_property
    def _spreads(self) -> dict[str, float]:
        return {name: float(np.nanstd(column)) or 1 for name, column in self.numbers.items()}

    def differences(self, case: Case, name: str) -> Floats:
        """Return a number's distances from the past flights' in their spreads: NaN if unknown."""
        apart = number(case.facts, name) - self.numbers[name]
        return ((apart + 12) % 24 - 12) / 3 if name == HOUR else apart / self._spreads[name]

    def fixed_clues(self, case: Case) -> Floats:
        found = np.zeros((len(self.history) + 1, len(self.fixed)), np.float32)
        columns = [*self._timed(case)]
        for name in self.facts:
            alike = self._alike(case, name)
            columns += [alike, self._by_route(alike, case.known)]
        found[:-1, 1:] = np.transpose(columns)
        found[-1] = found[:-1][case.known].mean(axis=0)
        found[-1, 0] = np.log(case.known.sum())
        return found

    def _alike(self, case: Case, name: str) -> Floats:
        if name not in self.numbers:
            own = as_word(case.facts.get(name, ""))
            return np.asarray((self.words(name) == own) * float(own != ""))
        alike = np.exp(-(self.differences(case, name) ** 2))
        known = np.isfinite(alike)
        return np.where(known, alike, alike[known].mean() if known.any() else 0)

    def _by_route(self, alike: Floats, known: Bools) -> Floats:
        """Return the log of how much more alike each flight's route is than all (naive Bayes)."""
        members, usual = self.routes.members, alike[known].mean()
        if usual < 1e-9:
            return np.zeros(len(alike))
        means = ((alike * known) @ members + _SHRINK * usual) / (known @ members + _SHRINK)
        return np.asarray(np.log(means / usual)[self.routes.labels])

    def since_landing(self, case: Case) -> Floats:
        """Return the seconds since each known flight landed: infinite if it has not, or undated."""
        since = case.now - self.history.starts - self.history.durations
        return np.where(case.known & (since >= 0), since, np.inf)

    def _timed(self, case: Case) -> list[Floats]:
        """Did the latest arrivals take this flight's route, and land its way? Was it lately?"""
        since, labels = self.since_landing(case), self.routes.labels
        last, lately = int(since.argmin()), np.exp(-since / (8 * _HOUR_S))
        fresh = np.exp(-since[last] / (2 * _DAY_S))
        ways = np.exp(1j * np.radians(self.history.landings))
        total = lately.sum() + 0.5
        return [
            fresh * (labels == labels[last]),
            (lately @ self.routes.members)[labels] / total,
            fresh * (ways / ways[last]).real / 2,
            (ways * (lately @ ways).conjugate()).real / total / 2,
            lately,
            np.exp(-since / (7 * _DAY_S)),
        ]

    def standing(self, case: Case) -> Standing:
        history, flown = self.history, case.flown
        filed = (history.mean if case.filed is None else case.filed)[None]
        count = len(history) + 1
        clues, match = np.zeros((count, len(MOVING)), np.float32), np.zeros((count, 6))
        pace, aside = np.zeros(count), np.zeros((1, count))
        if len(flown):
            now = flown[-1, TIME]
            times = np.array([now, max(0, now - _RECENT * history.mean[-1, TIME]), now / 2, 0])
            probes = np.c_[at_times(flown, times)[:, :3], np.zeros((4, 2))]
            probes[0, 3:] = case.heading
            found = np.concatenate([matches(history.paths, probes), matches(filed, probes)], axis=1)
            match, aside = found[0], np.hypot(found[..., ALONG], found[..., ACROSS])
            theirs = (match[:, WHEN] - found[1, :, WHEN]).clip(min=0)
            pace = np.log((now - times[1] + 60) / (theirs + 60))
            near, far = 0.003 * history.length_m, 0.02 * history.length_m
            parts = [aside[0] / near, aside[0] / far, match[:, TURN] / 0.1, match[:, ABOVE] / 300]
            parts += [pace / 0.05, aside[1] / far, aside[2] / far, aside[3] / 1000]
            clues[:, :8] = _closeness(np.transpose(parts))
            clues[-1, 2:8] = np.median(clues[:-1, 2:8], axis=0)  # a filed route has no such detail
        rests = self.rests(case, np.arange(len(match)), match, COARSE)
        if case.filed is not None:
            off = apart_m(rests[-1], rests)[:, None] / history.length_m
            clues[:, 8:] = _closeness(off / (0.005, 0.02))
            clues[-1, 8:] = 0
        progress = np.median(match[:-1, AT][case.known]) / (POINTS - 1) if len(flown) else -1
        return Standing(
            match, rests, pace, np.sqrt((aside**2).mean(axis=0)), clues, float(progress)
        )

    def rests(self, case: Case, rows: Ints, match: Floats, count: int) -> Floats:
        """Return how the case would go on as each of these flights did."""
        past = len(self.history)
        how = count, is_cruising(case.flown)
        found = remainders(self.history.paths, np.minimum(rows, past - 1), match, *how)
        if case.filed is not None:
            found[rows == past] = remainders(case.filed[None], np.zeros(1, int), match[past:], *how)
        return found


def _closeness(distances: Floats) -> Floats:
    return np.asarray(-np.log1p(distances**2))


def as_word(fact: Fact) -> str:
    return fact.casefold() if isinstance(fact, str) else f"{fact:.15g}"


def _usable_facts(history: History) -> tuple[str, ...]:
    """Name the facts that many flights have, and that are neither all alike nor all names."""
    usable = []
    for name in dict.fromkeys(name for facts in history.facts for name in facts):
        values = Counter(facts[name] for facts in history.facts if name in facts)
        named = any(isinstance(value, str) for value in values) and name != PLAN
        shared = sum(count for count in values.values() if count > 1)
        if len(values) > 1 and values.total() >= len(history) / 4 and (shared > 3 or not named):
            usable.append(name)
    return tuple(usable[:_MOST_FACTS])
