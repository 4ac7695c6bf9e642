from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.trajectories import errors_km, experiments
from core.confidence import chance_bound
from core.earth import DEGREE_M, Chart
from core.errors import InputError
from core.trajectories import warping
from core.trajectories.blend import best_blend
from core.trajectories.checker import faults
from core.trajectories.history import History
from core.trajectories.measures import errors
from core.trajectories.model import fit
from core.trajectories.pair import Pair
from core.trajectories.predictors import PREDICTORS, Flown
from core.trajectories.records import BASELINES, BLEND, Kind
from core.trajectories.routes import find_routes
from core.trajectories.saving import Saved, read_saved, saved_bytes
from core.trajectories.track import LANDING, evenly
from core.trajectories.trial import trial
from core.trajectories.unusual import departures
from core.trajectories.view import COUNT, landing_course
from tests.tracks import flight, weighed, weighed_model


def textbook_dtw(first, second):
    cost = np.full((len(first) + 1, len(second) + 1), np.inf)
    cost[0, 0] = 0
    for i, j in np.ndindex(len(first), len(second)):
        least = min(cost[i, j], cost[i + 1, j], cost[i, j + 1])
        cost[i + 1, j + 1] = ((first[i] - second[j]) ** 2).sum() + least
    return cost[-1, -1]


@given(st.integers(1, 9), st.integers(1, 9), st.integers(0, 99))
def test_the_warping_path_is_the_cheapest(rows, columns, seed):
    first, second = np.split(np.random.default_rng(seed).normal(size=(rows + columns, 3)), [rows])
    i, j = warping.pairs(first, second)
    assert ((first[i] - second[j]) ** 2).sum() == pytest.approx(textbook_dtw(first, second))
    assert (i[0], j[0], i[-1], j[-1]) == (0, 0, rows - 1, columns - 1)


def eastwards(north_m=0.0, up_m=0.0, seconds=1000.0):
    return np.array(
        [[north_m / DEGREE_M, 0, 9000 + up_m, 0], [north_m / DEGREE_M, 1, 9000 + up_m, seconds]]
    )


def test_a_parallel_track_has_the_errors_of_its_offsets():
    """400 m to the left and 300 m above is 500 m off, with no division by 3."""
    found = errors(eastwards(400, 300), eastwards(), 5)
    assert (found.east, found.north, found.vertical, found.rmse_3d) == pytest.approx(
        (0, 400, 300, 500), abs=0.5
    )
    assert (found.along, found.cross, found.cross_absolute, found.height) == pytest.approx(
        (0, -400, 400, 300), abs=0.5
    )


def test_a_slow_prediction_is_behind_and_late_but_on_the_path():
    """At 80% of the speed it falls 20% of a degree behind, which is 10% on average."""
    found = errors(eastwards(seconds=1250), eastwards(), 1)
    assert (found.along, found.arrival) == pytest.approx((-0.1 * DEGREE_M, 250), rel=0.01)
    assert found.rmse_3d < 40


@pytest.mark.parametrize("sides", [(1,), (1, -1), (1, 0, -1)])
def test_the_flights_choose_the_number_of_routes(sides):
    tracks = [flight(k, sides[k % len(sides)], bend_m=60_000) for k in range(30)]
    routes = find_routes(History.of([*tracks, flight(30, 6)]))
    assert len(routes) == len(sides)
    assert all(len(set(routes.labels[k : 30 : len(sides)])) == 1 for k in range(len(sides)))


def left_chance(model, track):
    return model.view(track).chances()[model.routes.middles[:, 128, 1].argmax()]


def test_the_weight_tells_the_route_until_the_track_does():
    model = weighed_model()
    heavy, light = (flight(70, -1, facts={"weight": t, "colour": "red"}) for t in (68.0, 51.0))
    assert left_chance(model, heavy.until(None)) > 0.85
    assert left_chance(model, light.until(None)) < 0.15
    assert left_chance(model, heavy.until(0.2)) < 0.05


def test_the_previous_arrival_tells_a_route_that_lasts_and_later_ones_are_not_seen():
    model = fit(History.of([flight(k, 1 if k // 7 % 2 else -1) for k in range(56)]))
    waiting = flight(58, 1).until(None)
    assert left_chance(model.knowing([flight(57, 1)]), waiting) > 0.7
    assert left_chance(model.knowing([flight(57, -1)]), waiting) < 0.4
    later = left_chance(model.knowing([flight(59, -1)]), waiting)
    assert later == pytest.approx(left_chance(model, waiting), abs=0.03)


def test_a_word_among_numbers_says_nothing():
    odd = replace(flight(61, 1), facts={"weight": "unknown", "colour": "red"})
    model = weighed_model().knowing([odd])
    view = model.view(replace(odd, start=odd.start + 1e6).until(None))
    assert 0.2 < view.chances()[0] < 0.8
    assert model.arrivals.seconds(view, 0.9)[0] == pytest.approx(3000, abs=60)


def test_a_known_landing_direction_rules_out_the_other_route():
    """A flight that bends left comes in from the left, heading 116°. The other heads 75°."""
    model, waiting = fit(History.of(weighed(20, bend_m=200_000))), flight(70, 1).until(None)
    assert left_chance(model, replace(waiting, facts={LANDING: "15"})) == pytest.approx(1)
    with pytest.raises(InputError, match="They landed heading"):
        model.view(replace(waiting, facts={LANDING: "west"}))


def test_landing_directions_as_people_write_them():
    assert {landing_course(t) for t in ("27", "RWY 27L", "270", "270°", "W", " West ")} == {270}
    assert landing_course("north-east") == landing_course("NE") == landing_course("045")
    with pytest.raises(InputError, match="not a landing direction"):
        landing_course("47")


def test_a_filed_route_that_nobody_flew_before_is_followed():
    def filing(number, side):
        track = flight(number, side, facts={"filed plan": f"P{number}"})
        return replace(track, plan=track.points[::10, :2])

    model = fit(History.of([filing(k, np.sin(k)) for k in range(20)]))
    found = trial(model, [filing(30, 2.5)], [BLEND, "mean"], cuts=[0])
    assert found.scores[0].mean.rmse_3d < 0.25 * found.scores[1].mean.rmse_3d


@pytest.mark.parametrize(
    "chart", [Chart.through((52, 177), (52, -170)), Chart.through((88, 0), (88, 180))]
)
def test_the_antimeridian_and_the_pole_are_no_seam(chart):
    model = fit(History.of(weighed(16, chart=chart)))
    [score] = trial(model, weighed(3, 20, chart=chart), [BLEND], cuts=[0.2]).scores
    assert score.mean.rmse_3d < 2000


@pytest.mark.parametrize("method", [BLEND, *PREDICTORS])
@pytest.mark.parametrize("share", [None, 0, 0.5, 0.98])
def test_every_predictor_passes_the_check(method, share):
    model, track = weighed_model(), weighed(1, 70)[0]
    view = model.view(so_far := track.until(share))
    points = model.history.placed(model.predictors[method](view).path)
    assert faults(points, None if share is None else so_far.points[-1], track.points[-1:, :2]) == []


def test_the_check_names_what_is_wrong():
    path, end = eastwards(), np.array([[0.0, 1.0]])
    assert faults(path, path[0], end) == []
    assert faults(eastwards(seconds=100), path[0], end) == ["is faster than an airliner"]
    assert faults(path, path[1], end + 1) == [
        "does not begin where the flight is",
        "does not reach the destination",
    ]


def test_a_flight_keeps_its_cruise_level():
    track = flight(70, 1).until(0.4)
    low = replace(track, points=np.minimum(track.points, (90, 180, 8000, np.inf)))
    model = weighed_model()
    assert model.predictors[BLEND](model.view(low)).path[:, 2].max() == pytest.approx(8000, abs=20)


def test_the_blend_takes_half_of_each_of_two_opposite_errors():
    model, tracks = weighed_model(), weighed(8, 70)
    views = [model.view(track.until(0)) for track in tracks]
    truths = {
        id(v): evenly(History.of([t], model.history.chart).paths[0], COUNT)
        for v, t in zip(views, tracks, strict=True)
    }
    off = {
        name: (lambda v, m=m: Flown(truths[id(v)] + (0, m, 0, 0)))
        for name, m in (("a", 9000), ("b", -9000), ("c", 30_000))
    }
    assert best_blend(views, list(truths.values()), off) == {"a": 0.5, "b": 0.5}


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_arrival_intervals_hold_their_coverage_on_fresh_flights(coverage):
    found = trial(weighed_model(), weighed(200, 60), [], coverage, cuts=[0, 0.5])
    assert all(coverage <= chance_bound(inside, 200) for inside in found.inside)
    assert min(found.inside) / 200 < coverage + 0.2


def test_few_flights_cannot_vouch_for_a_wide_coverage():
    """Twelve errors bound 78% of flights at 95% confidence, as 0.78 ** 12 is 5%."""
    assert fit(History.of(weighed(12))).arrivals.held(0.9) == pytest.approx(0.779, abs=1e-3)


def test_departures_name_a_detour_a_low_cruise_and_a_wait():
    history = History.of([flight(k, 1) for k in range(20)])
    usual, rows = history.paths[0], np.arange(1, 20)
    assert departures(history, usual, rows) == []
    middle = (np.abs(np.arange(256) - 128) < 20)[:, None]
    for kind, change, amount in (
        (Kind.ASIDE, middle * (0, -30_000, 0, 0), 30_000),
        (Kind.ALTITUDE, middle * (0, 0, -1500, 0), -1500),
        (Kind.TIME, np.cumsum(middle * (0, 0, 0, 15), axis=0), 100),
    ):
        found = next(
            each for each in departures(history, usual + change, rows) if each.kind is kind
        )
        assert found.amount == pytest.approx(amount, rel=0.25)
        assert found.from_s < 1500 < found.to_s


def test_a_saved_model_predicts_as_before_and_a_damaged_one_is_refused():
    model, track = weighed_model(), weighed(1, 70)[0].until(0.3)
    content = saved_bytes(Saved(Pair("A", "B"), model, ["note"], False))
    again = read_saved(content).model
    paths = [each.predictors[BLEND](each.view(track)).path for each in (model, again)]
    assert np.array_equal(*paths)
    for broken in (content[:-9], b"", content.replace(b'"Routes"', b'"Policy"')):
        with pytest.raises(InputError, match="not a trajectory model"):
            read_saved(broken)
    with pytest.raises(InputError, match="newer whyplan"):
        read_saved(content.replace(b'"format": 1', b'"format": 9'))


@pytest.fixture(scope="module")
def real(track_data):
    return experiments(track_data)


def test_madrid_is_within_its_targets(real):
    models = real["BCN-MAD"].models()
    assert [len(model.routes) for model in models] == [2] * 5
    for name, most_km in {"BCN-MAD": 12, "BCN-MAD, direction given": 5.5}.items():
        assert errors_km(real[name].trials(models, [BLEND]), BLEND).mean() <= most_km


def test_boston_is_within_its_target(real):
    assert errors_km(real["IAH-BOS"].trials(real["IAH-BOS"].models(), [BLEND]), BLEND).mean() <= 24


def test_las_vegas_is_no_worse_than_any_baseline(real):
    [(before, after)] = real["PHX-LAS"].splits
    third = replace(real["PHX-LAS"], splits=[(before, after[::3])])
    trials = third.trials(third.models(), [BLEND, *BASELINES])
    best = np.min([errors_km(trials, name).mean(axis=1) for name in BASELINES], axis=0)
    assert (errors_km(trials, BLEND).mean(axis=1) <= best).all()
