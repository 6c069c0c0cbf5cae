"""The figures of what people and models answer to each stimulus."""
import re

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from drawing import (Axes, canvas, legend_beside, model_styles, name_rows,
                     shortened)
from participants import by_similarity
from results import Results, weighted_mean

MOST_STIMULI = 64
MOST_MAPS = 4


def features_of(stimuli: pd.Series) -> pd.DataFrame:
    """For each distinct stimulus, the features that vary."""
    names = stimuli.unique()
    table = pd.DataFrame(
        [dict(re.findall(r"(\S[^=]*)=(.*?)(?= \S+=|$)", name))
         for name in names], index=names)
    return table.loc[:, table.nunique() > 1]


def on_a_plane(stimuli: pd.Series) -> pd.DataFrame:
    """The place of each, if it is two numbers. Many are put in bins."""
    table = features_of(stimuli).apply(pd.to_numeric, errors="coerce")
    if table.shape[1] != 2 or table.isna().any(axis=None):
        return pd.DataFrame()
    for name, values in table.items():
        if values.nunique() > 12:
            width = (values.max() - values.min()) / 10
            step = ((values - values.min()) // width).clip(upper=9) + .5
            table[name] = (values.min() + step * width).map(
                lambda x: float(f"{x:.4g}"))
    return table


def shares(trials: pd.DataFrame, by: list[pd.Series]) -> dict[str, pd.Series]:
    """How often people give an answer, and how often each model does."""
    models = dict(list(trials.groupby("language", sort=False)))
    return {"people": weighted_mean(next(iter(models.values())), "said_yes",
                                    by),
            **{f"{name} ": weighted_mean(own, "p_yes", by)
               for name, own in models.items()}}


def draw_cells(axes: Axes, table: pd.DataFrame, colors: str,
               most: float = 1) -> object:
    """A cell for each number, with the rows and columns named."""
    mesh = axes.pcolormesh(table.to_numpy(float), cmap=colors, vmin=0,
                           vmax=most)
    for axis, names in (axes.xaxis, table.columns), (axes.yaxis, table.index):
        axis.set_ticks(np.arange(len(names)) + .5, [
            shortened(name, 48) if isinstance(name, str) else f"{name:g}"
            for name in names], fontsize=7)
    axes.tick_params(axis="x", rotation=90 * (table.shape[1] > 8))
    axes.set_facecolor("#bbbbbb")
    return mesh


def add_key(figure: Figure, axes: Axes, mesh: object, label: str) -> Axes:
    """The scale of colours, which stays a drawing and not a bitmap."""
    key = figure.colorbar(mesh, ax=axes, label=label, aspect=30)
    key.solids.set_rasterized(False)
    key.solids.set_edgecolor("face")
    return key


def side_by_side(maps: dict[str, pd.DataFrame], height: float, colors: str,
                 label: str) -> tuple[Figure, Axes]:
    """A panel for people, and one for each of the best models."""
    shown = list(maps.items())[:MOST_MAPS]
    figure, panels = canvas(1.6 + 2.3 * len(shown), height, ncols=len(shown),
                            sharey=True, squeeze=False)
    for axes, (name, table) in zip(panels[0], shown):
        mesh = draw_cells(axes, table, colors)
        axes.set_title(shortened(name, 30), fontsize=9)
    add_key(figure, panels[0], mesh, label)
    return figure, panels[0]


def maps_of_plane(own: Results, trials: pd.DataFrame,
                  places: pd.DataFrame) -> Figure:
    """The share of one answer at each place, and where training was."""
    x, y = (trials.stimulus.map(places[name]) for name in places)
    maps = {name: share.unstack() for name, share in
            shares(trials, [y, x]).items()}
    figure, panels = side_by_side(maps, 2.9, "RdBu_r",
                                  f"share of “{trials.answer.iloc[0]}”")
    trained = own.judged.drop_duplicates("stimulus")
    is_marked = not trials.feedback.any() and len(trained) <= MOST_STIMULI
    grid = maps["people"]
    for axes in panels:
        axes.set_xlabel(places.columns[0])
        for one in trained.itertuples() if is_marked else []:
            across, up = places.loc[one.stimulus]
            if across in grid.columns and up in grid.index:
                axes.text(grid.columns.get_loc(across) + .5,
                          grid.index.get_loc(up) + .5,
                          shortened(one.right_answer, 3), ha="center",
                          va="center", fontsize=7, bbox=dict(
                              facecolor="white", pad=1, linewidth=0))
    panels[0].set_ylabel(places.columns[1])
    return figure


def maps_of_choices(trials: pd.DataFrame) -> Figure:
    """The share of each answer to each stimulus."""
    order = trials.answer.unique()
    maps = {name: share.unstack()[order] for name, share in
            shares(trials, [trials.stimulus, trials.answer]).items()}
    figure, panels = side_by_side(maps, 1.2 + .13 * len(maps["people"]),
                                  "Blues", "share of answers")
    for axes in panels:
        axes.set_xlabel("answer")
    panels[0].invert_yaxis()
    return figure


def dots(trials: pd.DataFrame) -> Figure:
    """The share of one answer to each stimulus."""
    table = pd.DataFrame(shares(trials, [trials.stimulus]))
    table = table.sort_values("people")
    figure, axes = canvas(7.5, max(2, 1 + .17 * len(table)))
    rows = range(len(table))
    lines = axes.plot(table.people, rows, "ko", markersize=5)
    for name, style in model_styles(list(table.columns[1:])).items():
        lines += axes.plot(table[name], rows, "|", color=style["color"],
                           markersize=8, markeredgewidth=1.6)
    legend_beside(axes, dict(zip(table, lines)))
    axes.set(xlim=(-.02, 1.02), xlabel=f"share of “{trials.answer.iloc[0]}”")
    name_rows(axes, list(table.index))
    return figure


def by_stimulus(own: Results) -> Figure | None:
    """In transfer, or else throughout. None if they are too many to name."""
    trials = own.predictions
    if not trials.feedback.all():
        trials = trials[~trials.feedback]
    is_choice = trials.other_answer.eq("").all()
    places = on_a_plane(own.predictions.stimulus)
    if len(places) and not is_choice:
        return maps_of_plane(own, trials, places)
    if not 1 < trials.stimulus.nunique() <= MOST_STIMULI:
        return None
    return maps_of_choices(trials) if is_choice else dots(trials)


def by_person(own: Results) -> Figure | None:
    """What each person answered to each stimulus in transfer."""
    answers = own.trials[~own.trials.feedback] if len(own.trials) else []
    if not len(answers) or not 1 < answers.stimulus.nunique() <= MOST_STIMULI:
        return None
    first = own.predictions.iloc[0]
    names = ([first.other_answer, first.answer] if first.other_answer else
             list(own.predictions.answer.unique()))
    codes = answers.answer.map({name: i for i, name in enumerate(names)})
    groups = codes.groupby([answers.stimulus, answers.participant])
    table = (groups.mean() if first.other_answer else groups.last()).unstack()
    table = table.iloc[:, by_similarity(table.to_numpy(float).T)]
    figure, axes = canvas(8, 1.2 + .12 * len(table))
    mesh = draw_cells(axes, table, "RdBu_r" if first.other_answer else
                      "viridis", len(names) - 1)
    if table.shape[1] > 60:
        axes.set_xticks([])
    axes.invert_yaxis()
    axes.set_xlabel("participant, next to those most like them")
    key = add_key(figure, axes, mesh, "answer")
    step = 1 + len(names) // 20
    key.set_ticks(range(0, len(names), step), labels=names[::step])
    return figure
