"""Pictures of the evidence at a breakpoint, as SVG that goes into the page."""

from html import escape

import numpy as np
import pandas as pd

LANES = {
    "depth": ("Depth", "#888888"),
    "spanning_pairs": ("Spanning pairs", "#009e73"),
    "clips": ("Clipped reads", "#d55e00"),
    "stray_mates": ("Stray mates", "#0072b2"),
}
LABELS, PLOT, LANE, GAP = 125, 325, 34, 8
_HEIGHT = len(LANES) * (LANE + GAP) + 16


def _text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="11" fill="currentColor" text-anchor="{anchor}">{words}</text>'


def draw_breakpoint(caption: str, position: int, trace: pd.DataFrame) -> str:
    """`trace` has `start`, `end` and a column for each lane. Lanes share a scale, so that few reads look few."""
    first, last, most = trace["start"].min(), trace["end"].max(), trace[list(LANES)].to_numpy().max(initial=1)

    def across(positions: pd.Series | int) -> np.ndarray:
        return np.asarray(LABELS + PLOT * (positions - first) / (last - first))

    parts = []
    for number, (lane, (title, colour)) in enumerate(LANES.items()):
        floor = number * (LANE + GAP) + LANE
        steps = trace[trace[lane].diff() != 0]
        corners = zip(across(steps["start"]), floor - LANE * steps[lane] / most, strict=True)
        path = f"M{LABELS} {floor}" + "".join(f"H{x:.1f}V{y:.1f}" for x, y in corners) + f"H{LABELS + PLOT}V{floor}Z"
        parts += [f'<path d="{path}" fill="{colour}" stroke="{colour}" stroke-width="0.6"/>']
        parts += [_text(0, floor - 16, title), _text(0, floor - 3, f"up to {trace[lane].max()}")]
    middle = float(across(position))
    parts += [f'<path d="M{middle:.1f} 0V{_HEIGHT - 16}" stroke="currentColor" stroke-dasharray="2 4" opacity="0.5"/>']
    parts += [_text(LABELS, _HEIGHT - 3, f"{first:,}"), _text(LABELS + PLOT, _HEIGHT - 3, f"{last:,} bp", "end")]
    return (
        f'<figure style="display:inline-block;vertical-align:top;width:{LABELS + PLOT}px;margin:0 24px 20px 0">'
        f'<figcaption style="overflow-wrap:anywhere;margin-bottom:6px">{escape(caption)}</figcaption>'
        f'<svg width="{LABELS + PLOT}" height="{_HEIGHT}" role="img">{"".join(parts)}</svg></figure>'
    )
