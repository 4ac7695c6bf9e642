"""The policies by name, and their trial side by side."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property

from core.flight.enroute import policies
from core.flight.enroute.branching import Branching, Following
from core.flight.enroute.episode import Crew, Episode, Pilot
from core.flight.enroute.networks import Learned, Networks
from core.flight.enroute.records import Flown, Learning, News, Policy
from core.flight.enroute.search import Search
from core.flight.enroute.theatre import Theatre
from core.flight.enroute.truth import Truth
from core.flight.enroute.width import width


class Pilots:
    """Only `perfect` is given the truth. What takes long is made when it is first needed."""

    def __init__(
        self, theatre: Theatre, networks: Networks, learning: Learning = Learning()
    ) -> None:
        self.theatre, self.networks = theatre, networks
        self.search = Search(theatre, networks, learning)

    @cached_property
    def branching(self) -> Branching:
        return Branching(
            self.theatre, self.search.surrogate.burn_kg if self.search.learning.legs else None
        )

    def pilot(self, policy: Policy, truth: Truth) -> Pilot:
        if policy is Policy.SEARCH and self.search.learning.legs:
            self.search.surrogate  # noqa: B018 - fitted before the flight, not in a decision
        made: dict[Policy, Callable[[], Pilot]] = {
            Policy.FIXED: lambda: policies.fixed,
            Policy.REPLAN: lambda: policies.replan,
            Policy.BRANCHING: lambda: Following(self.branching),
            Policy.NOWCAST: lambda: policies.nowcast,
            Policy.HINDSIGHT: lambda: policies.hindsight,
            Policy.WIDTH: lambda: width,
            Policy.LEARNED: lambda: Learned(self.networks),
            Policy.SEARCH: lambda: self.search,
            Policy.PERFECT: lambda: policies.Perfect(truth),
        }
        return made[policy]()

    def fly(self, policy: Policy, crew: Crew, truth: Truth, logged: bool = False) -> Flown:
        return Episode(crew, truth, logged).fly(policy, self.pilot(policy, truth))

    def trial(
        self, crew: Crew, tried: Sequence[Policy], count: int, news: News = News()
    ) -> Iterator[list[Flown]]:
        """Fly each policy in each of the first fresh scenarios."""
        fresh = self.theatre.model.ensemble.fresh
        for k in range(min(count, len(fresh))):
            truth = Truth(self.theatre, fresh[k : k + 1], news)
            yield [self.fly(policy, crew, truth) for policy in tried]
