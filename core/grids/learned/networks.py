"""The heuristic networks. Each maps a scene of any size to a value for every cell of the player.

All three share convolutions and spreading layers. Between those, the CNN has nothing more, the
second has attention, and the third a recurrent MAC cell (Hudson and Manning 2018).
Tensors are grid, row, column, channel.
"""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from core.grids.learned.planes import GOAL, PLANES, THING
from core.grids.learned.spreading import spread

HEADS, REASONING_STEPS, MOST_TOKENS_A_SIDE = 4, 4, 12
_SPREAD_CHANNELS = 8


def one_hot(codes: Tensor) -> Tensor:
    return (
        codes[..., None] >> torch.arange(PLANES, device=codes.device, dtype=codes.dtype) & 1
    ).float()


class Convolution(nn.Conv2d):
    def __init__(self, given: int, made: int) -> None:
        super().__init__(given, made, 3, padding=1)
        self.to(memory_format=torch.channels_last)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def _quiet[Layer: nn.Linear | nn.Conv2d](layer: Layer) -> Layer:
    """Begin as nearly nothing, so that a deep network begins as a shallow one."""
    with torch.no_grad():
        for parameter in layer.parameters():
            parameter.mul_(0.1)
    return layer


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.first, self.second = Convolution(width, width), _quiet(Convolution(width, width))

    def forward(self, cells: Tensor) -> Tensor:
        return cells + self.second(self.first(cells).relu())  # type: ignore[no-any-return]


def _bounded(cells: Tensor) -> Tensor:
    """Features that grow without bound would blow up what is computed from their exponential."""
    return cells * (1 + cells.square().mean(-1, keepdim=True)).rsqrt()


def _positive(logs: Tensor) -> Tensor:
    return logs.clamp(-7, 12).exp()


class _Spreading(nn.Module):
    def __init__(self, width: int, channels: int, ways: int) -> None:
        super().__init__()
        self.channels, self.logs = channels, _quiet(nn.Linear(width, (1 + ways) * channels))

    def forward(self, cells: Tensor, ways: int) -> Tensor:
        logs = self.logs(_bounded(cells)).unflatten(-1, (-1, self.channels))
        own, costs = _positive(4 * logs[..., 0, :] + 1.5), _positive(2 * logs[..., 1 : 1 + ways, :])
        return spread(own, costs)


class _Attention(nn.Module):
    """Patches attend to patches, nearer ones more by a slope that each head learns."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.views = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.out = _quiet(nn.Linear(width, width))
        self.slopes = nn.Parameter(torch.linspace(0, 0.6, HEADS))

    def forward(
        self, cells: Tensor, codes: Tensor, at: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        _, height, width, _ = cells.shape
        patch = math.ceil(max(height, width) / MOST_TOKENS_A_SIDE)
        pooled = cells.permute(0, 3, 1, 2)
        pooled = functional.max_pool2d(pooled, patch, ceil_mode=True) if patch > 1 else pooled
        places = torch.cartesian_prod(
            *(torch.arange(n, device=cells.device) for n in pooled.shape[2:])
        )
        apart = (places[:, None] - places).abs().sum(-1)
        views = self.views(self.norm(pooled.flatten(2).mT)).unflatten(-1, (3, HEADS, -1))
        queries, keys, values = views.permute(2, 0, 3, 1, 4)
        scores = queries / math.sqrt(keys.shape[-1]) @ keys.mT - self.slopes[:, None, None] * apart
        weights = scores.softmax(-1)
        told = self.out((weights @ values).transpose(1, 2).flatten(2))
        rows, columns = (torch.arange(n, device=cells.device) // patch for n in (height, width))
        token = rows[:, None] * pooled.shape[3] + columns
        masks = None if at is None else weights[:, None, :, token[at[0], at[1]]][..., token]
        return cells + (told[:, token] if patch > 1 else told.view_as(cells)), masks


class _Mac(nn.Module):
    """At each step, control picks what to ask about, read finds it on the grid, and write keeps it.

    The question's words are the mean cell, the mean goal and the mean box.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.knowledge = nn.LayerNorm(width), nn.Linear(width, 2 * width)
        self.prompts = nn.Parameter(torch.randn(REASONING_STEPS, width))
        self.control, self.recall = nn.Linear(2 * width, width), nn.Linear(width, width)
        self.write, self.tell = nn.GRUCell(width, width), _quiet(nn.Linear(width, 2 * width))
        self.mark = _quiet(nn.Linear(REASONING_STEPS, width))

    def forward(
        self, cells: Tensor, codes: Tensor, at: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        known, flat = self.norm(cells.flatten(1, 2)), codes.flatten(1)
        kinds = torch.stack([flat >= 0, flat & GOAL > 0, flat & THING > 0], 1).float()
        words = kinds @ known / kinds.sum(-1, keepdim=True).clamp(min=1)
        keys, facts = self.knowledge(known).chunk(2, -1)
        control = memory = words[:, 0]
        reads = []
        for prompt in self.prompts:
            query = self.control(torch.cat([control, prompt.expand_as(control)], -1))
            asked = (words @ query[..., None] / math.sqrt(query.shape[-1])).softmax(1)
            control = query + (asked * words).sum(1)
            probe = control * (1 + self.recall(memory))
            reads.append((keys @ probe[..., None] / math.sqrt(probe.shape[-1])).softmax(1))
            memory = self.write((reads[-1] * facts).sum(1), memory)
        scale, shift = self.tell(memory)[:, None, None].chunk(2, -1)
        read = torch.cat(reads, -1).unflatten(1, cells.shape[1:3])
        marks = self.mark(read / read.amax((1, 2), keepdim=True))
        return cells * (1 + scale) + shift + marks, read.permute(0, 3, 1, 2)[:, :, None]


_MIXERS: dict[str, tuple[type[nn.Module] | None, ...]] = {
    "cnn": (None, None),
    "attention": (_Attention, _Attention),
    "mac": (None, _Mac),
}


class Heuristic(nn.Module):
    """The value is a spreading layer's, plus a share for each goal and box that all cells get."""

    def __init__(self, architecture: str, width: int, ways: int) -> None:
        super().__init__()
        self.stem = Convolution(PLANES, width)
        self.blocks = nn.ModuleList(_Block(width) for _ in range(3))
        self.spreads = nn.ModuleList(_Spreading(width, _SPREAD_CHANNELS, ways) for _ in range(2))
        self.backs = nn.ModuleList(_quiet(nn.Linear(_SPREAD_CHANNELS, width)) for _ in range(2))
        kinds = enumerate(_MIXERS[architecture])
        self.mixers = nn.ModuleDict({str(k): kind(width) for k, kind in kinds if kind})
        self.walk, self.share = _Spreading(width, 1, ways), _quiet(nn.Linear(width, 1))

    def forward(self, codes: Tensor, ways: int = 4) -> Tensor:
        return self.attending(codes, ways, None)[0]

    def attending(self, codes: Tensor, ways: int, at: Tensor | None) -> tuple[Tensor, list[Tensor]]:
        """Also return the masks for a player `at` a cell, as grid, step, head, row, column."""
        cells, masks = self.stem(one_hot(codes)), []
        for k, (layer, back) in enumerate(zip(self.spreads, self.backs, strict=True)):
            cells = self.blocks[k](cells)
            cells = cells + back(layer(cells, ways).log1p().clamp(max=6) - 2)
            if str(k) in self.mixers:
                cells, mask = self.mixers[str(k)](cells, codes, at)
                masks += [] if mask is None else [mask]
        cells = self.blocks[-1](cells)
        shares = _positive(2 * self.share(_bounded(cells))[..., 0] - 1) * (
            codes & (GOAL | THING) > 0
        )
        return self.walk(cells, ways)[..., 0] + shares.sum((1, 2), keepdim=True), masks


class Expansion(nn.Module):
    """Predicts the planes of goals, things and player after each move. No player means no move.

    The input is added to the output, so the convolutions need to learn only what changes.
    """

    REACH = 2  # cells, on every side, that one output depends on

    def __init__(self, width: int, ways: int) -> None:
        super().__init__()
        self.first, self.second = Convolution(PLANES, width), Convolution(width, width)
        self.out = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 3 * ways))

    def forward(self, codes: Tensor) -> Tensor:
        """Return logits as grid, row, column, way, plane."""
        planes = one_hot(codes)
        cells = self.first(planes).relu()
        change = self.out(cells + self.second(cells).relu()).unflatten(-1, (-1, 3))
        return 4 * (change + 2 * planes[..., None, 2:] - 1)  # type: ignore[no-any-return]
