"""Where networks run."""

import torch

from asmaudit.errors import AuditError


def choose_device(device: str, threads: int) -> torch.device:
    """Resolve `auto`, `cpu` or `cuda`, and hold PyTorch to `threads`."""
    torch.set_num_threads(threads)
    if device == "cuda" and not torch.cuda.is_available():
        raise AuditError("--device cuda was asked for, but PyTorch finds no GPU")
    # By default a GPU convolves with ten bits of mantissa, and would not give the CPU's figures.
    torch.backends.cudnn.allow_tf32 = False
    return torch.device("cuda" if device != "cpu" and torch.cuda.is_available() else "cpu")
