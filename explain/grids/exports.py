"""Answers about levels, as JSON and as tables."""

from dataclasses import asdict
from typing import Any

from core.grids.records import Outcome
from core.tables import write_csv
from explain.grids import words
from explain.grids.records import Attempt, Batch

_COLUMNS = (
    "level",
    "solved",
    "status",
    "length",
    "pushes",
    "expansions",
    "seconds",
    "moves",
    "summary",
)


def outcome_data(found: Outcome) -> dict[str, Any]:
    length = len(found.moves) if found.pushes else found.cost
    return {
        "solved": found.solved,
        "status": found.status,
        "moves": found.moves,
        "expansions": found.expansions,
        "length": length if found.solved else None,
        "pushes": words.pushes_in(found.moves) if found.solved else None,
        "lower_bound": found.bound,
        "minimised": "pushes" if found.pushes else "length",
        "method": found.method,
        "seconds": round(found.seconds, 6),
    } | ({"stopped": found.stopped, "closest": found.closest} if found.stopped else {})


def attempt_data(attempt: Attempt) -> dict[str, Any]:
    data = {"level": attempt.number} | outcome_data(attempt.outcome)
    data["summary"] = words.headline(attempt)
    return data | ({"obstacle": asdict(attempt.obstacle)} if attempt.obstacle else {})


def batch_data(batch: Batch) -> dict[str, Any]:
    return {"summary": words.summary(batch), "levels": list(map(attempt_data, batch.attempts))}


def batch_csv(batch: Batch) -> bytes:
    rows = map(attempt_data, batch.attempts)
    return write_csv(
        _COLUMNS, (["" if row[c] is None else row[c] for c in _COLUMNS] for row in rows)
    )
