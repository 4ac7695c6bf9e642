"""The methods: the learned ones, the baselines, and the default that combines them."""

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


def _step_seconds(search: Search) -> float:
    """Sub-problems get longer for a larger model, and as the search goes on."""
    return max(0.35, len(search.problem.model.entries) / 400_000, search.budget.elapsed() / 8)


def _relax(hand: Hand, brief: Brief, learn: bool, share: float = 1.0) -> None:
    search = hand.search
    relaxation = hand.relax(share * search.budget.seconds_left()) or search.sketch
    if brief.reference and relaxation:
        brief.seen = evidence(search.problem, brief.reference, relaxation)
        if learn and brief.lessons.labelled:
            brief.prediction = brief.lessons.predict(brief.seen)


def _free_first(
    hand: Hand, move: str, free: Bools, rank: Floats, anchor: Floats, seconds: float
) -> None:
    """Free just these decisions. If that is infeasible, free more in the order of the rank."""
    size = int((free & hand.search.open).sum())
    hand.repair(move, np.where(free, rank.min() - 1, rank), size, anchor, seconds)


def _block_as_predicted(hand: Hand, brief: Brief, seconds: float) -> None:
    if (found := brief.prediction) and (kept := hand.search.reference) is not None:
        groups = brief.lessons.grouping.of
        _free_first(
            hand, "naibrec", np.isin(groups, found.chosen), -found.scores[groups], kept, seconds
        )


def _round(hand: Hand, brief: Brief, move: str) -> None:
    """Block at the rounded relaxation wherever it is sure."""
    search = hand.search
    if relaxation := search.sketch if move == "prices" else search.lp:
        anchor = relaxation.values.round()
        regret = relaxation.regret(anchor)
        size = max(int((search.open & (regret == 0)).sum()), min(_FIRST_SIZE, len(regret) // 8))
        hand.repair(
            move, regret, size, anchor, 2 * _step_seconds(search), 99 if search.sketch else 2
        )


def _improve(hand: Hand, brief: Brief, choose: Choice | str, proving: bool = False) -> None:
    """Block and unblock until the budget ends. Each move's size adapts to what HiGHS can finish."""
    search, timed_out, rows = hand.search, False, list[Floats]()
    brief.episodes.append(rows)
    while (best := search.best) and (decided := search.decided) is not None:
        seconds = _step_seconds(search)
        if (
            proving
            and search.stalled > _PATIENCE
            and search.budget.seconds_left() > 12 * search.lp_seconds
        ):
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
            rows.append(
                np.append(
                    state, [action, gain, step.free if search.budget.iterations else step.seconds]
                )
            )


def _insist(hand: Hand, brief: Brief) -> None:
    """Until there is a plan, mend broken rows one neighbourhood at a time, and try the whole."""
    search, seconds = hand.search, 2 * _step_seconds(hand.search)
    mender = None if search.best else Mender.of(hand, brief.lessons.grouping)
    while not search.best:
        if mender:
            mender.work(4 * _PATIENCE, 0.6 * _step_seconds(search))
        if not search.best and (hand.last or not mender):
            hand.solve_whole(seconds)
            seconds *= 2


def _evenly(*allowed: str) -> Choice:
    odds = np.array([move in allowed for move, _ in rote.ACTIONS])
    return lambda state: odds / odds.sum()


def _combined(hand: Hand, brief: Brief, learn: bool) -> None:
    search = hand.search
    if hand.first:
        search.sketch = search.problem.sketch(search.budget.share(0.3))
        _round(hand, brief, "prices")
        for solution in (
            () if search.sketch else brief.past[: 3 if learn else 0] or [search.reference]
        ):
            if solution is not None:
                hand.attempt(
                    "nearest", np.zeros(len(solution), bool), solution, _step_seconds(search)
                )
    if hand.last:
        _relax(hand, brief, learn, 0.3 if hand.first else 1)
        if not search.best:
            _round(hand, brief, "rounding")
        elif learn and search.sketch is None:
            _block_as_predicted(hand, brief, _step_seconds(search))
    _insist(hand, brief)
    choose = brief.lessons.policy.chances if learn else _evenly("cheap", "near", "family")
    _improve(hand, brief, choose, proving=hand.last and not hand.first)


def auto(hand: Hand, brief: Brief) -> None:
    """Start from the relaxation, and let ROTE choose among all moves."""
    _combined(hand, brief, learn=True)


def guided(hand: Hand, brief: Brief) -> None:
    """The same without a history: moves that follow the relaxation, chosen by chance."""
    _combined(hand, brief, learn=False)


def naibrec(hand: Hand, brief: Brief) -> None:
    """Block once, as NaiBX predicts, and solve the rest."""
    if hand.first:
        _relax(hand, brief, learn=True)
        _block_as_predicted(hand, brief, np.inf)


def _from_prediction(hand: Hand, brief: Brief, choose: Choice | str) -> None:
    if hand.first:
        _relax(hand, brief, learn=True)
        _block_as_predicted(hand, brief, 2 * _step_seconds(hand.search))
    hand.await_plan()
    _improve(hand, brief, choose)


def suspen(hand: Hand, brief: Brief) -> None:
    """NaiBRec, and then again and again around the best plan, as NaiBX predicts."""
    _from_prediction(hand, brief, "predicted")


def reinforced(hand: Hand, brief: Brief) -> None:
    """NaiBRec, and then whatever ROTE chooses."""
    _from_prediction(hand, brief, brief.lessons.policy.chances)


def lp(hand: Hand, brief: Brief) -> None:
    """Block where the LP relaxation agrees with the reference, or without one where it is whole."""
    if hand.first and (relaxation := hand.relax()):
        anchor = relaxation.values.round() if (kept := hand.search.reference) is None else kept
        apart = np.abs(relaxation.values - anchor) > relaxation.noise
        _free_first(hand, "lp", apart, relaxation.regret(anchor), anchor, np.inf)


def nearest(hand: Hand, brief: Brief) -> None:
    """Take the nearest past case's decisions. If need be, free those on which past cases differ."""
    if hand.first and brief.reference:
        known = np.array(brief.past[:10] or [brief.reference.solution])
        rank = moves.random(brief.view(hand, known[0])) - 100 * (known != known[0]).mean(axis=0)
        hand.repair("nearest", rank, 0, known[0], np.inf)


def random(hand: Hand, brief: Brief) -> None:
    """Free groups at random, first around the reference and then around the best plan."""
    if (kept := hand.search.reference) is not None:
        rank = moves.random(brief.view(hand, kept))
        hand.repair("random", rank, len(kept) // 10, kept, 2 * _step_seconds(hand.search))
        _improve(hand, brief, "random")


def warm(hand: Hand, brief: Brief) -> None:
    """Give HiGHS the whole problem, and the reference to start from."""
    if hand.first and (kept := (search := hand.search).reference) is not None:
        start = search.problem.decisions, np.clip(kept, search.lower, search.upper)
        hand.solve_whole(start=start, threads=brief.threads)


def cold(hand: Hand, brief: Brief) -> None:
    if hand.first:
        hand.solve_whole(threads=brief.threads)


def perfect(hand: Hand, brief: Brief) -> None:
    """Free just the groups in which the best known plan leaves the reference."""
    if hand.first and brief.ideal is not None and (kept := hand.search.reference) is not None:
        groups = brief.lessons.grouping
        hand.attempt("perfect", groups.labels(brief.ideal, kept)[groups.of], kept)


WAYS: dict[str, Callable[[Hand, Brief], None]] = {"rote": reinforced} | {
    way.__name__: way
    for way in (auto, guided, naibrec, suspen, lp, nearest, random, warm, cold, perfect)
}
