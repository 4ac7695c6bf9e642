"""Sentences about heuristics: how they fit, what they attend to, and how they compare."""

import numpy as np

from core.grids.records import ARCHITECTURES
from explain.grids.records import DEAD, Effect, Insight, Mask, Racer, Sizes
from explain.grids.words import duration, number, places
from explain.wording import capitalised, counted, listed

NAMES = {
    "auto": "the default solver",
    "blind": "the blind heuristic",
    "euclidean": "Euclidean distance",
    "distance": "the distance table",
    "hff": "hFF",
    "lm-cut": "LM-cut",
    "cnn": "the CNN",
    "attention": "the CNN with attention",
    "mac": "the MAC network",
}
SIGNIFICANT = 0.05


def label(heuristic: str) -> str:
    return _subject(heuristic, "the ")


def _subject(heuristic: str, without: str = "") -> str:
    name = NAMES[heuristic].removeprefix(without)
    return name if heuristic == "hff" else capitalised(name)


def fit(shown: Insight) -> list[str]:
    seen = f"{_subject(shown.heuristic)} estimates {number(shown.estimate, 1)} from here."
    if shown.estimate == DEAD:
        seen = f"{_subject(shown.heuristic)} sees a dead end here."
    if shown.truth is None or shown.true_here is None:
        return [f"{seen} The level is too large to find all true distances."]
    dead = shown.true_here == DEAD
    truly = "It is a dead end" if dead else f"The true distance is {number(shown.true_here)}"
    said, values, truth = [f"{seen} {truly}."], shown.values.values(), shown.truth.values()
    if (errors := (values - truth)[(values >= 0) & (truth >= 0)]).size:
        said.append(
            f"Over {counted(errors.size, 'cell')} its median error is "
            f"{np.median(np.abs(errors)):.1f}. It is over half a move too high on "
            f"{(errors > 0.5).mean():.0%} of them."
        )
    return said


def mask_name(mask: Mask, heads: bool) -> str:
    return f"Step {mask.step + 1}" + f", head {mask.head + 1}" * heads


def attention(shown: Insight) -> list[str]:
    if not (test := shown.deletion):
        if shown.heuristic in ARCHITECTURES[1:]:
            return ["The level is too large to test attention, so none is shown."]
        return [f"{_subject(shown.heuristic)} has no attention. Two of the networks do."]
    passed = sum(mask.chance <= SIGNIFICANT for mask in shown.masks)
    verdict = f"{passed} of {len(shown.masks)} masks pass the deletion test here."
    if not passed:
        verdict = (
            f"None of the {len(shown.masks)} masks passes the deletion test here, so do not "
            "read them as reasons."
        )
    if np.isfinite(shown.masks[0].weights.values()).sum() <= 1 / SIGNIFICANT:
        verdict += " The grid is too small for the test to tell much."
    beyond = sum(mask.change > test.nearest_change for mask in shown.masks)
    return [
        verdict,
        f"Blanking {counted(test.cells, 'random cell')} moves the estimate by "
        f"{number(test.random_change)}, at the median of {test.draws} draws. A mask passes if "
        f"blanking its top {test.cells} does more than nearly all draws (p ≤ {SIGNIFICANT}), which "
        f"one in 20 would by luck. Simply blanking the {test.cells} nearest the player moves it by "
        f"{number(test.nearest_change)}, and {beyond} of the masks do more than that.",
    ]


def _adds(effect: Effect) -> str:
    verb = "adds" if effect.moves >= 0 else "takes off"
    return f"the {effect.what} at {places([effect.cell])} {verb} {abs(effect.moves):.1f}"


def causes(shown: Insight) -> list[str]:
    said = []
    if shown.shap and shown.base is not None:
        what = shown.shap[0].what
        without = "With the nearest goal alone" if what == "goal" else f"With no {what}"
        said.append(
            f"{without}, the estimate is {shown.base:.1f}. By SHAP, "
            f"{listed([_adds(e) for e in shown.shap], 4)}."
        )
    if walls := [_adds(each) for each in shown.occlusion[:3] if abs(each.moves) >= 0.5]:
        said.append(f"Against plain floor, {listed(walls)}.")
    elif shown.occlusion:
        said.append(
            f"No wall changes the estimate by half a move, of {len(shown.occlusion)} tried."
        )
    return said


def race(racers: list[Racer]) -> list[str]:
    solved = {
        each.heuristic: each.outcome for each in racers if each.outcome and each.outcome.solved
    }
    if not solved:
        return ["None found a plan."]
    fastest, said = min(solved, key=lambda name: solved[name].seconds), []
    if guided := [name for name in solved if name != "auto"]:
        fewest = min(guided, key=lambda name: solved[name].expansions)
        said.append(
            f"{_subject(fewest)} needs the fewest expansions: {solved[fewest].expansions:,}."
        )
    said.append(f"{_subject(fastest)} is the fastest, at {duration(solved[fastest].seconds)}.")
    if fastest not in ARCHITECTURES and (
        learned := [solved[n].seconds for n in solved if n in ARCHITECTURES]
    ):
        said.append(
            f"Learning loses on time here: the fastest network takes {duration(min(learned))}."
        )
    return [" ".join(said[:2]), *said[2:]]


def sizes(found: Sizes) -> str:
    side = found.scores[-1].side
    last = [each for each in found.scores if each.side == side and each.heuristic != "auto"]
    last = last or found.scores[-1:]
    if not (most := max(each.solved for each in last)):
        return f"At {side} cells a side, no heuristic solves a level in time."
    leaders = [each for each in last if each.solved == most]
    best, quick = min(leaders, key=lambda e: e.expansions), min(leaders, key=lambda e: e.seconds)
    return (
        f"At {side} cells a side, {NAMES[best.heuristic]} solves {most} of {best.levels} with the "
        f"fewest expansions, {best.expansions:,.0f} at the median. The fastest heuristic to solve "
        f"as many is {NAMES[quick.heuristic]}, at {duration(quick.seconds)}."
    )
