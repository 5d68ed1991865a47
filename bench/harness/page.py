"""The tables of docs/performance.md. Each follows a comment with its name."""

from __future__ import annotations

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from .measuring import ROOT, Measure

PAGE = ROOT / "docs" / "performance.md"


@dataclass
class Table:
    name: str
    header: list[str]
    rows: list[list[str]]
    # How many columns hold words. The figures after them are set to the right.
    labels: int = 1

    @staticmethod
    def of_usage(name: str, results: dict[str, Measure]) -> Table:
        return Table(name, ["case", "Kite s", "Kite MB"], [[case, *r.cells()] for case, r in results.items()])

    def markdown(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows)]
        is_label = [index < self.labels for index in range(len(widths))]
        rule = ["-" * (width - 1) + ("-" if left else ":") for width, left in zip(widths, is_label)]
        text = ""
        for row in [self.header, rule, *self.rows]:
            cells = (
                c.ljust(width) if left else c.rjust(width) for c, width, left in zip(row, widths, is_label)
            )
            text += f"| {' | '.join(cells)} |\n"
        return text


def find(page: str, name: str) -> re.Match[str]:
    found = re.search(rf"^<!-- table: {name} -->\n((?:\|.*\n)*)", page, re.MULTILINE)
    return found or sys.exit(f"{PAGE} has no line `<!-- table: {name} -->`")


def read(name: str) -> list[dict[str, str]]:
    lines = find(PAGE.read_text(), name)[1].splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines]
    return [dict(zip(rows[0], row)) for row in rows[2:]]


def replace(path: Path, text: str) -> None:
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(text)
    draft.replace(path)


def write(table: Table) -> None:
    page = PAGE.read_text()
    start, end = find(page, table.name).span(1)
    replace(PAGE, page[:start] + table.markdown() + page[end:])
