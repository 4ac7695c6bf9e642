"""How two runs differ, for the kinds that are summed up by a few figures."""

from runs.airport import figures as airport
from runs.flight import diversion
from runs.grids import sizes
from runs.reoptimise import solving
from runs.store import Run
from runs.studies import job as studies
from runs.trajectories import learning

_FIGURES = {
    "diversion": diversion.figures,
    "trajectory": learning.figures,
    "grid": sizes.figures,
    "reoptimise": solving.figures,
    "study": studies.figures,
}


def compared(first: Run, second: Run) -> tuple[str, dict[str, list[str]]]:
    """Return a sentence on the first figure that both have, and all figures side by side."""
    figures = _FIGURES.get(first.request.domain, airport.figures)
    one, other = figures(first), figures(second)
    settings = first.request.settings, second.request.settings
    for name in (name for name in settings[0] if settings[0][name] != settings[1].get(name)):
        one[name], other[name] = ("" if s.get(name) is None else str(s[name]) for s in settings)
    names = list(one | other)
    said = "The two runs have no figure in common."
    if shared := next((name for name in one if name in other), None):
        said = (
            f"The {shared.lower()} is {one[shared]} in the first and {other[shared]} in the second."
        )
    return said, {
        "": names,
        "First": [one.get(n, "") for n in names],
        "Second": [other.get(n, "") for n in names],
    }
