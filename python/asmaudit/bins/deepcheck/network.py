"""The network. Its input is raw counts: each amino acid, their total, the genes, and then each KO."""

import math
from itertools import pairwise, starmap

import torch
from torch import Tensor, nn

STAGES, BLOCKS_PER_STAGE = 4, 2
HEAD_WIDTH = 100


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs))


class _Stem(nn.Conv2d):
    """7 x 7 with stride 2, computed as 4 x 4 on four channels. On one channel it would take most of training's time."""

    def __init__(self, width: int) -> None:
        super().__init__(1, width, 7, bias=False)

    def forward(self, square: Tensor) -> Tensor:
        folded, kernel = (
            nn.functional.pixel_unshuffle(nn.functional.pad(grid, margins), 2)
            for grid, margins in ((square, (4, 2, 4, 2)), (self.weight, (1, 0, 1, 0)))
        )
        return nn.functional.conv2d(folded.contiguous(memory_format=torch.channels_last), kernel)


class _Residual(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.path = nn.Sequential(
            _convolution(inputs, outputs, 3, stride), nn.ReLU(), _convolution(outputs, outputs, 3)
        )
        self.shortcut = _convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        return torch.relu(self.path(maps) + self.shortcut(maps))


class _SelfAttention(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.query, self.key = nn.Linear(channels, channels // 8), nn.Linear(channels, channels // 8)
        self.value, self.output = nn.Linear(channels, channels), nn.Linear(channels, channels)

    def forward(self, places: Tensor) -> Tensor:
        scores = self.query(places) @ self.key(places).mT / math.sqrt(self.key.out_features)
        mixed: Tensor = self.output(scores.softmax(-1) @ self.value(places))
        return places + mixed


class Network(nn.Module):
    """`ceilings` has each column's largest training count, by which it is scaled. The published `width` is 64."""

    ceilings: Tensor

    def __init__(self, ceilings: Tensor, width: int) -> None:
        super().__init__()
        self.register_buffer("ceilings", ceilings)
        # Convolutions cannot tell one KO from another: without these a transposase would count like a marker.
        self.gains = nn.Parameter(torch.ones(len(ceilings)))
        self.width, self.side = width, 2 * math.ceil(math.sqrt(len(ceilings)) / 2)
        widths = [width, *(width << stage for stage in range(STAGES) for _ in range(BLOCKS_PER_STAGE))]
        self.trunk = nn.Sequential(
            _Stem(width), nn.BatchNorm2d(width), nn.ReLU(), nn.MaxPool2d(3, 2, 1), *starmap(_Residual, pairwise(widths))
        )
        self.attention = _SelfAttention(widths[-1])
        self.heads = nn.ModuleList(
            nn.Sequential(nn.Linear(widths[-1], HEAD_WIDTH), nn.ReLU(), nn.Linear(HEAD_WIDTH, 1)) for _ in range(2)
        )

    def forward(self, counts: Tensor) -> Tensor:
        """Completeness and contamination, in percent and not yet clipped."""
        # A KO that training never saw says nothing that the network has learnt to read.
        scaled = counts.minimum(2 * self.ceilings) / self.ceilings.clamp(min=1) * self.gains
        square = nn.functional.pad(scaled, (0, self.side**2 - scaled.shape[1])).view(-1, 1, self.side, self.side)
        pooled = self.attention(self.trunk(square).flatten(2).mT).mean(1)
        with torch.autocast(counts.device.type, enabled=False):
            return 100 * torch.cat([head(pooled.to(self.gains.dtype)) for head in self.heads], dim=1)
