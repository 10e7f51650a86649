"""Draws compile time against a module's size, on logarithmic axes, as SVG."""

import math
from collections.abc import Sequence

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 720, 400, 70, 690, 40, 345
COLOURS = ["#d9730d", "#2a7ad5"]

Points = Sequence[tuple[int, float]]  # IR instructions, and seconds


def _decades(values: list[float]) -> range:
    low = math.floor(math.log10(min(values)))
    return range(low, max(math.ceil(math.log10(max(values))), low + 1) + 1)


def _scale(value: float, decades: range, start: int, end: int) -> float:
    share = (math.log10(value) - decades[0]) / (decades[-1] - decades[0])
    return round(start + share * (end - start), 1)


def _text(x: float, y: float, anchor: str, words: str, colour: str = "#333") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw(series: dict[str, Points]) -> str:
    across = _decades([size for points in series.values() for size, _ in points])
    up = _decades([seconds for points in series.values() for _, seconds in points])
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}"'
        f' viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="13">',
        f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>',
        _text(LEFT, TOP - 16, "start", "Processor time to compile a module, with start-up"),
        _text((LEFT + RIGHT) / 2, BOTTOM + 42, "middle", "IR instructions"),
    ]
    for power in across:
        x = _scale(10**power, across, LEFT, RIGHT)
        parts.append(f'<path d="M{x} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        parts.append(_text(x, BOTTOM + 20, "middle", f"{10**power:,}"))
    for power in up:
        y = _scale(10**power, up, BOTTOM, TOP)
        label = f"{10**power} s" if power >= 0 else f"{10 ** (power + 3):g} ms"
        parts.append(f'<path d="M{LEFT} {y}H{RIGHT}" stroke="#ddd"/>')
        parts.append(_text(LEFT - 8, y + 4, "end", label))
    for index, (name, points) in enumerate(series.items()):
        parts.append(_text(RIGHT - 60 * index, TOP - 16, "end", name, COLOURS[index]))
        parts.append(f'<g fill="{COLOURS[index]}" fill-opacity=".55">')
        for size, seconds in points:
            x, y = _scale(size, across, LEFT, RIGHT), _scale(seconds, up, BOTTOM, TOP)
            parts.append(f'<circle cx="{x}" cy="{y}" r="2.5"/>')
        parts.append("</g>")
    return "\n".join([*parts, "</svg>\n"])
