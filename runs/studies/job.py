"""A study: its trials, its recommendation, and the confirmation of that on fresh seeds."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from itertools import product
from typing import Any

from core.batches import Lost, Workers, each_done, workers
from core.budget import Cancelled, cores
from core.errors import InputError
from core.studies import scores
from core.studies.design import combinations
from core.studies.records import USUAL, Study, Trial
from explain.studies import views, words
from explain.wording import counted, listed
from runs.download import usual_downloads
from runs.job import Job, Sink
from runs.jobs import subject_of
from runs.store import Progress, Run, State, whole_or_gone
from runs.studies.settings import MAX_TRIALS, StudySettings, factors_of, fixed_of
from runs.studies.trials import Order, files_in, job_called, lay_out, tried

_LOST = "It ended each process that took it, or overran its time limit."


def start_study(instances: Sequence[Run], settings: StudySettings) -> Run:
    """The study keeps copies of the instances' runs."""
    job = job_called(settings.job)
    subject = subject_of(job)
    if job.name == STUDY.name or not instances:
        raise InputError("There is nothing to study. Choose a job and its instances.")
    factors, _ = factors_of(job, settings), fixed_of(job, settings)
    for each in instances:
        if each.request.job != subject.name:
            raise InputError(f"Run {each.id} is not of {subject.name}. Choose one that is.")
        if each.has("progress") and each.progress().active:
            raise InputError(f"Run {each.id} has not ended. Wait for it, or cancel it.")
    own = None if settings.measure else job.quality
    seeded = "seed" in job.settings.model_fields
    tries = combinations(factors, settings.combinations, settings.seed)
    each_instance = (len(tries) + 1) * settings.seeds**seeded + 2 * settings.fresh_seeds**seeded
    if (planned := len(instances) * each_instance) > MAX_TRIALS:
        raise InputError(
            f"That is {planned:,} trials, and the limit is {MAX_TRIALS:,}. Ask for fewer."
        )
    titles = [each.request.title for each in instances]
    measure = (own.label, own.more_is_better) if own else (settings.measure, settings.maximise)
    study = Study(job.name, *measure, seeded, titles, factors, tries, planned)
    where = titles[0] if len(titles) == 1 else counted(len(titles), "instance")
    title = f"Study of {listed([each.name for each in factors])} on {where}"
    with whole_or_gone(run := STUDY.create(title, study, settings, {})):
        for k, each in enumerate(instances):
            lay_out(run.folder / "instances" / str(k), files_in(each.folder))
    return run


def resumed(run: Run, cluster: str | None = None) -> Run:
    """Let a study that was stopped go on from the trials that it has."""
    study_of(run)
    if (state := run.progress().state) not in (State.CANCELLED, State.FAILED):
        raise InputError(f"The study {run.id} is {state}, so there is nothing to resume.")
    if cluster is not None:
        settings = run.request.settings | {"cluster": cluster}
        run.write("request", replace(run.request, settings=settings))
    (run.folder / "cancel").unlink(missing_ok=True)
    run.reserve()
    run.mark(Progress(State.QUEUED))
    return Run(run.folder)


def study_of(run: Run) -> Study:
    if run.request.job != STUDY.name:
        raise InputError(f"Run {run.id} is no study. Choose one from the list of runs.")
    return STUDY.result_of(run) or run.read("problem", Study)


class _Course:
    """Does the trials that the study lacks, and keeps it on disk as they come in."""

    def __init__(self, run: Run, settings: StudySettings, sink: Sink, team: Workers) -> None:
        self._settings, self._sink, self._team = settings, sink, team
        self.study = replace(study_of(run), where=team.where)
        self._fixed = fixed_of(job_called(settings.job), settings)
        folders = (run.folder / "instances" / str(k) for k in range(len(self.study.instances)))
        self._files = list(map(files_in, folders))

    def _order(self, trial: Trial) -> Order:
        study, values = self.study, dict(self._fixed)
        if trial.combination != USUAL:
            names = (factor.name for factor in study.factors)
            values |= zip(names, study.combinations[trial.combination], strict=True)
        values |= {"seed": trial.seed} if study.seeded else {}
        return Order(trial, study.job, self._files[trial.instance], values, self._settings.measure)

    def complete(self, chosen: Iterable[int], seeds: range, fresh: bool) -> None:
        done, due = {each.key: each for each in self.study.trials}, 0.0
        cases = product(chosen, range(len(self._files)), seeds if self.study.seeded else seeds[:1])
        wanted = (Trial(*case, fresh) for case in cases)
        orders = [self._order(each) for each in wanted if each.key not in done]
        try:
            for order, found in each_done(self._team, tried, orders, self._sink.cancelled):
                trial = replace(order.trial, fault=_LOST) if isinstance(found, Lost) else found
                done[trial.key] = trial
                if (began := time.monotonic()) > due:
                    self._keep(done)
                    due = began + 20 * (time.monotonic() - began)
        finally:
            self._keep(done)

    def _keep(self, done: Mapping[Any, Trial]) -> None:
        trials = sorted(done.values(), key=lambda each: (each.fresh, each.key))
        self.study = replace(self.study, trials=trials)
        self._sink.report(self.study)

    def run(self) -> None:
        from explain.studies.importance import effects

        first, count = self._settings.seed, self._settings.seeds
        self.complete(
            range(USUAL, len(self.study.combinations)), range(first, first + count), False
        )
        if all(each.value is None for each in self.study.trials):
            raise InputError(f"No trial gave an answer. {self.study.trials[-1].fault}")
        quality, seconds = effects(self.study, found := scores.scores_of(self.study))
        best = scores.recommended(found)
        self.study = replace(self.study, recommended=best, quality=quality, time=seconds)
        fresh = range(first + count, first + count + self._settings.fresh_seeds)
        self.complete([USUAL, best], fresh, True)
        self.study = replace(self.study, confirmation=scores.confirmation(self.study))


def _study(run: Run, settings: StudySettings, sink: Sink) -> Study:
    """Trials get the threads that their job asks for, so that their times can be compared."""
    with workers(settings.cluster, cores() // job_called(settings.job).threads()) as team:
        course = _Course(run, settings, sink, team)
        with suppress(Cancelled):
            course.run()
    return course.study


def figures(run: Run) -> dict[str, str]:
    study = study_of(run)
    found = {"Trials": f"{len(study.trials):,} of {study.planned:,}"}
    if study.recommended is None or not study.confirmation:
        return found
    gain = {"Gain on the usual settings": f"{study.confirmation.gain:.2f}%"}
    return gain | {"Recommended": words.values(study, study.recommended)} | found


def study_json(run: Run) -> dict[str, Any]:
    return {"run": run.id} | views.study_data(study_of(run))


def _warm() -> None:
    import_module("core.batches")


STUDY = Job(
    "study.run", StudySettings, Study, _study, lambda _, found: words.headline(found), _warm
)
DOWNLOADS = usual_downloads(
    "Trials",
    lambda run: views.trials_csv(study_of(run)),
    study_json,
    lambda run: views.panels(study_of(run)),
)
