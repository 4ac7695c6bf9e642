"""A solved case, and the file that keeps it. This loads no solver."""

import gzip
import json
import struct
from dataclasses import astuple, dataclass, field

import numpy as np
import safetensors.numpy

from core.arrays import Floats
from core.errors import InputError
from core.reoptimise.features import Evidence
from core.text import unpacked

FORMAT = 1
SUFFIX = ".case.gz"


@dataclass(frozen=True)
class Case:
    """`source` is the problem's file, of the kind that `suffix` says. `cost` is minimised.

    A case that was solved beside a reference has the `evidence` that the learners saw.
    """

    title: str
    signature: str
    decisions: int
    suffix: str
    cost: float
    bound: float | None
    solved_at: float
    source: bytes
    parameters: Floats
    plan: Floats
    evidence: Evidence | None = None
    episodes: list[Floats] = field(default_factory=list)

    @property
    def solution(self) -> Floats:
        return self.plan[: self.decisions].round()

    @property
    def left(self) -> Floats:
        """The labels, by decision: 1 where the solution left the reference."""
        return np.asarray(
            1.0 * (self.solution != (self.evidence.reference if self.evidence else self.solution))
        )


_FACTS = "title", "signature", "decisions", "suffix", "cost", "bound", "solved_at"


def write_case(case: Case) -> bytes:
    arrays = {
        "source": np.frombuffer(case.source, np.uint8),
        "parameters": case.parameters,
        "plan": case.plan,
        "labels": case.left.astype(np.uint8),
        **{f"episode {k}": rows.astype(np.float32) for k, rows in enumerate(case.episodes)},
    }
    if case.evidence:
        arrays["evidence"] = np.array(astuple(case.evidence), np.float32)
    facts = {"format": FORMAT} | {name: getattr(case, name) for name in _FACTS}
    return gzip.compress(safetensors.numpy.save(arrays, {"whyplan": json.dumps(facts)}), 6, mtime=0)


def read_case(content: bytes) -> Case:
    try:
        content = unpacked(SUFFIX, content)[1]
        arrays = safetensors.numpy.load(content)
        header = json.loads(content[8 : 8 + struct.unpack_from("<Q", content)[0]])
        facts = json.loads(header["__metadata__"]["whyplan"])
        if facts.pop("format") <= FORMAT:
            seen = arrays.get("evidence")
            return Case(
                **facts,
                source=arrays["source"].tobytes(),
                parameters=arrays["parameters"],
                plan=arrays["plan"],
                evidence=None if seen is None else Evidence(*seen.astype(float)),
                episodes=[arrays[name] for name in sorted(arrays) if name.startswith("episode")],
            )
    except (
        InputError,
        safetensors.SafetensorError,
        KeyError,
        TypeError,
        ValueError,
        RecursionError,
    ):
        raise InputError("This solved case is damaged. Delete it, and solve it again.") from None
    raise InputError("It comes from a newer whyplan. Upgrade to open it.")
