"""Stock levels for each depot."""

import csv
from pathlib import Path


def load(path: Path) -> dict[str, int]:
    """Reads the count of each item."""
    counts: dict[str, int] = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            item, count = row["item"].strip(), int(row["count"])
            counts[item] = counts.get(item, 0) + count
    return counts


def reserve(counts: dict[str, int], item: str, wanted: int) -> None:
    """Takes items out of stock."""
    if counts.get(item, 0) < wanted:
        raise ValueError(f"too few of {item}")
    counts[item] -= wanted


def report(counts: dict[str, int], least: int) -> str:
    """Lists the items that are running out."""
    low = sorted((count, item) for item, count in counts.items() if count < least)
    width = max((len(item) for _, item in low), default=0)
    lines = [f"{item:{width}} {count:6}" for count, item in low]
    lines.append(f"{len(low)} of {len(counts)} items are below {least}")
    return "\n".join(lines)
