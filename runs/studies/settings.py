"""What a study is asked, and how its words for values and ranges are read."""

from typing import Any, Literal, get_args, get_origin

from core.errors import InputError, located, quoted
from core.studies.design import Factor, Value
from explain.wording import listed
from runs.job import CLUSTER, Settings, setting
from runs.jobs import AnyJob

MAX_FACTORS, MAX_TRIALS = 6, 20_000
_NOT_VARIED = "seed", "folder", "cluster"


class StudySettings(Settings):
    job: str = setting("schedule.solve", "Job", "The job whose settings are studied.")
    vary: tuple[str, ...] = setting((), "Vary", "Each as NAME=LOW..HIGH, NAME=A,B,C or NAME.")
    fix: tuple[str, ...] = setting((), "Fix", "Each as NAME=VALUE, for all trials.")
    combinations: int = setting(
        24, "Combinations", "The most combinations of values to try.", ge=2, le=500
    )
    seeds: int = setting(2, "Seeds", "For each combination and instance.", ge=1, le=1000)
    fresh_seeds: int = setting(
        5, "Fresh seeds", "For confirming the recommended values.", ge=1, le=1000
    )
    measure: str = setting(
        "",
        "Measure",
        "A figure of the job's result to judge by, as in lower_bound. By default the job's own.",
    )
    maximise: bool = setting(False, "Maximise", "More of that measure is better.")
    seed: int = setting(0, "Seed", "For the combinations, and the trials' first.", ge=0, le=2**30)
    cluster: str = setting("", "Cluster", CLUSTER)


def variable(job: AnyJob) -> list[str]:
    return [name for name in job.settings.model_fields if name not in _NOT_VARIED]


def choices_of(job: AnyJob, name: str) -> tuple[Value, ...]:
    """Return all values of a setting that has only a few."""

    def within(kind: Any) -> tuple[Value, ...]:
        if get_origin(kind) is Literal:
            return get_args(kind)
        return (False, True) if kind is bool else sum(map(within, get_args(kind)), ())

    return within(job.settings.model_fields[name].annotation)


def _named(job: AnyJob, text: str) -> tuple[str, str]:
    name, _, values = text.partition("=")
    if (name := name.strip().lower().replace("-", "_")) not in variable(job):
        known = listed(variable(job), 50, "or")
        raise InputError(
            f"{job.name} has no setting {quoted(name)} that a study can change. "
            + (f"Choose from {known}." if known else "Choose another job.")
        )
    return name, values.strip()


def _value(job: AnyJob, name: str, text: str) -> Value:
    field, given = job.settings.model_fields[name], text.strip()
    unset = given.lower() == "none" and type(None) in get_args(field.annotation)
    found: Value = job.settings.checked({name: None if unset else given}).model_dump(mode="json")[
        name
    ]
    return found


def _factor(job: AnyJob, text: str) -> Factor:
    name, values = _named(job, text)
    with located(quoted(text)):
        ranged = ".." in values
        parts = values.split(".." if ranged else "|" if "|" in values else ",") if values else []
        found = dict.fromkeys(_value(job, name, part) for part in parts)
        factor = Factor(name, tuple(found) or choices_of(job, name), ranged)
        if ranged and not (len(ends := factor.numbers) == len(parts) == 2 and ends[0] < ends[1]):
            raise InputError("A range is two numbers, the lower first, as in 1..10.")
        if len(factor.choices) < 2:
            raise InputError(f"Give two values or more, as in {name}=A,B or {name}=LOW..HIGH.")
        return factor


def factors_of(job: AnyJob, settings: StudySettings) -> list[Factor]:
    factors = [_factor(job, text) for text in settings.vary]
    if not 0 < len(factors) <= MAX_FACTORS:
        raise InputError(
            f"A study varies 1 to {MAX_FACTORS} settings. Choose from "
            f"{listed(variable(job), 50, 'or')}."
        )
    names = [factor.name for factor in factors]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"The setting {twice} is varied twice. Give it once.")
    return factors


def fixed_of(job: AnyJob, settings: StudySettings) -> dict[str, Value]:
    return {name: _value(job, name, text) for name, text in (_named(job, t) for t in settings.fix)}
