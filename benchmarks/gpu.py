"""A GPU beside two cores: first whether they agree, then how fast each is.

    python -m benchmarks.gpu prepare inputs.pickle [DATA]   # where whyplan is installed
    python -m benchmarks.gpu run inputs.pickle              # on the GPU's host

`run` needs only numpy, scipy, numba, numba-cuda, torch and torch-geometric. It loads a pickle, so
give it only a file that you prepared.
"""

import os
import pickle
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import MagicMock

from benchmarks.table import show

_NEVER_CALLED = "airportsdata", "platformdirs", "safetensors", "shapely"


def _do_without() -> None:
    """Stand in for what whyplan's modules import and these benchmarks do not use."""
    for name in _NEVER_CALLED:
        if find_spec(name) is None:
            absent = MagicMock(user_cache_path=lambda app: Path(tempfile.gettempdir(), app))
            sys.modules[name] = sys.modules[f"{name}.torch"] = absent


def main(command: str, file: str, data: str = "../shared/data") -> None:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    _do_without()
    from benchmarks import gpu_races

    if command == "prepare":
        Path(file).write_bytes(pickle.dumps(gpu_races.prepared(Path(data))))
    elif absent := gpu_races.absence():
        sys.exit(absent)
    else:
        inputs = pickle.loads(Path(file).read_bytes())
        show("gpu-answers", gpu_races.answers(inputs))
        show("gpu-speed", gpu_races.speeds(inputs))


if __name__ == "__main__":
    if not 3 <= len(sys.argv) <= 4 or sys.argv[1] not in ("prepare", "run"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
