"""Answers about levels, as panels."""

from functools import partial
from itertools import islice

import numpy as np
import plotly.graph_objects as go

from core.grids.checker import replay
from core.grids.level import Domain, Level, Sketch
from explain.grids import boards, charts, heuristics, words
from explain.grids.records import Attempt, Batch, Insight, Racer, Reasons, Sizes
from explain.panels import Panel
from explain.wording import capitalised

KEY = (
    "Rows and columns count from 0. The circle is the player, squares are boxes, and "
    "diamonds are goals."
)


def steps_in(moves: str) -> int:
    return max(map(len, moves.split(",")))


def moment(level: Level, moves: str, step: int) -> Sketch:
    return next(islice(replay(level, moves), step, None)) if moves else level


def plan(level: Level, attempt: Attempt, step: int = 0) -> Panel:
    found = attempt.outcome
    lines, moves = (
        [words.headline(attempt), f"{words.effort(found)} {words.CHECKED * found.solved}".strip()],
        found.moves or found.closest,
    )
    if found.closest.strip(","):
        lines.append(
            "The moves shown lead to the state that looked nearest the goal. They are no plan."
        )
    lines += [f"Moves: {moves}"] * bool(moves.strip(","))

    def draw() -> go.Figure:
        if attempt.obstacle:
            return boards.obstacle(level, attempt.obstacle)
        return boards.plan(level, moves, step)

    return Panel(f"Level {attempt.number} {attempt.title}".strip(), lines, draw, caption=KEY)


def levels(batch: Batch, most: int | None = None) -> Panel:
    attempts = batch.attempts[:most]
    table: dict[str, list[object]] = {
        "Level": [each.number for each in attempts],
        "Result": [words.headline(each) for each in attempts],
        "Expansions": [each.outcome.expansions for each in attempts],
        "Time": [words.duration(each.outcome.seconds) for each in attempts],
    }
    about = f"These are the first {most}. An export holds all." * (
        len(attempts) < len(batch.attempts)
    )
    return Panel("Levels", [words.summary(batch)], table=table, about=about)


def choice(level: Level, attempt: Attempt, found: Reasons) -> Panel:
    options, team = (
        [each for each in found.alternatives if not each.barred],
        level.domain is Domain.AGENTS,
    )
    table: dict[str, list[object]] = {
        "Move": [
            capitalised(words.WAYS[e.letter]) + ", a push" * e.pushes_box + " (taken)" * e.taken
            for e in options
        ],
        "Sum of arrival times" if team else "Shortest way": [
            words.figure(e.length) for e in options
        ],
    }
    if level.boxes:
        table["Fewest pushes"] = [words.figure(each.pushes or each.length) for each in options]
    if found.insight:
        heading = heuristics.label(found.insight.heuristic) + (
            ", this agent" if team else " estimates"
        )
        table[heading] = [words.number(each.estimate or 0, 1) for each in options]
    about = "Each move is made and the rest is solved. The figures include that move."
    about += " The shortest way and the fewest pushes may come from different plans." * bool(
        level.boxes
    )
    title = f"Why move {found.step + 1}" + f" of agent {found.agent}" * team
    return Panel(
        title,
        words.why_this_move(found.alternatives, team, attempt.outcome),
        table=table,
        about=about,
    )


def _span(shown: Insight) -> tuple[float, float] | None:
    """Give estimates and truth one colour scale. A few huge estimates must not stretch it."""
    known = [
        values[values >= 0]
        for each in (shown.values, shown.truth)
        if each
        for values in [each.values()]
    ]
    if not (known := [each for each in known if each.size]):
        return None
    return float(min(each.min() for each in known)), float(
        max(np.quantile(each, 0.95) for each in known)
    )


def values(now: Sketch, shown: Insight) -> Panel:
    about = "Each cell shows the value with the player there. Orange is a dead end."
    return Panel(
        "Estimated distance",
        heuristics.fit(shown),
        lambda: boards.shaded(now, shown.values, "distance", span=_span(shown)),
        caption=about,
    )


def truth(now: Sketch, shown: Insight) -> list[Panel]:
    if not (picture := shown.truth):
        return []
    return [
        Panel(
            "True distance",
            figure=lambda: boards.shaded(now, picture, "distance", span=_span(shown)),
        ),
        Panel("Estimated against true", figure=lambda: charts.against_truth(shown)),
    ]


def masks(now: Sketch, shown: Insight) -> list[Panel]:
    heads = any(mask.head for mask in shown.masks)
    return [
        Panel(
            heuristics.mask_name(mask, heads),
            figure=partial(lambda mask: boards.shaded(now, mask.weights, "attention"), mask),
            about=f"{'Passes' if mask.chance <= heuristics.SIGNIFICANT else 'Fails'}: deleting its "
            f"cells moves the estimate by {words.number(mask.change)} (p = {mask.chance:.3g}).",
        )
        for mask in shown.masks
    ]


def causes(now: Sketch, shown: Insight) -> list[Panel]:
    about = "Orange adds to the estimate, and blue takes from it. Walls are removed one at a time."
    found = shown.shap + shown.occlusion
    return [
        Panel(
            "What makes the estimate",
            heuristics.causes(shown),
            lambda: boards.effects(now, found),
            caption=about,
        )
    ] * bool(found)


def reasons(level: Level, attempt: Attempt, found: Reasons) -> list[Panel]:
    panels = [choice(level, attempt, found) if found.alternatives else plan(level, attempt)]
    if not (shown := found.insight):
        return [*panels, Panel("Heuristic", [found.refusal])]
    now = moment(level, attempt.outcome.moves, found.step)
    attended = Panel("Attention", heuristics.attention(shown))
    return [
        *panels,
        values(now, shown),
        *truth(now, shown),
        *causes(now, shown),
        attended,
        *masks(now, shown),
    ]


def explored(level: Level, racer: Racer) -> Panel:
    if not (racer.outcome and (picture := racer.explored)):
        return Panel(heuristics.label(racer.heuristic), about=racer.refusal)
    found = racer.outcome
    counts = (
        "boxes on"
        if found.pushes
        else "collisions at"
        if "conflict" in found.method
        else "the player on"
    )
    about = f"{found.expansions:,} expansions, shown by {counts} each cell."
    return Panel(
        heuristics.label(racer.heuristic),
        figure=lambda: boards.shaded(level, picture, "expansions"),
        caption=about,
    )


def race(racers: list[Racer]) -> Panel:
    rows = [(each.heuristic, each.outcome) for each in racers if each.outcome]
    table: dict[str, list[object]] = {
        "Heuristic": [heuristics.label(name) for name, _ in rows],
        "Search": [capitalised(found.method.partition(" with ")[0]) for _, found in rows],
        "Expansions": [f"{found.expansions:,}" for _, found in rows],
        "Time": [words.duration(found.seconds) for _, found in rows],
        "Result": [words.headline(Attempt(0, "", found)) for _, found in rows],
    }
    lines = [*heuristics.race(racers), *(each.refusal for each in racers if each.refusal)]
    about = "The default solver takes larger steps than single moves, so only its time compares."
    return Panel("Race", lines, table=table, about=about * ("auto" in dict(rows)))


def sizes(found: Sizes) -> Panel:
    scores = found.scores
    table: dict[str, list[object]] = {
        "Side": [each.side for each in scores],
        "Heuristic": [heuristics.label(each.heuristic) for each in scores],
        "Solved": [f"{each.solved} of {each.levels}" for each in scores],
        "Expansions": [f"{each.expansions:,.0f}" for each in scores],
        "Length": ["" if each.length is None else f"{each.length:.3f}" for each in scores],
        "Time": [words.duration(each.seconds) for each in scores],
    }
    about = (
        f"Generated {found.domain} levels, {found.search} search, and {found.seconds:g} s "
        "for each. "
        "Medians include unsolved levels at what they spent. Length is over the shortest plan that "
        "any found. The default solver has its own search, so its expansions do not compare."
    )
    return Panel("By size", [heuristics.sizes(found)], lambda: charts.by_size(found), table, about)
