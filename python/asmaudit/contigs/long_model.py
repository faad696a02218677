"""Breakpoints from long reads: boosted trees score the places where they break off, and a circle's claim is checked."""

import lightgbm
import numpy as np
import pandas as pd

from asmaudit.contigs.features import COUNT_CAP, Features, as_matrix, mirror
from asmaudit.contigs.peaks import NO_PEAKS, local_peaks
from asmaudit.evidence.store import LONG, Evidence, Windows
from asmaudit.tables import FALSE_CIRCLE

# Reasoned and not fitted: of the reads that reach a true circle's end most come back at the other, and at a false one
# hardly any do. One claim in ten is taken to be false beforehand.
CIRCLING_IF_TRUE, CIRCLING_IF_FALSE, FALSE_BEFOREHAND = 0.6, 0.02, 0.1
_NOT_COUNTS = (".bases", ".rate", ".sites")


def long_features(windows: Windows, evidence: Evidence, is_mirrored: bool) -> Features:
    """Counts of reads come twice: as they are while they are few, and as shares of the depth."""
    measures = {name: windows.measures[mirror(name) if is_mirrored else name] for name in windows.measures}
    local = (measures["left_depth.around"] + measures["right_depth.around"]) / 2 + 1
    features = {}
    for name, values in measures.items():
        if name.endswith(_NOT_COUNTS):
            features[name] = values
        else:
            features |= {f"{name}.few": np.minimum(values, COUNT_CAP), f"{name}.share": values / local}
    clips = [measures[f"{side}_clips.around"] for side in ("left", "right")]
    faults = {"most": np.maximum(*clips), "least": np.minimum(*clips), "jumps": measures["long_jumps"]}
    faults["all"] = faults["most"] + faults["jumps"]
    for spanning in ("spanning.100", "spanning.500", "spanning.2000"):
        features |= {f"{name}.against.{spanning}": own / (own + measures[spanning] + 1) for name, own in faults.items()}
    features["depth.against_contig"] = local / (evidence.long_depths.to_numpy()[windows.contigs] + 1)
    return features


def _kinds(measures: Features) -> np.ndarray:
    turned = measures["left_onward_turned"] + measures["right_onward_turned"]
    clips, jumps = measures["left_clips.around"] + measures["right_clips.around"], measures["long_jumps"]
    is_relocation = (2 * jumps > clips) & (measures["jump_mean.bases"] < 1000)
    return np.select([is_relocation, 2 * turned > clips + jumps], ["relocation", "inversion"], "misjoin")


def long_peaks(trees: lightgbm.Booster, evidence: Evidence) -> pd.DataFrame:
    """A contig may be written either way round, so each window is scored both ways."""
    tables = [NO_PEAKS]
    for windows in evidence.windows(LONG):
        views = (long_features(windows, evidence, is_mirrored) for is_mirrored in (False, True))
        margins = [
            trees.predict(as_matrix(view, trees.feature_name()), raw_score=True, num_threads=1) for view in views
        ]
        margin = np.mean(np.array(margins), axis=0)
        places = {"contig": windows.contigs, "position": windows.positions, "kind": _kinds(windows.measures)}
        tables.append(pd.DataFrame(places | {"margin": margin, "probability": 1 / (1 + np.exp(-margin))}))
    return local_peaks(pd.concat(tables, ignore_index=True))


def false_circles(evidence: Evidence) -> pd.DataFrame:
    """A peak at the start of each contig that its header calls a circle."""
    contigs = evidence.contigs
    circling = contigs["long_circling_reads"]
    # Reads that merely stop, as at a linear chromosome's ends, also speak against a circle.
    others = np.maximum(contigs["long_linking_reads"] + contigs["long_leaving_reads"], evidence.long_depths - circling)
    margin = np.log(FALSE_BEFOREHAND / (1 - FALSE_BEFOREHAND)) + circling * np.log(CIRCLING_IF_FALSE / CIRCLING_IF_TRUE)
    margin = (margin + others * np.log((1 - CIRCLING_IF_FALSE) / (1 - CIRCLING_IF_TRUE))).clip(-20, 4)
    peaks = pd.DataFrame({"contig": contigs.index, "position": 0, "kind": FALSE_CIRCLE, "margin": margin})
    return peaks.assign(probability=1 / (1 + np.exp(-margin)))[contigs["is_called_circle"] > 0]
