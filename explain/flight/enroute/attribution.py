"""Exact SHAP values for the learned policy's choice of one leg over another."""

import numpy as np

from core.flight.enroute.features import GROUPS, features
from core.flight.enroute.networks import Learned, scores
from core.flight.enroute.situation import Situation
from explain.shapley import Coalition, joining_orders, shapley_values


class Attributed(Learned):
    def attributions(self, now: Situation, leg: int) -> tuple[int, dict[str, float]] | None:
        """The rival is the plan's own leg or, if that is chosen, the next best.

        Groups of features change from the rival's values to this leg's, so the values add up to the
        difference of their scores.
        """
        legs, seen = now.theatre.airspace.out_of(now.node), features(now).legs
        if not len(others := legs[legs != leg]):
            return None
        rival = int(
            now.route[0]
            if now.route[0] != leg
            else others[scores(self.network, seen[others]).argmax()]
        )
        columns = list(GROUPS.values())

        def worth(coalition: Coalition) -> float:
            mixed, taken = seen[[rival]], [column for k in coalition for column in columns[k]]
            mixed[0, taken] = seen[leg, taken]
            return float(scores(self.network, mixed)[0])

        values = shapley_values(joining_orders(len(columns), 0, np.random.default_rng(0)), worth)[0]
        return rival, dict(zip(GROUPS, values.tolist(), strict=True))
