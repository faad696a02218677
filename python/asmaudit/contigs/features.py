"""The breakpoint model's inputs: a candidate window's measures, freed of depth, library and strand."""

import re

import numpy as np

from asmaudit.evidence.seen import WINDOW
from asmaudit.evidence.store import MOST_DEPTH, Evidence, Windows, longest_units

Features = dict[str, np.ndarray]

FARTHEST_END = 1500
# Small counts mean something in themselves. Capping them keeps very deep data within what was trained on.
COUNT_CAP = 10
VIEWS = ("read", "pair", "gross")
SIDES = ("left", "right")
_NEEDS_PAIRS = ("fragments", "pair", "gross", "insert", "stray", "mate")
_CONTEXT = ("gross_unbridged_{}.max.near", "read_unbridged_{}.max.near", "stray_{}.mean.at", "clip_{}.max.near")
_CONTEXT_REACHES = {"next": (200, 700), "distant": (701, 2500)}
_OF_BASES = ("variant", "outvoted", "gap", "gc", "tandem", "recurring", "jump_size")


def mirror(name: str) -> str:
    return re.sub("left|right", lambda side: "right" if side[0] == "left" else "left", name)


def as_matrix(features: Features, names: list[str]) -> np.ndarray:
    return np.array([features[name] for name in names], np.float32).T


def _context(windows: Windows) -> Features:
    """The strongest signs in the windows to either side. A repeat longer than the inserts shows only at its ends."""
    places = (windows.contigs << 40) + (windows.positions // WINDOW << 30) + windows.positions % WINDOW
    names = [name.format(side) for name in _CONTEXT for side in SIDES]
    signs = np.array([windows.measures[name] for name in names]).T / (windows.measures["depth.mean.wide"][:, None] + 1)
    context: Features = {}
    for reach, (near, far) in _CONTEXT_REACHES.items():
        for side, (low, high) in zip(SIDES, [(-far, -near), (near, far)], strict=True):
            firsts, lasts = np.searchsorted(places, places + low), np.searchsorted(places, places + high, "right")
            # Even rows are the maxima from each first to its last.
            padded = np.vstack([signs, signs[:1]])
            most = (
                np.maximum.reduceat(padded, np.column_stack([firsts, lasts]).ravel())[::2] * (lasts > firsts)[:, None]
            )
            context |= {f"{name}.{reach}_{side}": column for name, column in zip(names, most.T, strict=True)}
            context[f"candidates.{reach}_{side}"] = lasts - firsts
    return context


def _oriented(measures: Features, has_pairs: bool) -> Features:
    """A contig may be written either way round, so each window is turned to put its worse side on the right."""
    tracks = ["read_unbridged_{}.max.near", "clip_{}.max.near"]
    tracks += ["gross_unbridged_{}.max.near", "stray_{}.mean.at"] if has_pairs else []
    left, right = (sum(measures[track.format(side)] for track in tracks) for side in SIDES)
    is_turned = np.where(left == right, measures["to_left_end"] < measures["to_right_end"], left > right)
    return {
        name: np.where(is_turned, measures[twin], values) if (twin := mirror(name)) != name else values
        for name, values in measures.items()
    }


def _bridge_features(measures: Features, view: str, unit: int) -> Features:
    features = {}
    usual = measures[f"{view}_span.mean.wide"]
    for region in ("at", "near", "around"):
        for track in (f"{view}_span", f"{view}_wide"):
            least = measures[f"{track}.min.{region}"]
            features[f"{track}.count.{region}"] = np.minimum(least, COUNT_CAP)
            features[f"{track}.dip.{region}"] = (least + 0.5) / (measures[f"{track}.mean.wide"] + 0.5)
        for side in SIDES:
            # How many stretches ought to have reached further than any did.
            shortfall = usual * (1 - measures[f"{view}_reach_{side}.min.{region}"] / unit)
            features[f"{view}_reach_{side}.shortfall.{region}"] = np.minimum(shortfall, 2 * COUNT_CAP)
            rivals = measures[f"{view}_unbridged_{side}.max.{region}"]
            features[f"{view}_unbridged_{side}.count.{region}"] = np.minimum(rivals, COUNT_CAP)
        features[f"{view}_excess.count.{region}"] = np.minimum(measures[f"{view}_excess.max.{region}"], 50 * COUNT_CAP)
        both = np.minimum(*(measures[f"{view}_unbridged_{side}.max.{region}"] for side in SIDES))
        features[f"{view}_unbridged.both.{region}"] = both / (usual + 1)
    return features


def _contrasts(measures: Features, insert_spread: int) -> Features:
    features = {}
    for side in SIDES:
        clips, strays = measures[f"clip_{side}.max.near"], measures[f"stray_{side}.mean.at"]
        features[f"clip_{side}.against_span"] = clips / (clips + measures["read_span.min.near"] + 1)
        features[f"stray_{side}.against_fragments"] = strays / (strays + measures["fragments.mean.at"] + 1)
    for reach in ("", "far_"):
        left, right = (measures[f"depth.mean.{reach}{side}"] + 1 for side in SIDES)
        features[f"depth.{reach}step"] = np.abs(np.log(left / right))
    features["depth.peak"] = measures["depth.mean.at"] / (np.fmin(left, right))
    features["gc.step"] = np.abs(measures["gc.mean.far_left"] - measures["gc.mean.far_right"])
    features["insert_shift.size"] = measures["insert_shift.mean.at"] / (measures["fragments.mean.at"] + 2)
    # Estimates of how many bases a collapsed tandem repeat has lost, which decides whether it is a misassembly.
    features["insert_shift.bases"] = features["insert_shift.size"] * insert_spread
    features["insert_shift.least_bases"] = (
        insert_spread * measures["insert_shift.min.around"] / (measures["fragments.mean.wide"] + 2)
    )
    for region in ("near", "around"):
        features[f"depth.excess.{region}"] = 2 * measures[f"depth.mean.{region}"] / (left + right)
    features["jump.long_share"] = (measures["jump_long.mean.around"] + 0.005) / (
        measures["jump_short.mean.around"] + measures["jump_long.mean.around"] + 0.01
    )
    return features


def window_features(windows: Windows, evidence: Evidence) -> Features:
    """Columns with a value for each window of a batch from `Evidence.windows`."""
    contigs = evidence.contigs.iloc[windows.contigs]
    to_ends = {"to_left_end": windows.positions, "to_right_end": contigs["length"].to_numpy() - 1 - windows.positions}
    read_length, insert = longest_units(evidence.summary.libraries)
    context = _context(windows)
    measures = _oriented(windows.measures | to_ends | context, bool(insert))
    del measures["long_spanning"]
    insert_spread = max((library.insert_spread for library in evidence.summary.libraries), default=0)
    units = dict.fromkeys(VIEWS, max(insert, read_length)) | {"read": read_length}
    depth = measures["depth.mean.wide"]
    features = {}
    for name, values in measures.items():
        if name in to_ends:
            features[name] = np.minimum(values, FARTHEST_END)
        elif "_reach_" in name:
            features[name] = values / units[name.partition("_")[0]]
        else:
            features[name] = values if name in context or name.startswith(_OF_BASES) else values / (depth + 1)
    for view in VIEWS:
        features |= _bridge_features(measures, view, units[view])
    contig_depths = (evidence.depths - evidence.long_depths).to_numpy()[windows.contigs]
    features |= _contrasts(measures, insert_spread)
    features |= {
        "depth.mean.wide": np.minimum(depth, MOST_DEPTH),
        "depth.against_contig": (depth + 1) / (np.minimum(contig_depths, MOST_DEPTH) + 1),
        "contig_variants": (contigs["variant_bases"] / (contigs["assessed_bases"] + 1000)).to_numpy(),
        "to_end": np.minimum(features["to_left_end"], features["to_right_end"]),
        "read_length": np.full(len(depth), read_length),
        "insert_median": np.full(len(depth), insert),
    }
    return {name: values for name, values in features.items() if insert or not name.startswith(_NEEDS_PAIRS)}
