"""Executions on a GPU: a thread for each scenario, or for each search in hindsight."""

from typing import NamedTuple

import numpy as np

from core.gpu.programs import Program
from core.scheduling.calendars import Ints
from core.scheduling.execution.dispatch import BY_LIST
from core.scheduling.execution.floor import Floor
from core.scheduling.execution.trials import (
    Bench,
    Scenarios,
    Search,
    Tally,
    execute,
    improve,
    new_bench,
    new_tally,
)
from core.scheduling.search.variation import Dice

DEPTH = 10  # executions in one thread's search. A longer search is shared among several
_SEARCHES = 1 << 16


class Outset(NamedTuple):
    """Executions go on from the state whose cells are the `base`."""

    floor: Floor
    base: Ints
    listed: Ints
    scenarios: Scenarios


class Question(NamedTuple):
    """Each first move is searched in each scenario, once for each row of dice."""

    outset: Outset
    moves: Ints
    dice: Dice
    depth: int


def _only(scenarios: Scenarios, k: int) -> Scenarios:
    return Scenarios(scenarios.durations[k : k + 1], scenarios.seeds[k : k + 1])


def _execute(thread: int, outset: Outset, bench: Bench, out: Tally) -> None:
    scenario = _only(outset.scenarios, thread)
    execute(outset.floor, outset.base, bench, outset.listed, scenario, BY_LIST, out)


def _search(thread: int, question: Question, bench: Bench, costs: Ints) -> None:
    outset, (tries, count) = question.outset, question.dice.shape
    move, k = question.moves[thread // (tries * count)], thread % count
    bench.dice[0] = question.dice[thread // count % tries, k]  # the same luck for each move
    search = Search(question.depth, move, True, True, 0, 0, 0.0)
    improve(
        outset.floor, outset.base, bench, outset.listed, _only(outset.scenarios, k), search, costs
    )


EXECUTING = Program("executions", _execute, {})
SEARCHING = Program("hindsight", _search, {})


def tallied(outset: Outset, rng: np.random.Generator, kept: int) -> Tally:
    floor, count = outset.floor, len(outset.scenarios.seeds)
    each = EXECUTING.run(count, outset, new_bench(floor, rng), new_tally(floor, 1, min(1, kept)))
    finishes = each.finishes[:kept].reshape(-1, len(floor.planned))
    return Tally(each.ends[:, 0], each.critical.sum(axis=0), each.missed.sum(axis=0), finishes)


def question(outset: Outset, moves: list[int], depth: int, rng: np.random.Generator) -> Question:
    count = len(outset.scenarios.seeds)
    tries = max(1, min(depth // DEPTH, _SEARCHES // (count * len(moves))))
    dice = rng.integers(1 << 63, size=(tries, count), dtype=np.uint64)
    return Question(outset, np.array(moves, np.int64), dice, depth // tries)


def in_hindsight(asked: Question, bench: Bench) -> Ints:
    """Return for each move a row of least costs by scenario, and one of their makespans."""
    threads, blank = len(asked.moves) * asked.dice.size, np.zeros((2, 2, 1), np.int64)
    found = SEARCHING.run(threads, asked, bench, blank)[:, 0, :, 0]
    found = found.reshape(len(asked.moves), *asked.dice.shape, 2)
    best = np.take_along_axis(found, found[..., :1].argmin(axis=1, keepdims=True), axis=1)
    return np.asarray(best[:, 0].transpose(0, 2, 1))
