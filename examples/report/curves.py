"""The figures that follow one concept as it is learned."""
import textwrap
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drawing import BLUE, ORANGE, blocks, canvas, legend_above, wilson
from results import Results, r_squared, weighted_mean


def by_concept(results: Results) -> Iterator[tuple[str, Results]]:
    """Each answered concept, with the held-out results about it alone."""
    def split(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
        return dict(list(table.groupby("concept"))) if len(table) else {}

    trials = results.trials
    trials = trials[trials.language == results.best] if len(trials) else trials
    predictions = results.predictions[results.predictions.held_out]
    tables = split(predictions), split(trials), split(results.hypotheses)
    for concept in results.concepts.concept:
        own = [table.get(concept, pd.DataFrame()) for table in tables]
        if len(own[0]):
            yield concept, replace(results, predictions=own[0], trials=own[1],
                                   hypotheses=own[2])


def band_over_people(answers: pd.DataFrame,
                     block: pd.Series) -> tuple[pd.Series, pd.Series]:
    """A 95% band that allows for one person's answers being alike."""
    mean = answers.right.groupby(block).mean()
    own = (answers.right - block.map(mean)).groupby(
        [block, answers.participant]).sum()
    people = own.groupby(level=0).size()
    variance = (own ** 2).groupby(level=0).sum() * people / (people - 1)
    half = 1.96 * variance ** .5 / block.value_counts()
    return (mean - half).clip(lower=0), (mean + half).clip(upper=1)


def learning_curve(own: Results, rivals: list[str]) -> Figure:
    """Accuracy for people and models: by object, or if many, in blocks."""
    trials = own.predictions
    objects = trials.groupby(["list", "set", "object"]).ngroup() + 1
    by_object = trials["list"].nunique() == 1 and objects.max() <= 100
    x, label = (objects, "object") if by_object else blocks(trials["set"], 25)
    best = trials[trials.language == own.best]
    people = weighted_mean(best, "people", x)
    band = wilson(people, best.answers.groupby(x).sum())
    known = own.trials.participant.nunique() if len(own.trials) else 0
    if known > 1 and not by_object:
        band = band_over_people(own.trials, blocks(own.trials["set"], 25)[0])
    figure, axes = canvas(5.4, 2.6)
    axes.fill_between(band[0].index, *band, color="#dddddd", linewidth=0)
    lines = {"people": axes.plot(people, color="black", linewidth=1)[0]}
    for language in [own.best, *rivals]:
        model = weighted_mean(trials[trials.language == language], "model", x)
        fit = r_squared(people, model)
        # The best is drawn on top, and a rival shows around it.
        style = (dict(color=BLUE, linewidth=1.2, zorder=3)
                 if language == own.best else
                 dict(color=ORANGE, linewidth=2.4, alpha=.5, zorder=1.5))
        name = language + f", R² = {fit:.2f}" * bool(pd.notna(fit))
        lines[f"{name} "], = axes.plot(model, **style)
    axes.set(ylim=(0, 1.02), xlabel=label, ylabel="proportion correct")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_above(axes, lines)
    return figure


def leading_hypotheses(own: Results) -> Figure:
    """The leading hypotheses on the first test list, as sets are seen."""
    table = own.hypotheses
    figure, axes = canvas(5.8, 2.6)
    table = table[table["list"].isin(table["list"].head(1))]
    for expression, curve in table.groupby("expression", sort=False):
        axes.plot(curve.sets, curve.posterior, linewidth=1.2,
                  label=" " + textwrap.fill(expression, 40, max_lines=3))
    axes.set(ylim=(0, 1.02), xlabel="sets seen",
             ylabel="posterior probability")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="center left", bbox_to_anchor=(1, .5), fontsize=7,
                frameon=False)
    return figure
