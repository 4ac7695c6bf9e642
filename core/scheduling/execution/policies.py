"""The dispatch policies. Each keeps a list, may revise it as things turn out, and may overrule it.

A policy sees only a `Situation`. Its effort counts `Shop.load`, so a seed repeats it exactly.
"""

from dataclasses import dataclass, field

import numpy as np

from core.scheduling.calendars import Ints
from core.scheduling.execution.dispatch import WAIT
from core.scheduling.execution.shop import Shop, side_by_side
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.trials import Scenarios, Search

DECISION_EFFORT = 400_000
TUNING_EFFORT = 8_000_000
_CANDIDATES = 5
_FEWEST = 100  # executions that are worth a deliberation
_CAUTION = 1.5  # standard errors by which a move must beat the list's


@dataclass(frozen=True)
class Verdict:
    """A move and, if they were weighed, each candidate's rows of costs and makespans."""

    move: int
    ends: dict[int, Ints] = field(default_factory=dict)
    contested: bool = True  # or else the task takes nothing that another could want


def shortlist(first: int, moves: list[int]) -> list[int]:
    return list(dict.fromkeys([first, *moves[: _CANDIDATES - 1], *[WAIT] * (WAIT in moves)]))


def best_of(ends: dict[int, Ints]) -> Verdict:
    """Take the move with the least mean cost, but the first unless another is clearly better."""
    losses = np.array([each[0] for each in ends.values()], float)
    losses -= losses[0]
    bounds = losses.mean(axis=1) + _CAUTION * losses.std(axis=1, ddof=1) / losses.shape[1] ** 0.5
    return Verdict(list(ends)[int(bounds.argmin())], ends)


class ByList:
    def __init__(self, listed: Ints) -> None:
        self.listed = listed

    def review(self, situation: Situation) -> None:
        """Take in what has happened. This comes once before the choices of a moment."""

    def choose(self, situation: Situation, moves: list[int]) -> Verdict:
        return Verdict(situation.move_by(self.listed))


class _Searcher(ByList):
    """Where its effort is too small for the project, it saves up over several moments."""

    def __init__(self, listed: Ints, effort: float) -> None:
        super().__init__(listed)
        self._effort, self._saved = effort, 0.0

    def _executions(self, situation: Situation) -> int:
        self._saved += self._effort / situation.shop.load
        spent = int(self._saved) if self._saved >= _FEWEST else 0
        self._saved -= spent
        return spent


class Resolver(_Searcher):
    """Searches again on mean durations, and changes its plan if that gains."""

    def review(self, situation: Situation) -> None:
        if executions := self._executions(situation):
            usual = situation.usual
            better, ends = situation.improved(self.listed, usual, Search(executions))
            if ends[0, 0] < situation.ends(self.listed, usual)[0, 0]:
                self.listed = better


class Hindsight(_Searcher):
    """Optimisation in hindsight (Chong, Givan and Chang 2000).

    For each candidate and each sampled future, it searches for the best way to go on as if that
    future were known. All searches begin from one list, which it keeps tuned to all futures.
    """

    _futures: Scenarios | None = None
    _depth = 0

    def review(self, situation: Situation) -> None:
        self._futures = None
        if executions := self._executions(situation):
            count = int(np.clip(executions**0.5 / 2, 4, 128))
            tuning = situation.futures(count + count // 2), Search(int(0.45 * executions))
            self.listed = situation.improved(self.listed, *tuning)[0]
            self._futures = situation.futures(count)
            self._depth = max(2, int(0.55 * executions / (count * (_CANDIDATES + 1))))

    def choose(self, situation: Situation, moves: list[int]) -> Verdict:
        if self._futures is None:
            return super().choose(situation, moves)
        candidates = shortlist(situation.move_by(self.listed), moves)
        ends = situation.in_hindsight(self.listed, self._futures, candidates, self._depth)
        return best_of(dict(zip(candidates, ends, strict=True)))


def tuned_list(
    shop: Shop,
    rng: np.random.Generator,
    effort: float = TUNING_EFFORT,
    aim: Search | None = None,
    starts: list[Ints] | None = None,
) -> Ints:
    """Search from several lists for the one with the least mean cost in scenarios of its own."""
    executions, aim = int(effort / shop.load), aim or Search(0)
    scenarios = shop.durations.drawn(int(np.clip(executions**0.5 / 2, 4, 1024)), rng)
    lists = starts or [shop.fixed_order, shop.plan_order, shop.rule, shop.fixed_order]

    def improved(job: tuple[Ints, np.random.Generator]) -> tuple[Ints, Ints]:
        search = aim._replace(executions=executions // 2 // len(lists))
        return Situation.at_outset(shop, job[1]).improved(job[0], scenarios, search)

    for _ in range(2):
        found = side_by_side(improved, list(zip(lists, rng.spawn(len(lists)), strict=True)))
        lists = [min(found, key=lambda pair: pair[1][0].sum())[0]] * 2
    return lists[0]
