#!/usr/bin/python3
"""Plots the JSON of `mentalese hlot` or `alien_figures`, by condition.

As in Figure 3 of Overlan, Jacobs and Piantadosi (2016), bars are the share
of yes responses, if there are any, and markers are the two models.
"""
import argparse
import json
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from textwrap import fill
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure


@dataclass
class Panel:
    """One condition. Each list has an entry for each item."""
    title: str
    items: list[str]
    hlot: list[float]
    gcm: list[float]
    share_of_yes: list[float]


def panel_of(report: Any) -> Panel:
    items = list(report["predictions"])
    yes, no = report.get("yes", {}), report.get("no", {})
    totals = {item: yes[item] + no[item] for item in yes}
    name = report.get("zoo_id", "Exemplars")
    return Panel(
        f"{name}: " + ", ".join(report["exemplars"]), items,
        [float(report["predictions"][item]) for item in items],
        [float(report["gcm"][item]) for item in items],
        [yes[item] / totals[item] if totals.get(item) else math.nan
         for item in items])


def read_panels(path: Path) -> list[Panel]:
    """A file holds one report, or a list of them."""
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
        several = isinstance(content, list) and content
        panels = list(map(panel_of, content if several else [content]))
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(f"{path} is not the output of `mentalese hlot "
                         f"--format json` ({error!r})") from error
    if not all(panel.items for panel in panels):
        raise ValueError(f"{path} has no items: give --test or --responses")
    return panels


def draw(axes: Axes, panel: Panel, responses_label: str) -> None:
    places = range(len(panel.items))
    if not all(map(math.isnan, panel.share_of_yes)):
        axes.bar(places, panel.share_of_yes, color="0.8",
                 label=responses_label)
    axes.plot(places, panel.hlot, "o", color="#0072b2", label="H-LOT")
    axes.plot(places, panel.gcm, "x", color="#d55e00", label="GCM")
    # Parts are the user's words, so a dollar sign must not start a formula.
    long_names = max(map(len, panel.items)) > 4
    axes.set_xticks(places, panel.items, rotation=90 if long_names else 0,
                    parse_math=False)
    axes.set_title(fill(panel.title, 48), loc="left", parse_math=False)
    axes.set(ylabel="P(yes), or GCM score", xlabel="Test item",
             ylim=(-0.03, 1.05 * max(1, *panel.gcm)))
    axes.spines[["top", "right"]].set_visible(False)


def figure_path(out: Path, reports: list[Path]) -> Path:
    """Where the figure goes: never over a report."""
    if out.is_dir():
        raise ValueError(f"--out must name a file, but '{out}' is a folder")
    path = out if out.suffix else Path(f"{out}".rstrip(".") + ".png")
    if path.exists() and any(map(path.samefile, reports)):
        raise ValueError(f"--out would replace the report {path}")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    parser.add_argument("--out", type=Path, default=Path("hlot.png"))
    parser.add_argument("--simulated", action="store_true",
                        help="label the responses as simulated")
    options = parser.parse_args()
    label = "Simulated responses" if options.simulated else "Responses"
    try:
        panels = [one for path in options.reports for one in read_panels(path)]
        columns = min(math.ceil(len(panels) / 4), 4)
        rows = math.ceil(len(panels) / columns)
        width = 1 + 0.4 * min(max(len(one.items) for one in panels), 150)
        figure = Figure((max(width, 5) * columns + 2, 3.2 * rows),
                        layout="constrained")
        for place, panel in enumerate(panels, 1):
            draw(figure.add_subplot(rows, columns, place), panel, label)
        legend = {name: mark for axes in figure.axes
                  for mark, name in zip(*axes.get_legend_handles_labels())}
        figure.axes[columns - 1].legend(
            legend.values(), legend, loc="upper left", bbox_to_anchor=(1, 1),
            frameon=False)
        figure.savefig(figure_path(options.out, options.reports), dpi=150)
    except (OSError, ValueError) as error:
        sys.exit(f"plot_hlot: {error}")


if __name__ == "__main__":
    main()
