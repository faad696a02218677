"""ResMiCo's residual network.

No convolution is padded, so output j of the trunk depends on inputs STRIDE * j to STRIDE * j + RECEPTIVE_FIELD alone.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

GROUPS = ((16, 2), (32, 5), (64, 5), (128, 2))
KERNEL = 5
STRIDE = 8
RECEPTIVE_FIELD = 366
EMBEDDING = GROUPS[-1][0]


def output_length(bases: int) -> int:
    return (bases - RECEPTIVE_FIELD) // STRIDE + 1


# Sequences are images one row high, for only then does PyTorch keep a position's channels together, which is faster.
def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, (1, kernel), (1, stride))


def _normalisation(channels: int) -> nn.BatchNorm2d:
    # Keras's defaults.
    return nn.BatchNorm2d(channels, eps=1e-3, momentum=0.01)


class Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.main = nn.Sequential(
            _convolution(inputs, outputs, KERNEL, stride),
            nn.ReLU(),
            _normalisation(outputs),
            _convolution(outputs, outputs, KERNEL),
        )
        self.skip = _convolution(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()
        self.finish = nn.Sequential(nn.ReLU(), _normalisation(outputs))

    def forward(self, inputs: Tensor) -> Tensor:
        main = self.main(inputs)
        return torch.as_tensor(self.finish(main + self.skip(inputs)[..., : main.shape[-1]]))


class Network(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        widths = [width for width, blocks in GROUPS for _ in range(blocks)]
        self.trunk = nn.Sequential(
            _normalisation(channels),
            _convolution(channels, widths[0], 10),
            nn.ReLU(),
            _normalisation(widths[0]),
            *(Block(*pair) for pair in pairwise([widths[0], *widths])),
        )
        self.head = nn.Sequential(nn.Linear(EMBEDDING, 50), nn.ReLU(), nn.Linear(50, 1))

    def positions(self, features: Tensor) -> Tensor:
        """From (batch, bases, channels) to (batch, outputs, EMBEDDING)."""
        return torch.as_tensor(self.trunk(features.contiguous()[:, None].permute(0, 3, 1, 2))[:, :, 0].transpose(1, 2))

    def forward(self, features: Tensor, lengths: Tensor | None = None) -> Tensor:
        """Logits. With `lengths`, outputs that saw the padding after a sequence are left out of its mean."""
        outputs = self.positions(features)
        if lengths is None:
            return torch.as_tensor(self.head(outputs.mean(1))[:, 0])
        is_whole = STRIDE * torch.arange(outputs.shape[1], device=outputs.device) + RECEPTIVE_FIELD <= lengths[:, None]
        return torch.as_tensor(self.head((outputs * is_whole[..., None]).sum(1) / is_whole.sum(1, keepdim=True))[:, 0])
