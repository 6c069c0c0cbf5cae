"""What the figures share."""
from typing import Any

import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#777777"
Axes = Any


def canvas(width: float, height: float, **grid: Any) -> tuple[Figure, Axes]:
    """A figure with one pair of axes, or a grid of them."""
    figure = Figure(figsize=(width, height), layout="constrained")
    return figure, figure.subplots(**grid)


def shortened(name: str, length: int) -> str:
    """A name that fits. Some scripts have no spaces to cut it at."""
    return name if len(name) <= length else name[:length - 1] + "…"


def name_rows(axes: Axes, names: list[str]) -> None:
    """Labels one row for each name, from the top."""
    axes.set_yticks(range(len(names)), [shortened(name, 64) for name in names])
    axes.set_ylim(max(len(names), 1) - .5, -.5)
    axes.grid(axis="y", color="#eeeeee")
    axes.set_axisbelow(True)


def legend_beside(axes: Axes, lines: dict[str, Any]) -> None:
    """Names some lines, where it hides none."""
    # A label that began with an underscore would be dropped.
    axes.legend(lines.values(), [f" {name}" for name in lines], fontsize=7,
                loc="center left", bbox_to_anchor=(1, .5), frameon=False,
                ncol=1 + len(lines) // 15)


def model_styles(names: list[str]) -> dict[str, dict[str, Any]]:
    """A line for each model. The best is drawn on top."""
    colors = [BLUE, ORANGE, GREEN, *colormaps["tab10"].colors[3:]]
    dashes = ["-", "--", ":"]
    return {name: dict(color=colors[rank % 10],
                       linestyle=dashes[rank // 10 % 3],
                       linewidth=1 if rank else 1.6, zorder=2 if rank else 3)
            for rank, name in enumerate(names)}


def wilson(share: pd.Series, count: pd.Series) -> tuple[pd.Series, pd.Series]:
    """Wilson's 95% interval for a proportion of so many answers."""
    z = 1.96
    half = z * (count * share * (1 - share) + z * z / 4) ** .5
    middle = count * share + z * z / 2
    return (middle - half) / (count + z * z), (middle + half) / (count + z * z)


def blocks(sets: pd.Series, most: int, step: str) -> tuple[pd.Series, str]:
    """The middle of each set's block, of `most` or fewer; an axis label."""
    size = 1
    while sets.max() > size * most:
        size *= 2
    return ((sets - 1) // size * size + (size + 1) / 2,
            step + f" (blocks of {size})" * (size > 1))
