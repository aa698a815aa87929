"""Bar charts as SVG, readable on a light or a dark page."""

from collections.abc import Mapping
from html import escape

LEFT, SCALE, BAR, GAP = 130, 55, 16, 14
COLOURS = ["#4f6bed", "#8b949e", "#c2c8d0"]


def bars(title: str, groups: Mapping[str, Mapping[str, float]]) -> str:
    """Each value is a multiple of `cat`, which the dashed line marks."""
    shapes, y = [f'<text x="0" y="14" font-weight="600">{escape(title)}</text>'], 32
    for group, values in groups.items():
        shapes.append(f'<text x="0" y="{y + 12}">{escape(group)}</text>')
        for (name, value), colour in zip(values.items(), COLOURS, strict=False):
            width = round(value * SCALE)
            shapes += [
                f'<rect x="{LEFT}" y="{y}" width="{width}" height="{BAR - 2}" fill="{colour}"/>',
                f'<text x="{LEFT + max(width, SCALE) + 6}" y="{y + 12}">'
                f"{value:.2f}x {escape(name)}</text>",
            ]
            y += BAR
        y += GAP
    line = f'<path d="M{LEFT + SCALE} 24V{y - GAP}" stroke="#7d8590" stroke-dasharray="3"/>'
    longest = max(value for values in groups.values() for value in values.values())
    size = f'width="{LEFT + round(longest * SCALE) + 110}" height="{y}"'
    style = 'font-family="sans-serif" font-size="13" fill="#7d8590"'
    body = "\n".join([f"<title>{escape(title)}</title>", *shapes, line])
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>\n{body}\n</svg>\n'
