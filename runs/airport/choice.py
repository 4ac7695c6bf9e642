"""Fitting a choice model to a user's own table."""

from importlib import import_module
from pathlib import PurePath

from core.airport.choice.problem import Study
from core.devices import cpu_threads, device_for
from core.errors import InputError
from explain.airport.runway_words import fitted
from runs.job import Job, Settings, Sink
from runs.store import Run

File = tuple[str, bytes]


def start_choice(table: File, specification: File) -> Run:
    inputs = {f"table/{table[0]}": table[1], f"model/{specification[0]}": specification[1]}
    return CHOICE.create(f"Choices in {PurePath(table[0]).name}", None, Settings(), inputs)


def files_of(run: Run) -> tuple[File, File]:
    """Return the table and the specification."""
    table, model = ((key.partition("/")[2], content) for key, content in run.inputs().items())
    return table, model


def study_of(run: Run) -> Study:
    if run.request.job != CHOICE.name or (found := CHOICE.result_of(run)) is None:
        raise InputError(f"Run {run.id} has no choice model. Choose one from the list of runs.")
    return found


def _fit(run: Run, settings: Settings, sink: Sink) -> Study:
    from core.airport.choice.selection import study
    from core.airport.choice.specification import read_choices, read_specification

    table, model = files_of(run)
    spec = read_specification(*model)
    choices, optional = read_choices(*table, spec), {name: [name] for name in spec.stepwise}
    device_for("cpu", large=False)
    return study(choices, spec.structures(), optional, cancelled=sink.cancelled)


def _headline(run: Run, found: Study) -> str:
    return fitted(found)


def _warm() -> None:
    import_module("core.airport.choice.selection")
    import_module("core.airport.choice.specification")


CHOICE = Job("choice.fit", Settings, Study, _fit, _headline, _warm, cpu_threads)
