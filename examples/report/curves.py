"""The figures that follow one concept as it is learned."""
import textwrap
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from drawing import blocks, canvas, legend_beside, model_styles, wilson
from results import Results, weighted_mean
from words import in_words, option_of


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


def well_founded(people: pd.Series) -> pd.Index:
    """The points that have a tenth of the people, and five if there are."""
    most = people.max()
    return people.index[people >= max(most / 10, min(5, most // 2 + 1))]


def learning_curve(own: Results) -> Figure:
    """Accuracy for people and models: by object, or if many, in blocks."""
    trials = own.judged
    objects = trials.groupby(["list", "set", "object"]).ngroup() + 1
    by_object = (own.step == "set" and trials["list"].nunique() == 1 and
                 objects.max() <= 100)
    x, label = ((objects, "object") if by_object else
                blocks(trials["set"], 25, own.step))
    best = trials[trials.language == own.best]
    people = weighted_mean(best, "people", x)
    band = wilson(people, best.answers.groupby(x).sum())
    counts = best.answers.groupby([x, best["set"], best["object"]]).sum()
    counts = counts.groupby(level=0).max()
    answers = own.trials[own.trials.feedback] if len(own.trials) else []
    if len(answers) and answers.participant.nunique() > 1 and not by_object:
        block = blocks(answers["set"], 25, own.step)[0]
        band = band_over_people(answers, block)
        counts = answers.participant.groupby(block).nunique()
    kept = well_founded(counts)
    figure, axes = canvas(6.4, 2.6)
    axes.fill_between(kept, band[0][kept], band[1][kept], color="#dddddd",
                      linewidth=0)
    lines = {"people": axes.plot(people[kept], "k.-", linewidth=1)[0]}
    for name, style in model_styles(list(trials.language.unique())).items():
        model = weighted_mean(trials[trials.language == name], "model", x)
        lines[f"{name} "], = axes.plot(model[kept], **style)
    axes.set(ylim=(0, 1.02), xlabel=label, ylabel="proportion correct")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    legend_beside(axes, lines)
    return figure


def leaders(own: Results) -> pd.DataFrame:
    """The leading hypotheses on the first test list, with their words."""
    table = own.hypotheses
    table = table[table["list"].isin(table["list"].head(1))].copy()
    first = own.predictions.iloc[0]
    names = (first.answer, first.other_answer) if first.other_answer else ()
    rules = table.expression.unique()
    table["words"] = table.expression.map(
        {rule: in_words(rule, *names) for rule in rules})
    table["option"] = table.expression.map(
        {rule: option_of(rule)[0] for rule in rules})
    return table


def leading_hypotheses(own: Results) -> Figure:
    """Their posteriors as the list goes on; a few for each category."""
    table = leaders(own)
    figure, axes = canvas(6.4, 2.6)
    peaks = table.groupby(["option", "expression"], sort=False).posterior.max()
    share = max(1, 8 // table.option.nunique())
    for _, expression in peaks.groupby(level=0).head(share).index[:10]:
        curve = table[table.expression == expression]
        axes.plot(curve.sets, curve.posterior, linewidth=1.2, label=" " +
                  textwrap.fill(curve.words.iloc[0], 40, max_lines=3))
    axes.set(ylim=(0, 1.02), xlabel=f"{own.step}s seen",
             ylabel="posterior probability")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="center left", bbox_to_anchor=(1, .5), fontsize=7,
                frameon=False)
    return figure
