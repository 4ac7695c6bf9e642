"""A model as one safetensors file: arrays, and JSON for the rest. It holds no code."""

import json
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import safetensors.numpy

from core.earth import Chart
from core.errors import InputError
from core.trajectories.arrival import Arrivals
from core.trajectories.clues import Comparer
from core.trajectories.history import POINTS, History
from core.trajectories.imitation.policies import Imitator, Policy
from core.trajectories.model import Model
from core.trajectories.pair import Pair
from core.trajectories.routes import Routes

FORMAT = 1
_KINDS: dict[str, Any] = {
    kind.__name__: kind
    for kind in (Arrivals, Chart, Comparer, History, Imitator, Model, Pair, Policy, Routes)
}


@dataclass(frozen=True)
class Saved:
    """`notes` say how its flights were read."""

    pair: Pair
    model: Model
    notes: list[str]
    generated: bool


def saved_bytes(saved: Saved) -> bytes:
    arrays: dict[str, Any] = {}

    def written(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            arrays[key := str(len(arrays))] = value.copy(order="C")
            return {"\0array": key}
        return {"\0kind": type(value).__name__} | {
            f.name: getattr(value, f.name) for f in fields(value)
        }

    text = json.dumps({"format": FORMAT} | vars(saved), default=written)
    return safetensors.numpy.save(arrays | {"whyplan": np.frombuffer(text.encode(), np.uint8)})


def read_saved(content: bytes) -> Saved:
    """A model that has been read has also predicted, so a damaged one is refused here."""
    try:
        arrays = safetensors.numpy.load(content)

        def read(held: dict[str, Any]) -> Any:
            if "\0array" in held:
                return arrays[held["\0array"]]
            return _KINDS[held.pop("\0kind")](**held) if "\0kind" in held else held

        text = arrays["whyplan"].tobytes()
        if json.loads(text)["format"] > FORMAT:
            raise InputError("This model comes from a newer whyplan. Upgrade to open it.")
        held = json.loads(text, object_hook=read)
        saved = Saved(*(held[each.name] for each in fields(Saved)))
        _try(saved.model)
    except InputError:
        raise
    except Exception:  # safetensors, JSON and NumPy each have errors of their own
        raise InputError(
            "It is not a trajectory model, or is damaged. Give a file that `whyplan trajectory "
            "export` wrote, or learn from the flights again."
        ) from None
    return saved


def _try(model: Model) -> None:
    history, routes = model.history, model.routes
    for paths, count in ((history.paths, len(history)), (routes.middles, len(routes))):
        if (
            paths.shape != (count, POINTS, 4) or not np.isfinite(paths).all()
        ):  # kernels check nothing
            raise ValueError
    view = model.view(history.track(len(history) - 1).until(0.5))
    if not np.isfinite(model.arrivals.seconds(view, 0.9)).all():
        raise ValueError
