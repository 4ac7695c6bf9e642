"""A study as panels, as a table of its trials, and as data."""

import math
from collections import Counter
from dataclasses import asdict
from functools import partial
from typing import Any

from core.studies.design import Value
from core.studies.records import USUAL, Effects, Study
from core.studies.scores import Score, scores_of
from core.tables import Columns, write_csv
from explain.panels import Panel
from explain.studies import charts, words

_ROWS = 10


def panels(study: Study) -> list[Panel]:
    scores = scores_of(study)
    first = Panel(
        "Quality against time",
        [words.headline(study), *words.confirmed(study)],
        partial(charts.trade_off, study, scores) if scores else None,
        _leaders(study, scores) if scores else None,
        words.basis(study),
    )
    why = [_importance(study, study.quality, study.time)] if study.quality and study.time else []
    faults = Counter(each.fault for each in study.trials if each.value is None).most_common(_ROWS)
    table: Columns = {
        "Cause": [cause for cause, _ in faults],
        "Trials": [count for _, count in faults],
    }
    return [first, *why, *[Panel("Trials without an answer", table=table)] * bool(faults)]


def _leaders(study: Study, scores: dict[int, Score]) -> dict[str, list[str]]:
    ranked = sorted(scores, key=lambda k: (scores[k].gap, scores[k].seconds))
    marks = {USUAL: " ", study.recommended: " (chosen)"}
    shown = [k for place, k in enumerate(ranked) if place < _ROWS or k in marks]
    return {
        "Settings": [(words.values(study, k) + marks.get(k, "")).strip() for k in shown],
        "% behind": [f"{scores[k].gap:.2f}" for k in shown],
        "Time": [words.seconds(scores[k].seconds) for k in shown],
    }


def _importance(study: Study, quality: Effects, time: Effects) -> Panel:
    rows = sorted(
        zip(words.importance(quality), words.importance(time), study.factors, strict=True),
        key=lambda row: row[:2],
        reverse=True,
    )
    return Panel(
        "What each setting does",
        [words.drivers(study, quality, "quality"), words.drivers(study, time, "time")],
        partial(charts.effects, study, quality),
        {
            "Setting": [factor.name for _, _, factor in rows],
            "Moves the % behind by": [f"{points:.2f}" for points, _, _ in rows],
            "Moves the time by a factor of": [f"{math.exp(log):.2f}" for _, log, _ in rows],
        },
        "A SHAP value is what a setting's value adds to the mean of all combinations, so lower is "
        f"better. The table has their mean size. {words.model_fit(study)}",
    )


def _settings(study: Study, combination: int) -> dict[str, Value]:
    names = [factor.name for factor in study.factors]
    return (
        {}
        if combination == USUAL
        else dict(zip(names, study.combinations[combination], strict=True))
    )


def trials_csv(study: Study) -> bytes:
    names = [factor.name for factor in study.factors]
    rows = (
        [
            "confirmation" if each.fresh else "search",
            study.instances[each.instance],
            each.seed,
            *(_settings(study, each.combination).get(name, "usual") for name in names),
            each.value,
            round(each.seconds, 4),
            each.fault,
        ]
        for each in study.trials
    )
    return write_csv(["stage", "instance", "seed", *names, "value", "seconds taken", "fault"], rows)


def study_data(study: Study) -> dict[str, Any]:
    data: dict[str, Any] = {"summary": words.headline(study), "job": study.job}
    data |= {"measure": study.measure, "instances": study.instances, "planned": study.planned}
    data["recommended"] = None if study.recommended is None else _settings(study, study.recommended)
    if found := study.confirmation:
        data["confirmation"] = asdict(found) | {"verdict": words.verdict(found)}
    for name, effects in ("quality", study.quality), ("log_seconds", study.time):
        if effects:
            sizes = zip(study.factors, words.importance(effects), strict=True)
            data.setdefault("importance", {})[name] = {each.name: size for each, size in sizes}
            data.setdefault("variance_explained", {})[name] = effects.explained
    data["combinations"] = [
        {"settings": _settings(study, k), "gap_percent": score.gap, "seconds": score.seconds}
        for k, score in scores_of(study).items()
    ]
    data["trials"] = [
        asdict(each) | {"combination": _settings(study, each.combination)} for each in study.trials
    ]
    return data
