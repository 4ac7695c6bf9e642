"""Trajectories: the errors of each predictor on real flights that it never saw."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.table import Rows, Setup
from core.arrays import Floats
from core.atmosphere import FOOT_M
from core.confidence import mean_margin
from core.devices import device_for
from core.trajectories.files.reading import read_flights, with_plans
from core.trajectories.history import History
from core.trajectories.imitation.training import Training, train
from core.trajectories.measures import errors
from core.trajectories.model import Model, fit
from core.trajectories.records import BASELINES, BLEND, CLONING, GAIL, IMITATIONS, Trial
from core.trajectories.track import Track
from core.trajectories.trial import CUTS, first_part, trial


@dataclass(frozen=True)
class Experiment:
    """Each split has the flights to learn from and those to predict. `step_s` samples the error."""

    name: str
    splits: list[tuple[list[Track], list[Track]]]
    step_s: float
    cuts: Sequence[float] = CUTS
    rolling: bool = False
    told_landing: bool = False

    def models(self) -> list[Model]:
        return [fit(History.of(past)) for past, _ in self.splits]

    def trials(self, models: list[Model], methods: Sequence[str]) -> list[Trial]:
        options = 0.9, self.rolling, self.told_landing, self.step_s, self.cuts
        both = zip(models, self.splits, strict=True)
        return [trial(model, later, methods, *options) for model, (_, later) in both]


def _read(folder: Path, *names: str) -> list[Track]:
    reading = read_flights({name: (folder / name).read_bytes() for name in names})
    return with_plans(reading.tracks, reading.plans)


def experiments(folder: Path) -> dict[str, Experiment]:
    madrid, vegas = (_read(folder, f"{name}.parquet") for name in ("bcn_mad_2016", "phx_las_2024"))
    boston = _read(folder, "iah_bos_2013.parquet", "iah_bos_2013_flight_plans.csv")
    blocks = [(madrid[:k] + madrid[k + 10 :], madrid[k : k + 10]) for k in range(0, 50, 10)]
    before, after = (
        [t for t in vegas if str(t.facts["period"]).startswith(word)] for word in ("before", "from")
    )
    first, by_id = first_part(len(boston)), with_plans(boston, {})
    listed = (
        Experiment("BCN-MAD", blocks, 5, [0], rolling=True),
        Experiment("BCN-MAD, direction given", blocks, 5, [0], rolling=True, told_landing=True),
        Experiment("IAH-BOS", [(boston[:first], boston[first:])], 30),
        Experiment("IAH-BOS, plans by id alone", [(by_id[:first], by_id[first:])], 30),
        Experiment("PHX-LAS", [(before, after)], 10),
    )
    return {each.name: each for each in listed}


def errors_km(trials: list[Trial], method: str) -> Floats:
    """Return each flight's 3D RMSE, by cut."""
    metres = np.hstack([[s.each for s in t.scores if s.method == method] for t in trials])
    return np.asarray(metres / 1000)


def _row(name: str, trials: list[Trial], method: str) -> dict[str, str]:
    km, scores = (
        errors_km(trials, method),
        [s for t in trials for s in t.scores if s.method == method],
    )
    late = np.average(
        [s.mean.arrival_absolute for s in scores], weights=[len(s.each) for s in scores]
    )
    return {
        "set": name,
        "predictor": method,
        "3D RMSE, km": ", ".join(f"{each:.2f}" for each in km.mean(axis=1)),
        "mean": f"{km.mean():.2f}",
        "arrival error, s": f"{late:.0f}",
    }


def accuracy(setup: Setup) -> Rows:
    for name, each in experiments(setup.data / "trajectories").items():
        trials = each.trials(each.models(), (BLEND, *BASELINES))
        count = sum(len(found.flights) for found in trials)
        inside, right = (
            ", ".join(
                f"{n / count:.0%}" for n in np.sum([getattr(t, part) for t in trials], axis=0)
            )
            for part in ("inside", "on_route")
        )
        yield _row(name, trials, BLEND) | {"inside 90%": inside, "route right": right}
        for method in BASELINES:
            yield _row(name, trials, method) | {"inside 90%": "", "route right": ""}


def thesis(setup: Setup) -> Rows:
    """Score the published predictions of the same 50 flights by the same measure."""
    import pandas

    folder = setup.data / "trajectories"
    flown = {track.id: track.points for track in _read(folder, "bcn_mad_2016.parquet")}
    held = pandas.read_parquet(folder / "bcn_mad_2016_peer_predictions.parquet")
    held["metres"] = held.altitude_ft * FOOT_M
    held["seconds"] = (held.timestamp - pandas.Timestamp(0, tz="UTC")).dt.total_seconds()
    for model, rows in held.groupby("model"):
        missed = [
            errors(
                own[["latitude", "longitude", "metres", "seconds"]].to_numpy(float), flown[name], 5
            )
            for name, own in rows.groupby("flight_id")
        ]
        yield {"model": model, "3D RMSE, km": f"{np.mean([m.rmse_3d for m in missed]) / 1000:.2f}"}


def _imitation(names: Sequence[str], methods: Sequence[str]) -> Callable[[Setup], Rows]:
    def rows(setup: Setup) -> Iterator[dict[str, str]]:
        every = experiments(setup.data / "trajectories")
        how, models = Training(device_for("cpu", large=False), setup.seed), every[names[0]].models()
        models = [
            replace(m, imitators={n: train(n, m.comparer, how) for n in methods}) for m in models
        ]
        for name in names:
            trials = replace(every[name], cuts=CUTS).trials(models, ("mean", *methods))
            for method in ("mean", *methods):
                yield _row(name, trials, method) | _of_policies(models, trials, method)

    return rows


def _of_policies(models: list[Model], trials: list[Trial], method: str) -> dict[str, str]:
    gain = (errors_km(trials, CLONING) - errors_km(trials, method)).mean(axis=0)
    found = {
        "gain on cloning": f"{gain.mean():.2f} ± {mean_margin(gain):.2f}",
        "arrived": "",
        "slowest policy, s": "",
    }
    if method in IMITATIONS:
        scores = [s for t in trials for s in t.scores if s.method == method]
        found["arrived"] = f"{sum(s.arrived for s in scores)} of {sum(s.rollouts for s in scores)}"
        seconds = [policy.seconds for m in models for policy in m.imitators[method].policies]
        found["slowest policy, s"] = f"{max(seconds):.0f}"
    return found


BENCHMARKS: dict[str, Callable[[Setup], Rows]] = {
    "trajectories": accuracy,
    "trajectories-thesis": thesis,
    "imitation-madrid": _imitation(["BCN-MAD", "BCN-MAD, direction given"], [CLONING, GAIL]),
    "imitation-boston": _imitation(["IAH-BOS"], [CLONING, GAIL]),
    "imitation-vegas": _imitation(["PHX-LAS"], IMITATIONS),
}
