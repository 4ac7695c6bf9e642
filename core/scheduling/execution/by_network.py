"""The policies that ask the network."""

import numpy as np

from core.scheduling.calendars import FAR, Ints
from core.scheduling.execution.floor import NONE
from core.scheduling.execution.policies import ByList, Verdict, best_of, shortlist
from core.scheduling.execution.shop import Shop
from core.scheduling.execution.situation import Situation
from core.scheduling.execution.trials import Scenarios
from core.scheduling.learned.graph import Work, graph_of
from core.scheduling.learned.network import Network
from core.scheduling.learned.ranking import construct, empty_desk
from core.scheduling.search.general.tables import FINISH, START
from core.scheduling.search.packed import pack

_FUTURES = 8


class ByNetwork(ByList):
    """At each moment, one pass over what is left on mean durations gives a plan to follow."""

    def __init__(self, shop: Shop, network: Network) -> None:
        super().__init__(shop.rule)
        self._network, self._work = network, Work.of(shop.project)
        self._packed = pack(shop.project, longest=FAR)  # which makes room for any duration
        self._desk = empty_desk(self._packed)

    def review(self, situation: Situation) -> None:
        self.listed = self._lists(situation, situation.usual)[0]

    def _lists(self, situation: Situation, scenarios: Scenarios) -> list[Ints]:
        """Return, for each scenario, the network's plan for the rest as a fixed order."""
        tasks, left = situation.state.tasks, scenarios.durations.copy()
        open_tasks, lists = tasks[FINISH] == NONE, []
        left[:, list(situation.under_way)] -= np.array([*situation.under_way.values()], np.int64)
        left[:, ~open_tasks] = 0
        works = (self._work.left(open_tasks, row.astype(float), situation.now) for row in left)
        heads = self._packed.heads * self._packed.tick
        for durations, ranked in zip(
            left, self._network.times(list(map(graph_of, works))), strict=True
        ):
            times = np.zeros(len(durations))
            times[open_tasks] = ranked
            times[tasks[START] != NONE] = -FAR
            packed = self._packed._replace(
                durations=durations, heads=(heads - situation.now).clip(0)
            )
            construct(packed, self._desk, times)
            lists.append(situation.shop.listed(self._desk.bench.finishes[:-1] - durations, True))
        return lists


class NetworkHindsight(ByNetwork):
    """Optimisation in hindsight, with the network's plan as the best for each sampled future."""

    def review(self, situation: Situation) -> None:
        super().review(situation)
        futures = situation.futures(_FUTURES)
        parts = (futures.part(slice(k, k + 1)) for k in range(_FUTURES))
        self._plans = list(zip(self._lists(situation, futures), parts, strict=True))

    def choose(self, situation: Situation, moves: list[int]) -> Verdict:
        return best_of(
            {
                move: np.hstack([situation.ends(*plan, move) for plan in self._plans])
                for move in shortlist(situation.move_by(self.listed), moves)
            }
        )
