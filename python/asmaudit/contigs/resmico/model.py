"""ResMiCo's weights: the published Keras file, or a folder that `asmaudit train` wrote."""

import json
from dataclasses import dataclass
from pathlib import Path

import h5py
import torch
from safetensors.torch import load_file, save_file
from torch import nn

from asmaudit.contigs.choice import keras_file
from asmaudit.contigs.resmico.features import PUBLISHED_FEATURES, channels_of
from asmaudit.contigs.resmico.network import Network
from asmaudit.errors import AuditError
from asmaudit.models import open_model

WEIGHTS, SETTINGS = "network.safetensors", "settings.json"
PUBLISHED_INSERTS = (178, 372)
_KERAS_NAMES = {"bias": "beta", "weight": "gamma", "running_mean": "moving_mean", "running_var": "moving_variance"}


@dataclass(frozen=True)
class ResmicoModel:
    """`inserts` is the range of libraries' median insert sizes that it may judge."""

    network: Network
    features: tuple[str, ...]
    inserts: tuple[int, int]

    def save(self, folder: Path) -> None:
        weights = {name: tensor.cpu().contiguous() for name, tensor in self.network.state_dict().items()}
        save_file(weights, folder / WEIGHTS)
        (folder / SETTINGS).write_text(json.dumps({"features": self.features, "inserts": self.inserts}, indent=1))


def _numbered(stem: str, number: int) -> str:
    return f"{stem}_{number}" if number else stem


def _copy_keras_weights(layers: h5py.Group, network: Network) -> None:
    """Keras numbers each kind of layer in the order of making, which is also the order of our modules."""

    def array(layer: str, name: str) -> torch.Tensor:
        return torch.from_numpy(layers[f"{layer}/{layer}/{name}:0"][:])

    def of_kind(kind: type[nn.Module]) -> enumerate[nn.Module]:
        return enumerate(module for module in network.modules() if isinstance(module, kind))

    for number, module in of_kind(nn.BatchNorm2d):
        layer = _numbered("batch_normalization", number)
        module.load_state_dict({ours: array(layer, theirs) for ours, theirs in _KERAS_NAMES.items()})
    for number, module in of_kind(nn.Conv2d):
        layer = _numbered("conv1d", number - 1) if number else "1st_conv"
        kernel = array(layer, "kernel").permute(2, 1, 0)[:, :, None]
        module.load_state_dict({"weight": kernel, "bias": array(layer, "bias")})
    for number, module in of_kind(nn.Linear):
        layer = _numbered("dense", number)
        module.load_state_dict({"weight": array(layer, "kernel").T, "bias": array(layer, "bias")})


def load_resmico(choice: str | Path) -> ResmicoModel:
    if path := keras_file(choice):
        network = Network(len(PUBLISHED_FEATURES))
        try:
            with h5py.File(path, locking=False) as file:
                _copy_keras_weights(file["model_weights"], network)
        except (OSError, KeyError, RuntimeError) as error:
            raise AuditError(f"{choice}: is not a Keras file of ResMiCo's network, such as resmico.h5") from error
        return ResmicoModel(network.eval(), PUBLISHED_FEATURES, PUBLISHED_INSERTS)
    folder = open_model("contigs", choice).folder
    settings = json.loads((folder / SETTINGS).read_text())
    network = Network(len(channels_of(settings["features"])))
    network.load_state_dict(load_file(folder / WEIGHTS))
    return ResmicoModel(network.eval(), tuple(settings["features"]), tuple(settings["inserts"]))
