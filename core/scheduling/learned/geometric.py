"""torch-geometric's TransformerConv. Release 2.8 predates two removals, which are bridged here."""

import sys
import typing

import torch

# As it loads, it hands two classes of its pooling to TorchScript, which torch no longer has.
vars(torch.jit).setdefault("script", lambda code: code)
# It would also load Triton, which nothing here uses and which prints pages of warnings at exit.
_triton = sys.modules.setdefault("triton", None)  # type: ignore[arg-type]

from torch_geometric import inspector  # noqa: E402
from torch_geometric.nn import TransformerConv  # noqa: E402

if _triton is None:
    del sys.modules["triton"]


def _resolved(annotation: object, names: dict[str, object]) -> object:
    holder = type("Holder", (), {"__annotations__": {"it": annotation}})
    return typing.get_type_hints(holder, names)["it"]


inspector.eval_type = _resolved  # its own calls a private function that Python 3.15 has changed

__all__ = ["TransformerConv"]
