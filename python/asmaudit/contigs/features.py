"""The breakpoint model's inputs: a candidate window's measures, freed of depth and of strand."""

import numpy as np
import pandas as pd

from asmaudit.evidence.store import Evidence

FARTHEST_END = 1000
# Small counts mean something in themselves. Capping them keeps very deep data within what was trained on.
COUNT_CAP = 10
DEPTH_CAP = 60
_SPANS = ("span", "clean_span", "wide_span", "fragments", "clean_fragments")
_NEEDS_PAIRS = ("fragments", "clean_fragments", "insert", "stray", "mate")
_NOT_READ_COUNTS = ("variant", "wrong_base", "gap")
_MIRRORS = (("left", "right"), ("forward", "reverse"))


def _fold_mirrors(features: dict[str, np.ndarray]) -> None:
    """A contig may be written either way round, so a left and a right measure become the lesser and the greater."""
    for one, other in _MIRRORS:
        for name in [name for name in features if one in name]:
            pair = features.pop(name), features.pop(name.replace(one, other))
            features[name.replace(one, "lesser")] = np.minimum(*pair)
            features[name.replace(one, "greater")] = np.fmax(*pair)


def window_features(windows: pd.DataFrame, evidence: Evidence) -> pd.DataFrame:
    """One row for each row of a batch from `Evidence.windows`."""
    measures = {name: windows[name].to_numpy() for name in evidence.summary.measures}
    depth = measures.pop("depth.mean.wide")
    features = {
        name: values if name.startswith(_NOT_READ_COUNTS) else values / (depth + 1) for name, values in measures.items()
    }
    for track in _SPANS:
        for region in ("at", "near", "around"):
            least = measures[f"{track}.min.{region}"]
            features[f"{track}.count.{region}"] = np.minimum(least, COUNT_CAP)
            features[f"{track}.dip.{region}"] = (least + 0.5) / (measures[f"{track}.mean.wide"] + 0.5)
    for side in ("left", "right"):
        clips = measures[f"clip_{side}.max.near"]
        features[f"clip_{side}.against_span"] = clips / (clips + measures["span.min.near"] + 1)
    for strand in ("forward", "reverse"):
        strays = measures[f"stray_{strand}.mean.at"]
        features[f"stray_{strand}.against_fragments"] = strays / (strays + measures["fragments.min.at"] + 1)
    for reach in ("", "far_"):
        ratio = (measures[f"depth.mean.{reach}left"] + 1) / (measures[f"depth.mean.{reach}right"] + 1)
        features[f"depth.{reach}step"] = np.abs(np.log(ratio))
    features["insert_shift.size"] = measures["insert_shift.mean.at"] / (measures["fragments.mean.near"] + 2)
    _fold_mirrors(features)

    position = windows["position"].to_numpy()
    length = evidence.contigs["length"].to_numpy()[windows["contig"]]
    library = evidence.summary.main_library
    table = pd.DataFrame(features).assign(
        depth=np.minimum(depth, DEPTH_CAP),
        to_end=np.minimum(np.minimum(position, length - 1 - position), FARTHEST_END),
        read_length=library.read_length,
        insert_median=library.insert_median,
    )
    table = table.astype(np.float32)
    if not library.insert_median:
        table.loc[:, table.columns.str.startswith(_NEEDS_PAIRS)] = np.nan
    return table
