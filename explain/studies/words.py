"""A study in sentences."""

import math
from statistics import fmean

from core.studies.design import Value
from core.studies.records import USUAL, Confirmation, Effects, Study
from explain.wording import counted, listed

_WEAK = 0.3  # of the variance, under which a model has found little but noise


def value(given: Value) -> str:
    if isinstance(given, float):
        return f"{given:.15g}"
    return given if isinstance(given, str) else str(given).lower()


def values(study: Study, combination: int) -> str:
    if combination == USUAL:
        return "the usual settings"
    pairs = zip(study.factors, study.combinations[combination], strict=True)
    return ", ".join(f"{factor.name} {value(each)}" for factor, each in pairs)


def seconds(amount: float) -> str:
    return f"{amount:.2g} s" if amount < 10 else f"{amount:,.0f} s"


def headline(study: Study) -> str:
    if study.recommended is None or study.confirmation is None:
        return f"{len(study.trials):,} of {counted(study.planned, 'trial')} are done."
    chosen = values(study, study.recommended)
    return {
        "better": f"Use {chosen}: that does better than the usual settings.",
        "faster": f"Use {chosen}: that is quicker than the usual settings, and not clearly worse.",
        "same": f"The best of the trials is {chosen}, but it is not clearly better than usual.",
        "worse": f"Keep the usual settings: they do better than {chosen}, the best of the trials.",
    }[verdict(study.confirmation)]


def verdict(found: Confirmation) -> str:
    margin = math.inf if found.margin is None else found.margin
    if abs(found.gain) > margin:
        return "better" if found.gain > 0 else "worse"
    return "faster" if 2 * found.seconds[1] <= found.seconds[0] and margin < math.inf else "same"


def confirmed(study: Study) -> list[str]:
    if not (found := study.confirmation):
        return []
    margin = "" if found.margin is None else f" ± {found.margin:.2f}"
    basis = "on fresh seeds" if study.seeded else "(this job has no seed, so only time can differ)"
    said = [
        f"In {counted(found.pairs, 'more pair')} of trials {basis}, it is {abs(found.gain):.2f}"
        f"{margin}% {'better' if found.gain >= 0 else 'worse'} than the usual settings, and takes "
        f"{seconds(found.seconds[1])} where they take {seconds(found.seconds[0])}."
    ]
    if any(found.unanswered):
        said.append(
            f"It gave no answer in {found.unanswered[1]} of them, and the usual settings in "
            f"{found.unanswered[0]}."
        )
    return said


def importance(effects: Effects) -> list[float]:
    return [fmean(map(abs, row)) for row in effects.values]


def drivers(study: Study, effects: Effects, what: str) -> str:
    sizes = importance(effects)
    if max(sizes) < 1e-9:
        return f"No setting changes the {what}."
    if effects.explained is not None and effects.explained < _WEAK:
        return f"The trials do not show what drives the {what}. Try more combinations or seeds."
    first = sizes.index(max(sizes))
    idle = [f.name for f, size in zip(study.factors, sizes, strict=True) if size < max(sizes) / 20]
    return f"The {what} depends {'most ' * (len(sizes) > 1)}on {study.factors[first].name}" + (
        f", and hardly on {listed(idle, last='or')}." if idle else "."
    )


def model_fit(study: Study) -> str:
    assert study.quality and study.time
    if study.quality.explained is None or study.time.explained is None:
        return "All combinations were tried, so the values are exact for these trials."
    return (
        "They come from a Gaussian process. For a combination that is left out of it, that tells "
        f"{study.quality.explained:.0%} of the variance in quality and {study.time.explained:.0%} "
        "of that in time."
    )


def basis(study: Study) -> str:
    return (
        f"Quality is by {study.measure[:1].lower() + study.measure[1:]}: how far a trial is behind "
        f"the best on its instance, in the mean over {counted(len(study.instances), 'instance')}. "
        "A trial without an answer counts as twice the worst, and at least 10%. Times are "
        f"geometric means, without loading, on {study.where}."
    )
