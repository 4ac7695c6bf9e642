"""Questions about a planned flight in the air: replays, trials, branching plans and alternates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any

import numpy as np

from core.budget import Cancelled
from core.errors import InputError, located
from core.flight.diversion.emergency import Emergency, Event
from core.flight.diversion.verdict import Cover
from core.flight.enroute.records import (
    Contingent,
    Flown,
    Learning,
    News,
    Policy,
    Record,
    Replay,
    Trial,
)
from core.tables import write_columns
from explain.flight.briefing import Briefing
from explain.flight.diversion import exports as diversion_exports
from explain.flight.diversion import views as diversion_views
from explain.flight.enroute import comparison, exports, views, words
from explain.panels import Panel
from runs.download import Download, usual_downloads
from runs.flight.enroute_settings import (
    BranchSettings,
    CoverSettings,
    FlyingSettings,
    ReplaySettings,
    TrialSettings,
)
from runs.flight.jobs import briefing_of, model_of
from runs.flight.landing import Files, LandingSettings, Role
from runs.job import Job, Settings, Sink
from runs.store import Run, State

if TYPE_CHECKING:
    from core.flight.enroute.episode import Crew
    from core.flight.enroute.networks import Networks
    from core.flight.enroute.pilots import Pilots
    from core.flight.enroute.theatre import Landings, Theatre


@dataclass(frozen=True)
class Question[S: Settings, R]:
    """A job, and the ways in which its answer is shown. The first panel's first line sums it up."""

    job: Job[S, R]
    panels: Callable[[Briefing, R], Sequence[Panel]]
    data: Callable[[Briefing, R], dict[str, Any]]
    report: Callable[[Briefing, R], Sequence[Panel]] | None = None

    def answer(self, question: Run) -> tuple[Briefing, R]:
        return briefing_of(question.parent), question.read("result", self.job.result)

    def json(self, question: Run) -> dict[str, Any]:
        return {"run": question.parent.id} | self.data(*self.answer(question))

    @property
    def downloads(self) -> dict[str, Download]:
        def table(question: Run) -> bytes:
            return write_columns(
                next(p.table for p in self.panels(*self.answer(question)) if p.table is not None)
            )

        report = self.report or self.panels
        return usual_downloads("Table", table, self.json, lambda q: report(*self.answer(q)))


def last_replay(run: Run) -> Sequence[Panel]:
    """Return the log of the flight that was last replayed, for the plan's own report."""
    asked = [
        Run(path.parent) for path in run.folder.glob(f"answers/{REPLAY.job.name}-*/result.json")
    ]
    done = [question for question in asked if question.progress().state is State.DONE]
    return (
        views.report_panels(*REPLAY.answer(max(done, key=lambda q: q.request.created)))
        if done
        else ()
    )


@lru_cache(maxsize=1)
def _theatre_of(run: Run) -> Theatre:
    from core.flight.enroute.theatre import Theatre

    return Theatre(model_of(run), briefing_of(run).filed, run.request.settings["seed"])


@lru_cache(maxsize=1)
def _pilots(run: Run, learning: Learning, networks: Networks) -> Pilots:
    from core.flight.enroute.pilots import Pilots

    return Pilots(_theatre_of(run), networks, learning)


def _landings(question: Run, settings: LandingSettings) -> tuple[Landings, Emergency]:
    from core.flight.enroute.theatre import Landings

    briefing, files = briefing_of(question.parent), Files(question.inputs())
    emergency = settings.emergency(files, briefing.flight.destination, briefing.conditions.closed)
    depart = briefing.conditions.depart
    zero = int(np.datetime64(depart, "m").astype(np.int64)) if depart else None
    return Landings(
        emergency.rules, files.airfields(), files.reports(zero, briefing.filed.minutes)
    ), emergency


def _prepared(question: Run, settings: FlyingSettings) -> tuple[Pilots, Crew, News]:
    from core.flight.enroute.episode import Crew
    from core.flight.enroute.networks import read_networks, shipped

    files, networks = Files(question.inputs()), shipped()
    news, (landings, _) = settings.news(files), _landings(question, settings)
    if briefing_of(question.parent).flight.destination.name in landings.rules.closed:
        raise InputError(
            "The destination is among the closed airports. Use the event destination-closed, "
            "with its time."
        )
    for name, content in files.of(Role.WEIGHTS).items():
        with located(name):
            networks = read_networks(content)
    pilots = _pilots(question.parent, settings.learning, networks)
    return pilots, Crew.of(pilots.theatre, settings.detour_min, landings), news


def _replay(question: Run, settings: ReplaySettings, sink: Sink) -> Replay:
    from core.flight.enroute.episode import Episode
    from core.flight.enroute.theatre import FUTURES
    from core.flight.enroute.truth import Truth
    from explain.flight.enroute.attribution import Attributed

    if settings.scenario > len(fresh := model_of(question.parent).ensemble.fresh):
        raise InputError(
            f"There is no scenario {settings.scenario:,}. The plan has {len(fresh):,} fresh."
        )
    pilots, crew, news = _prepared(question, settings)
    theatre, policy = pilots.theatre, Policy(settings.policy)
    truth = Truth(theatre, fresh[settings.scenario - 1 : settings.scenario], news)
    pilot = Attributed(pilots.networks) if policy is Policy.LEARNED else pilots.pilot(policy, truth)
    flown, radar = Episode(crew, truth, logged=True).fly(policy, pilot), theatre.radar
    others = [
        each
        for each in (Policy.FIXED, Policy.PERFECT)
        if each is not policy and news.event is Event.NONE
    ]
    frames = min(len(radar.times), radar.issued(60 * flown.track.minutes[-1]) + 2) * bool(
        theatre.nowcast
    )
    return Replay(
        flown,
        tuple(pilots.fly(each, crew, truth) for each in others),
        news,
        settings.scenario,
        len(fresh),
        tuple(radar.outlined(truth.weather, frame) for frame in range(frames)),
        not radar.moves,
        crew.storm_kg,
        FUTURES,
        len(theatre.known),
    )


def _trial(question: Run, settings: TrialSettings, sink: Sink) -> Trial:
    tried, rounds = settings.tried(), list[list[Flown]]()
    pilots, crew, news = _prepared(question, settings)
    wanted = min(settings.scenarios, len(pilots.theatre.model.ensemble.fresh))
    for flights in pilots.trial(crew, tried, wanted, news):
        rounds.append([replace(each, track=each.track.ends()) for each in flights])
        sink.report(
            trial := Trial(tuple(map(Record.of, zip(*rounds, strict=True))), wanted, crew.storm_kg)
        )
        if sink.cancelled():
            break
    return trial


def _branch(question: Run, settings: BranchSettings, sink: Sink) -> Contingent:
    from core.flight.enroute.networks import shipped

    if not briefing_of(question.parent).conditions.storms:
        raise InputError("This flight's weather has no storms to branch on. Plan it with some.")
    pilots = _pilots(question.parent, Learning(legs=settings.learned_legs), shipped())
    if sink.cancelled():
        raise Cancelled
    return pilots.branching.record


def _cover(question: Run, settings: CoverSettings, sink: Sink) -> Cover:
    from core.flight.diversion.cover import cover

    landings, emergency = _landings(question, settings)
    emergency = replace(emergency, areas=emergency.areas + Files(question.inputs()).areas())
    return cover(
        landings.judge(model_of(question.parent), emergency), briefing_of(question.parent).filed
    )


def _warm() -> None:
    from core.flight.enroute.kernels import warm_up

    import_module("core.flight.enroute.pilots")
    warm_up()


def _job[S: Settings, R](
    name: str,
    settings: type[S],
    result: type[R],
    work: Callable[[Run, S, Sink], R],
    summary: Callable[[Briefing, R], str],
) -> Job[S, R]:
    return Job(
        f"flight.{name}",
        settings,
        result,
        work,
        lambda q, found: summary(briefing_of(q.parent), found),
        _warm,
    )


REPLAY = Question(
    _job(
        "replay",
        ReplaySettings,
        Replay,
        _replay,
        lambda briefing, found: words.headline(briefing, found.flown),
    ),
    views.replay_panels,
    exports.replay_data,
    views.report_panels,
)
TRIAL = Question(
    _job("trial", TrialSettings, Trial, _trial, comparison.trial_headline),
    comparison.trial_panels,
    exports.trial_data,
)
BRANCH = Question(
    _job("branch", BranchSettings, Contingent, _branch, words.contingent_headline),
    comparison.contingent_panels,
    exports.contingent_data,
)
COVER = Question(
    _job(
        "cover",
        CoverSettings,
        Cover,
        _cover,
        lambda _, found: diversion_views.cover_headline(found),
    ),
    diversion_views.cover_panels,
    lambda _, found: {"stretches": diversion_exports.stretches(found)},
)
