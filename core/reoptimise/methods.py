"""The methods: the learned ones, the baselines, and the default that combines them."""

from collections.abc import Callable

import numpy as np

from core.reoptimise import moves, rote
from core.reoptimise.search import Hand
from core.reoptimise.tactics import (
    Brief,
    Choice,
    block_as_predicted,
    free_first,
    improve,
    insist,
    relax_and_predict,
    round_off,
    step_seconds,
    try_past_plans,
)

_WIDE = 0.01  # a gap at which the rounded relaxation may beat the plan so far


def _evenly(*allowed: str) -> Choice:
    odds = np.array([move in allowed for move, _ in rote.ACTIONS])
    return lambda state: odds / odds.sum()


def _combined(hand: Hand, brief: Brief, learn: bool) -> None:
    search = hand.search
    if hand.first:
        search.sketch = search.problem.sketch(search.budget.share(0.3))
        round_off(hand, brief, "prices")
        if not search.sketch:
            try_past_plans(hand, brief.past[: 3 * learn])
    if hand.last:
        relax_and_predict(hand, brief, learn, 0.3 if hand.first else 1)
        if search.best and brief.prediction and not search.sketch:
            block_as_predicted(hand, brief, step_seconds(search))
        elif search.gap() > _WIDE:
            round_off(hand, brief, "rounding")
    insist(hand, brief)
    choose = brief.lessons.policy.chances if learn else _evenly("cheap", "near", "family")
    improve(hand, brief, choose, proving=hand.last and not hand.first)


def auto(hand: Hand, brief: Brief) -> None:
    """Start from the relaxation, and let ROTE choose among all moves."""
    _combined(hand, brief, learn=True)


def guided(hand: Hand, brief: Brief) -> None:
    """The same without a history: moves that follow the relaxation, chosen by chance."""
    _combined(hand, brief, learn=False)


def naibrec(hand: Hand, brief: Brief) -> None:
    """Block once, as NaiBX predicts, and solve the rest."""
    if hand.first:
        relax_and_predict(hand, brief, learn=True)
        block_as_predicted(hand, brief, np.inf)


def _from_prediction(hand: Hand, brief: Brief, choose: Choice | str) -> None:
    if hand.first:
        relax_and_predict(hand, brief, learn=True)
        block_as_predicted(hand, brief, 2 * step_seconds(hand.search))
    hand.await_plan()
    improve(hand, brief, choose)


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
        free_first(hand, "lp", apart, relaxation.regret(anchor), anchor, np.inf)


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
        hand.repair("random", rank, len(kept) // 10, kept, 2 * step_seconds(hand.search))
        improve(hand, brief, "random")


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
