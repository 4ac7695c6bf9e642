"""The process that runs HiGHS. It reads tasks and writes answers, and ends when its input does."""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import IO, Any

import highspy
import numpy as np

from core.budget import Status
from core.reoptimise.solvers import Answer, Task

# A small sub-problem is solved sooner without the machinery that pays on a large one.
_LIGHT = {
    "presolve_mode": 1,
    "mip_detect_symmetry": False,
    "mip_allow_restart": False,
    "mip_find_analytic_centre": False,
    "mip_heuristic_run_feasibility_jump": False,
    "mip_heuristic_run_root_reduced_cost": False,
    "mip_heuristic_run_rins": False,
    "mip_heuristic_run_rens": False,
    "mip_pscost_minreliable": 0,
    "mip_allow_cut_separation_at_nodes": False,
}


def _run(task: Task, send: Callable[[object], None]) -> Answer:
    model, highs, whole = task.model, highspy.Highs(), bool(task.model.integer.any())
    options: dict[str, Any] = {"output_flag": False, "threads": task.threads}
    options |= {"time_limit": float(task.seconds), "random_seed": task.seed % 2**31}
    if task.light:
        options |= _LIGHT if whole else {"presolve": "off"}
    if task.nodes:
        options["mip_max_nodes"] = task.nodes
    highs.resetGlobalScheduler(True)
    for name, value in options.items():
        highs.setOptionValue(name, value)
    starts = np.searchsorted(model.rows, np.arange(len(model.row_lower) + 1))
    sizes = len(model.cost), len(model.row_lower), len(model.entries)
    figures = model.cost, model.lower, model.upper, model.row_lower, model.row_upper
    matrix = starts.astype(np.int32), model.columns.astype(np.int32), model.entries
    by_row = int(highspy.MatrixFormat.kRowwise)
    highs.passModel(
        *sizes, by_row, 1, model.offset, *figures, *matrix, model.integer.astype(np.int32)
    )
    if task.start and whole:
        highs.setSolution(len(task.start[0]), task.start[0].astype(np.int32), task.start[1])
    proven = [-np.inf]

    def improved(event: Any) -> None:
        send(Answer(Status.FEASIBLE, np.array(event.data_out.mip_solution), final=False))

    def bounded(event: Any) -> None:
        if (bound := event.data_out.mip_dual_bound) > proven[0] + 1e-6 * abs(bound):
            proven[0] = bound
            send(Answer(Status.UNKNOWN, bound=bound, final=False))

    def impatient(event: Any) -> None:
        if event.data_out.running_time > task.enough and event.data_out.mip_primal_bound < np.inf:
            event.interrupt()

    highs.cbMipImprovingSolution.subscribe(improved)
    if task.enough < task.seconds:
        highs.cbMipInterrupt.subscribe(impatient)
    # While HiGHS completes a partial start, its bounds are those of a sub-problem.
    if not task.light and (not task.start or len(task.start[0]) == len(model.cost)):
        highs.cbMipInterrupt.subscribe(bounded)
    highs.run()
    ending, info, found = highs.getModelStatus().name, highs.getInfo(), highs.getSolution()
    if ending == "kUnboundedOrInfeasible":
        free = _run(replace(task, model=replace(model, cost=0 * model.cost)), lambda _: None)
        return Answer(free.status, unbounded=True) if len(free.values) else Answer(free.status)
    if ending in ("kInfeasible", "kUnbounded"):
        return Answer(Status.INFEASIBLE, unbounded=ending == "kUnbounded")
    solved = ending == "kOptimal"
    if not whole:
        if not solved:
            return Answer(Status.UNKNOWN)
        prices = np.array(found.row_dual), np.array(found.col_dual)
        return Answer(Status.OPTIMAL, np.array(found.col_value), highs.getObjectiveValue(), *prices)
    bound = info.mip_dual_bound if solved else proven[0]
    if info.primal_solution_status != highspy.kSolutionStatusFeasible:
        return Answer(Status.UNKNOWN, bound=bound)
    return Answer(Status.OPTIMAL if solved else Status.FEASIBLE, np.array(found.col_value), bound)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business
    answers: IO[bytes] = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    tasks: SimpleQueue[Task] = SimpleQueue()

    def send(answer: object) -> None:
        try:
            pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
            answers.flush()
        except OSError:
            os._exit(0)

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                tasks.put(pickle.load(sys.stdin.buffer))
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    send(True)
    while True:
        send(_run(tasks.get(), send))
