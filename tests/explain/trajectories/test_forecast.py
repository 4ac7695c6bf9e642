from dataclasses import replace

import numpy as np
import pytest

from core.earth import Chart
from core.errors import InputError
from explain.trajectories.forecast import Asked, forecast, hindcast
from explain.trajectories.records import Phase
from tests.tracks import flight, weighed, weighed_model

HEAVY = flight(70, 1, facts={"weight": 68.0, "colour": "red"})


@pytest.mark.parametrize("share", [None, 0.3])
@pytest.mark.parametrize("asked", [Asked(), Asked(route=2)])
def test_shap_values_add_up_to_each_routes_probability(share, asked):
    found = forecast(weighed_model(), HEAVY.until(share), asked)
    added = np.sum([reason.adds for reason in found.why.reasons], axis=0)
    assert found.why.base + added == pytest.approx(found.chances, abs=1e-6)
    assert sum(found.chances) == pytest.approx(1)


def test_the_reason_is_the_weight_and_the_resembled_flights_are_heavy():
    found = forecast(weighed_model(), HEAVY.until(None), Asked())
    adds = {reason.about: reason.adds[found.likeliest] for reason in found.why.reasons}
    assert adds["weight"] > 0.25 and abs(adds.get("colour", 0)) < 0.05
    weights = {track.id: track.facts["weight"] for track in weighed()}
    assert min(weights[each.flight] for each in found.why.resembled) > 59


def test_no_flight_is_predicted_from_itself_or_a_past_one_from_later_ones():
    model = weighed_model()
    again = forecast(model, weighed()[40].until(0.5), Asked())
    assert "F40" not in [each.flight for each in again.why.resembled]
    past = hindcast(model, 20, 0.5, Asked())
    assert max(int(each.flight[1:]) for each in past.why.resembled) < 20
    assert past.errors.rmse_3d < 2000 and past.truth[0] == past.flown[-1]


def test_a_landed_flight_has_nothing_to_fly_and_one_of_another_pair_is_refused():
    model = weighed_model()
    assert forecast(model, HEAVY, Asked()).phase is Phase.LANDED
    elsewhere = flight(71, 1, Chart.through((40, 8), (40, 16)))
    back = replace(HEAVY, points=np.c_[HEAVY.points[::-1, :3], HEAVY.points[:, 3]])
    for track, said in ((elsewhere, "km from every past flight"), (back, "the other way")):
        for share in (0, 0.02, 0.4):
            with pytest.raises(InputError, match=said):
                forecast(model, track.until(share), Asked())
