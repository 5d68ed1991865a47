"""Draws docs/performance.svg from the page's tables: how many times as fast as its peer Kite is."""

import math
from collections.abc import Iterator
from html import escape

from . import page

CHART = page.PAGE.with_suffix(".svg")
WIDTH, LEFT, RIGHT, TOP, ROW = 820, 330, 60, 64, 20
# The chart has a background of its own, so it reads on any page, and it follows a reader who prefers the dark.
STYLE = """
  text { font: 13px system-ui, "DejaVu Sans", sans-serif; fill: #1f2328 }
  .paper { fill: #fff } .grid { stroke: #d8dee4 } .level { stroke: #59636e }
  .faster { fill: #2b7bd6 } .slower { fill: #d9730d } .heading { font-weight: bold }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .paper { fill: #0d1117 } .grid { stroke: #30363d } .level { stroke: #9198a1 }
  }
"""

Bars = list[tuple[str, float]]


def column(table: str, ratio: str, *labels: str) -> Bars:
    rows = (row for row in page.read(table) if row.get(ratio) and row[labels[0]] != "geometric mean")
    return [(": ".join(row[label].strip("`") for label in labels), float(row[ratio])) for row in rows]


def groups() -> Iterator[tuple[str, Bars]]:
    yield "Commands, beside Maude, revme or anvil", column("commands", "peer/Kite", "command", "input")
    yield "K workloads, beside Maude", column("runs", "Maude/Kite", "workload")
    yield "EVM workloads, beside revme", column("evm", "revme/Kite", "workload")


def text(x: float, y: float, words: str, anchor: str = "start", kind: str = "label") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" class="{kind}">{escape(words)}</text>'


def draw() -> None:
    drawn = [(heading, bars) for heading, bars in groups() if bars]
    powers = [math.log10(max(ratio, 0.01)) for _, bars in drawn for _, ratio in bars]
    least, most = math.floor(min([0, *powers]) - 0.25), math.ceil(max([1, *powers]))
    height = TOP + ROW * (len(powers) + 2 * len(drawn))

    def place(ratio: float) -> float:
        return LEFT + (math.log10(max(ratio, 0.01)) - least) / (most - least) * (WIDTH - LEFT - RIGHT)

    title = "How many times as fast as its peer Kite is, with a full cache"
    parts = [f"<title>{title}</title>", f"<style>{STYLE}</style>"]
    parts += [
        f'<rect class="paper" width="{WIDTH}" height="{height}" rx="6"/>',
        text(16, 26, title, kind="heading"),
    ]
    for power in range(least, most + 1):
        x, kind = place(10**power), "grid" if power else "level"
        parts.append(f'<path class="{kind}" d="M{x:.0f} {TOP - 6}V{height - ROW // 2}"/>')
        parts.append(text(x, TOP - 12, f"{10**power:g}×", "middle"))
    y = TOP - ROW
    for heading, bars in drawn:
        y += 2 * ROW
        parts.append(text(16, y - 6, heading, kind="heading"))
        for label, ratio in bars:
            y += ROW
            (start, end), is_faster = sorted([place(1), place(ratio)]), ratio >= 1
            kind, figure = (
                "faster" if is_faster else "slower",
                f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.2g}",
            )
            parts.append(text(28, y - 6, label))
            parts.append(
                f'<rect class="{kind}" x="{start:.0f}" y="{y - 17}" width="{max(end - start, 1):.0f}" height="13"/>'
            )
            parts.append(text(end + 5, y - 6, figure) if is_faster else text(start - 5, y - 6, figure, "end"))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}">'
    )
    page.replace(CHART, "\n".join([opening, *parts, "</svg>\n"]))
