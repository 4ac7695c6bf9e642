"""The parts that methods are made of: ways to a first plan, and the loop that improves it."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from core.arrays import Bools, Floats
from core.budget import Status
from core.reoptimise import moves, rote
from core.reoptimise.cases import Case
from core.reoptimise.features import Evidence
from core.reoptimise.learning import Lessons, evidence
from core.reoptimise.mending import Mender
from core.reoptimise.naibx import Prediction
from core.reoptimise.search import Hand, Search, lowest

_FIRST_SIZE = 64
_PATIENCE = 12  # sub-problems without a better plan, before one hand turns to the whole problem
_WHOLE_LPS = 12  # which is worth it only with time for so many LP relaxations

type Choice = Callable[[Floats], Floats]


@dataclass
class Brief:
    """What the hands of one search share beside it. `ideal` is a plan's decisions, known ahead."""

    lessons: Lessons
    reference: Case | None
    past: tuple[Floats, ...]
    threads: int
    ideal: Floats | None = None
    seen: Evidence | None = None
    prediction: Prediction | None = None
    sizes: dict[str, float] = field(default_factory=dict)
    episodes: list[list[Floats]] = field(default_factory=list)

    def view(self, hand: Hand, decided: Floats) -> moves.View:
        search = hand.search
        known = [each for each in (search.lp, search.sketch) if each]
        return moves.View(
            search.problem,
            decided,
            self.lessons.grouping,
            hand.rng,
            known[hand.rng.integers(len(known))] if known else None,
            self.past,
            search.reference,
            self.prediction,
        )


def step_seconds(search: Search) -> float:
    """Sub-problems get longer for a larger model, and as the search goes on."""
    return max(0.35, len(search.problem.model.entries) / 400_000, search.budget.elapsed() / 8)


def relax_and_predict(hand: Hand, brief: Brief, learn: bool, share: float = 1.0) -> None:
    search = hand.search
    relaxation = hand.relax(share * search.budget.seconds_left()) or search.sketch
    if brief.reference and relaxation:
        brief.seen = evidence(search.problem, brief.reference, relaxation)
        if learn and brief.lessons.labelled:
            brief.prediction = brief.lessons.predict(brief.seen)


def free_first(
    hand: Hand, move: str, free: Bools, rank: Floats, anchor: Floats, seconds: float
) -> None:
    """Free just these decisions. If that is infeasible, free more in the order of the rank."""
    size = int((free & hand.search.open).sum())
    hand.repair(move, np.where(free, rank.min() - 1, rank), size, anchor, seconds)


def block_as_predicted(hand: Hand, brief: Brief, seconds: float) -> None:
    if (found := brief.prediction) and (kept := hand.search.reference) is not None:
        groups = brief.lessons.grouping.of
        free_first(
            hand, "naibrec", np.isin(groups, found.chosen), -found.scores[groups], kept, seconds
        )


def round_off(hand: Hand, brief: Brief, move: str) -> None:
    """Block at the rounded relaxation wherever it is sure."""
    search = hand.search
    if relaxation := search.sketch if move == "prices" else search.lp:
        anchor = relaxation.values.round()
        regret = relaxation.regret(anchor)
        size = max(int((search.open & (regret == 0)).sum()), min(_FIRST_SIZE, len(regret) // 8))
        hand.repair(
            move, regret, size, anchor, 2 * step_seconds(search), 99 if search.sketch else 2
        )


def improve(hand: Hand, brief: Brief, choose: Choice | str, proving: bool = False) -> None:
    """Block and unblock until the budget ends. Each move's size adapts to what HiGHS can finish."""
    search, timed_out, rows = hand.search, False, list[Floats]()
    brief.episodes.append(rows)
    while (best := search.best) and (decided := search.decided) is not None:
        seconds = step_seconds(search)
        affordable = search.budget.seconds_left() > _WHOLE_LPS * search.lp_seconds
        if proving and affordable and search.stalled > _PATIENCE:
            hand.solve_whole()
        state, action = rote.state(search.stalled, search.gap(), len(rows), timed_out), -1
        if isinstance(choose, str):
            move, scale = choose, 1
        else:
            action = hand.rng.choice(len(rote.ACTIONS), p=choose(state))
            move, scale = rote.ACTIONS[action]
        size = brief.sizes.get(move, min(1.5 * _FIRST_SIZE, len(decided) / 4 + 1))
        rank = moves.MOVES[move](brief.view(hand, decided))
        step = hand.attempt(move, lowest(rank, round(size * scale), search.open), decided, seconds)
        timed_out = step.status is not Status.OPTIMAL
        brief.sizes[move] = hand.resized(size, step, seconds, scale)
        if action >= 0:
            gain = rote.reward(best.cost, min(search.found_since(step), best.cost))
            spent = step.free / 500 if search.budget.iterations else step.seconds  # no clock then
            rows.append(np.append(state, [action, gain, spent]))


def insist(hand: Hand, brief: Brief) -> None:
    """Until there is a plan, mend broken rows one neighbourhood at a time, and try the whole."""
    search, seconds = hand.search, 2 * step_seconds(hand.search)
    if not search.best and search.reference is None:  # there is little to mend from
        hand.solve_whole(2 * seconds, enough=0)
    mender = None if search.best else Mender.of(hand, brief.lessons.grouping)
    while not search.best:
        if mender:
            mender.work(4 * _PATIENCE, 0.6 * step_seconds(search))
        if not search.best and (hand.last or not mender):
            hand.solve_whole(seconds, enough=0)
            seconds *= 2


def try_past_plans(hand: Hand, past: tuple[Floats, ...]) -> None:
    search = hand.search
    known = [] if search.reference is None else [search.reference]
    for decided in {each.tobytes(): each for each in (*known, *past)}.values():
        hand.attempt("nearest", np.zeros(len(decided), bool), decided, step_seconds(search))
