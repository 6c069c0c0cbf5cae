"""The figures that show people one by one."""
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from drawing import (BLUE, GREY, Axes, blocks, canvas, legend_beside,
                     name_rows, shortened)
from results import Results, chance_of


def by_similarity(rows: NDArray[Any]) -> list[int]:
    """From the fewest errors, each time to the nearest row that is left."""
    order = [int(np.nansum(rows, axis=1).argmin())]
    filled = np.nan_to_num(rows, nan=.5)
    while len(order) < len(rows):
        distance = np.abs(filled - filled[order[-1]]).sum(axis=1)
        distance[order] = np.inf
        order.append(int(distance.argmin()))
    return order


def fill_cells(axes: Axes, cells: NDArray[Any], color: str, top: float = 0,
               height: float = 1) -> None:
    """Draws the true cells as one path, with a box for each run in a row."""
    rows, edges = np.nonzero(np.diff(cells, prepend=False, append=False))
    left, right = edges[::2] + .5, edges[1::2] + .5
    above = top + rows[::2] + .5
    corners = np.array([[left, above], [right, above], [right, above + height],
                        [left, above + height]]).transpose(2, 0, 1)
    axes.add_artist(PathPatch(Path.make_compound_path_from_polys(corners),
                              color=color, linewidth=0))


def errors(own: Results) -> Figure:
    """The paper's Figure 5: a row for each person, and their errors."""
    wrong = (1 - own.trials.right).dropna()
    table = wrong.groupby([own.trials[name] for name in (
        "participant", "list", "set", "object")]).first().unstack([2, 3])
    table = table.sort_index(axis=1)
    rows = table.to_numpy()[by_similarity(table.to_numpy(float))]
    figure, axes = canvas(5.4, 2.6)
    fill_cells(axes, np.isnan(rows), "#dddddd")
    fill_cells(axes, rows == 1, "black")
    sets = table.columns.get_level_values("set").to_numpy()
    has_sets = len(set(sets)) < len(sets)
    key = .05 * len(rows) * has_sets
    for parity, color in enumerate([GREY, BLUE] * has_sets):
        fill_cells(axes, sets[None] % 2 == parity, color, len(rows) + key, key)
    axes.set(xlim=(.5, len(sets) + .5), ylim=(len(rows) + .5 + 2 * key, .5),
             xlabel="object" if has_sets else "trial", ylabel="participant")
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure


def summary(results: Results, names: list[str]) -> pd.DataFrame:
    """Each person's accuracy and score, and whether to show them in full."""
    trials = results.trials
    people = pd.DataFrame(columns=["right"])
    if len(trials):
        people = trials[trials.language == results.best].groupby(
            "participant")[["right", "log_p"]].mean().sort_values("right")
    for name in names:
        if name not in people.index:
            raise ValueError(f"no held-out answer is by '{name}'")
    spread = np.linspace(0, len(people) - 1, 6).round()
    shown = (people.index.isin(names) if names else
             np.isin(np.arange(len(people)), spread))
    return people.assign(shown=shown & people.right.notna())


def overview(results: Results, people: pd.DataFrame) -> Figure:
    """How well the best model predicts each person, by their accuracy."""
    figure, axes = canvas(6.2, 3.6)
    is_judged = people.right.notna().any()
    x = people.right if is_judged else people.log_p.rank()
    points, = axes.plot(x, people.log_p, "o", color=BLUE, markersize=3,
                        alpha=.6)
    chance = axes.axhline(chance_of(results), color=GREY, linewidth=.8)
    axes.set(xlabel="proportion correct" if is_judged else "rank",
             ylabel="mean log-probability of an answer (nats)")
    legend_beside(axes, {f"{results.best} ": points, "chance": chance})
    return figure


def own_parameters(table: pd.DataFrame) -> Figure:
    """Each person's parameters under one model, with a row for each group."""
    names = table.parameter.unique()[:8]
    groups = list(table.group.unique())
    figure, panels = canvas(1.5 + 1.3 * len(names), 1.2 + .5 * len(groups),
                            ncols=len(names), sharey=True, squeeze=False)
    for axes, name in zip(panels[0], names):
        own = table[table.parameter == name]
        rows = own.group.map(groups.index) + np.linspace(-.3, .3, len(own))
        axes.plot(own["map"], rows, ".", color=BLUE, markersize=3)
        axes.set_xlabel(name)
        name_rows(axes, [group or "all" for group in groups])
    return figure


def one_person(results: Results, name: str) -> Figure:
    """A person's accuracy and the best model's, on up to six of their runs."""
    trials = results.trials[results.trials.feedback &
                            (results.trials.participant == name)]
    runs = list(trials[trials.language == results.best].groupby(
        ["concept", "list"], sort=False))[:6]
    figure, panels = canvas(max(3.6, 1.85 * len(runs)), 2.2, ncols=len(runs),
                            sharey=True, squeeze=False)
    for axes, ((concept, _), run) in zip(panels[0], runs):
        x, label = blocks(run["set"], 12, results.step)
        means = run.groupby(x)[["right", "model"]].mean()
        lines = axes.plot(means.right, "k.-", linewidth=1) + axes.plot(
            means.model, ".-", color=BLUE, linewidth=1.2, markersize=3)
        missed = run["set"][run.right == 0]
        axes.plot(missed, [-.06] * len(missed), "k|", markersize=5,
                  markeredgewidth=.6)
        axes.set(xlabel=label, ylim=(-.12, 1.04))
        axes.set_title(shortened(concept, 20), fontsize=9)
    panels[0, 0].set_ylabel("proportion correct")
    panels[0, -1].legend(lines, ["this person", f" {results.best}"],
                         loc="center left", bbox_to_anchor=(1, .5), fontsize=7,
                         frameon=False)
    return figure
