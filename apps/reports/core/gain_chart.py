"""Gain curves as SVG. Each has a colour, a dash and a marker of its own.

The colours here suit paper. A page overrides them by class, since its policy allows no inline style.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from apps.reports.core.measures import Spread

INK, MUTED, GRID, PAPER = "#1b2330", "#586272", "#deded8", "#fff"
COLOURS = ("#1f5fb4", "#c2410c", "#17804a", "#8b3fb8", "#0e7c8c", "#b4236b", "#8a6500", "#586272")
DASHES = ("", "9 4", "2 3", "10 3 2 3", "5 3")
MARKERS = (
    "m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
    "m-3.5-3.5h7v7h-7z",
    "m0-5 4.5 8h-9z",
    "m0-5 5 5-5 5-5-5z",
    "m0 5 4.5-8h-9z",
    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z",
)
MARKS_A_CURVE = 4
LEFT, TOP, RIGHT, BOTTOM = 58, 28, 22, 46
KEY_ROW, CHARACTER = 22, 6.7


@dataclass(frozen=True)
class Curve:
    label: str
    style: int  # Its place among the study's methods, so that it looks the same before the others have finished.
    points: Sequence[tuple[float, Spread]]  # Reading, and recall.
    baseline: bool = False  # Drawn thinner, with hollow markers.


@dataclass(frozen=True)
class Panel:
    title: str
    curves: Sequence[Curve]
    reach: float  # Where the horizontal axis ends.
    rule: float  # Where a vertical line marks the effort at which the curves are compared.
    rule_label: str = ""


def gain_chart(panels: Sequence[Panel], *, axis: str, description: str, across: int = 1, width: int = 960) -> str:
    """The panels share the first one's key. A whisker on a marker spans the repeats."""
    wide, high = width // across, 400 if across == 1 else 250
    bottom = high * math.ceil(len(panels) / across)
    parts = []
    for place, panel in enumerate(panels):
        drawn = "".join(_panel(panel, axis, wide, high))
        parts.append(f'<g transform="translate({place % across * wide} {place // across * high})">{drawn}</g>')
    x, y = LEFT, bottom + 12
    for curve in panels[0].curves:
        room = round(72 + CHARACTER * len(curve.label))
        if x + room > width:
            x, y = LEFT, y + KEY_ROW
        parts += [_drawn(curve, f"M{x} {y}h38", [(x + 19, y, y, y)]), _text(x + 45, y + 4, curve.label, "start", INK)]
        x += room
    height = y + KEY_ROW - 4
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="gain" viewBox="0 0 {width} {height}" role="img"'
        f' aria-label="{escape(description)}" font-family="Inter, Arial, sans-serif" font-size="13">\n'
        f'<rect class="paper" width="{width}" height="{height}" fill="{PAPER}"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )


def round_step(span: float, most: int) -> float:
    """1, 2 or 5 times a power of ten, and at least 1, so that `span` has up to `most` steps."""
    return next(step * 10**power for power in range(12) for step in (1, 2, 5) if step * 10**power * most >= span)


def _panel(panel: Panel, axis: str, width: int, height: int) -> Iterator[str]:
    floor, end = height - BOTTOM, width - RIGHT

    def x(read: float) -> float:
        return round(LEFT + read / panel.reach * (end - LEFT), 1)

    def y(recall: float) -> float:
        return round(floor - recall * (floor - TOP), 1)

    for percent in range(0, 101, 20):
        yield f'<path class="grid" d="M{LEFT} {y(percent / 100)}H{end}" stroke="{GRID}"/>'
        yield _text(LEFT - 7, y(percent / 100) + 4, f"{percent}%", "end")
    step = round_step(panel.reach, (end - LEFT) // 70 + 2)
    for tick in range(int(panel.reach / step) + 1):
        yield _text(x(tick * step), floor + 18, f"{tick * step:,.0f}")
    yield _text((LEFT + end) / 2, floor + 36, axis)
    yield f'<g transform="rotate(-90)">{_text(-(TOP + floor) / 2, 13, "Recall")}</g>'
    yield f'<path class="rule" d="M{x(panel.rule)} {TOP - 4}V{floor}" stroke="{MUTED}" stroke-dasharray="1 3"/>'
    if panel.title:
        yield _text(LEFT, TOP - 11, panel.title, "start", INK)
    if panel.rule_label:
        yield _text(x(panel.rule), TOP - 11, panel.rule_label, "end" if panel.rule > panel.reach / 2 else "start")
    for place, curve in reversed(list(enumerate(panel.curves))):
        line = "M" + " ".join(f"{x(read):g} {y(recall.mean):g}" for read, recall in curve.points)
        marks = []
        for mark in range(MARKS_A_CURVE):
            # Staggered, so that curves which coincide can still be told apart.
            wanted = curve.points[-1][0] * (mark + (place + 1) / (len(panel.curves) + 1)) / MARKS_A_CURVE
            read, recall = next(point for point in curve.points if point[0] >= wanted)
            marks.append((x(read), y(recall.mean), y(recall.low), y(recall.high)))
        yield _drawn(curve, line, marks)


def _drawn(curve: Curve, line: str, marks: Sequence[tuple[float, float, float, float]]) -> str:
    tint, dash = curve.style % len(COLOURS), DASHES[curve.style % len(DASHES)] or "none"
    whiskers = "".join(f"M{x} {low}V{high}m-3 0h6M{x - 3:g} {low}h6" for x, _, low, high in marks if low != high)
    markers = "".join(f"M{x} {y}{MARKERS[curve.style % len(MARKERS)]}" for x, y, _, _ in marks)
    fill = f'class="paper" fill="{PAPER}"' if curve.baseline else f'class="solid" fill="{COLOURS[tint]}"'
    return (
        f'<g class="curve tint{tint}" stroke="{COLOURS[tint]}" fill="none"><title>{escape(curve.label)}</title>'
        f'<path d="{line}" stroke-width="{1.6 if curve.baseline else 2.4}" stroke-dasharray="{dash}"'
        f' stroke-linejoin="round"/><path d="{whiskers}"/><path d="{markers}" stroke-width="1.4" {fill}/></g>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", fill: str = MUTED) -> str:
    kind = "ink" if fill == INK else "faint"
    return f'<text class="{kind}" x="{x:g}" y="{y:g}" text-anchor="{anchor}" fill="{fill}">{escape(text)}</text>'
