"""The figures that cover a whole comparison."""
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from drawing import (BLUE, GREEN, GREY, ORANGE, Axes, canvas, legend_beside,
                     model_styles, name_rows, shortened, wilson)
from results import Results, correlation, weighted_mean


def differences(results: Results) -> Figure:
    """Each language's distance from the best, with its interval."""
    table = results.comparison
    figure, axes = canvas(8, 1 + .25 * len(table))
    if table.difference_lower.notna().any():
        axes.hlines(table.index, table.difference_lower,
                    table.difference_upper, color=BLUE)
    axes.plot(table.difference, table.index, "o", color=BLUE)
    axes.axvline(0, color=GREY, linewidth=.8)
    scale = "nats"
    if table.difference.min() < -1000:
        axes.set_xscale("symlog", linthresh=100)
        scale = "nats; linear to −100, then logarithmic"
    axes.xaxis.set_major_formatter(
        lambda x, _: f"{x:,.10g}".replace("-", "−"))
    axes.set_xlabel(f"held-out log-likelihood, less the best's ({scale})")
    name_rows(axes, list(table.language))
    return figure


def calibration(results: Results) -> Figure:
    """How often people give an answer, against the best model's rate."""
    trials = results.predictions[results.predictions.language == results.best]
    figure, axes = canvas(5, 4.6)
    # Points that would cover each other are drawn once.
    cloud = trials.loc[trials.answers >= 5, ["p_yes", "said_yes"]]
    cloud = cloud.round(2).drop_duplicates()
    axes.plot(cloud.p_yes, cloud.said_yes, ".", color="#cccccc", markersize=2)
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=.8)
    for held_out, part in trials.groupby("held_out"):
        bins = (part.p_yes * 20).astype(int)
        x, y = (weighted_mean(part, name, bins)
                for name in ("p_yes", "said_yes"))
        color = BLUE if held_out else "black"
        axes.vlines(x, *wilson(y, part.answers.groupby(bins).sum()),
                    color=color, linewidth=1)
        axes.plot(x, y, "o", color=color, markersize=4,
                  label="held out" if held_out else "training")
    names = trials.answer.unique()
    answer = f"“{shortened(names[0], 20)}”" if len(names) == 1 else "an answer"
    axes.set(xlabel=f"probability of {answer} under {results.best}",
             ylabel="proportion who gave it")
    axes.legend(loc="upper left")
    return figure


def quarters(results: Results) -> Figure:
    """Accuracy in the first and last quarter of training, by concept."""
    trials = results.judged[results.judged.language == results.best]
    time = (trials["set"] - 1) / (
        trials.groupby(["concept", "list"])["set"].transform("max") - 1
    ).clip(lower=1)
    rates = trials.groupby("concept").right_answer.value_counts(normalize=True)
    table = pd.DataFrame({
        "early": weighted_mean(trials[time <= .25], "people", trials.concept),
        "late": weighted_mean(trials[time >= .75], "people", trials.concept),
        "chance": (rates ** 2).groupby(level=0).sum(),
        "boolean": results.concepts.set_index("concept").boolean,
    }).sort_values("late", ascending=False)
    rows = range(len(table))
    figure, axes = canvas(9, 1.2 + .19 * len(table))
    axes.hlines(rows, table.early, table.late,
                color=[GREEN if plain else GREY
                       for plain in table.boolean.eq(True)])
    axes.plot(table.early, rows, "o", color="black", markerfacecolor="white")
    axes.plot(table.late, rows, "o", color="black")
    axes.plot(table.chance, rows, "|", color=BLUE, markersize=9)
    axes.set_xlabel("proportion correct")
    name_rows(axes, [results.title_of(concept) for concept in table.index])
    return figure


def list_accuracies(results: Results) -> pd.DataFrame:
    """Of each concept that has training lists (False) and held-out ones."""
    trials = results.judged[results.judged.language == results.best]
    table = weighted_mean(trials, "people", [trials.concept, trials.held_out])
    return table.unstack().reindex(columns=[False, True]).dropna()


def scatter(x: pd.Series, y: pd.Series, labels: tuple[str, str]) -> Figure:
    """A point for each concept, around the line on which the two agree."""
    figure, axes = canvas(4.6, 4.3)
    ends = [min(x.min(), y.min()), max(x.max(), y.max())]
    axes.plot(ends, ends, color=GREY, linewidth=.8)
    axes.plot(x, y, "o", color=BLUE, markersize=4)
    axes.set(xlabel=labels[0], ylabel=labels[1])
    axes.set_title(f"correlation {correlation(x, y):.2f}", fontsize=9)
    return figure


def difficulty(results: Results) -> Figure:
    """The errors that people make on each concept, and that models expect."""
    table = results.curves.dropna(subset="people_errors")
    people = table.groupby("concept").people_errors.first().sort_values()
    models = table.pivot(index="concept", columns="language", values="errors")
    if len(people) > 12:
        return scatter(models[results.best][people.index], people, (
            f"errors a person under {results.best}", "errors a person made"))
    figure, axes = canvas(6.4, 3.6)
    places = np.arange(len(people))
    lines = {"people": axes.plot(places, people, "ko-", zorder=4)[0]}
    languages = list(results.predictions.language.unique())
    for name, style in model_styles(languages).items():
        lines[f"{name} "], = axes.plot(places, models[name][people.index],
                                       marker=".", **style)
    legend_beside(axes, lines)
    axes.set_xticks(places, [shortened(name, 14) for name in people.index],
                    rotation=30 * (len(people) > 6))
    axes.set(xlabel="concept, easiest for people first",
             ylabel="errors a person", ylim=(0, None))
    return figure


def draw_intervals(axes: Axes, table: pd.DataFrame, names: pd.Series) -> None:
    """One row for each estimate, with its interval if it has one."""
    rows = range(len(table))
    if table.lower.notna().any():
        axes.hlines(rows, table.lower, table.upper, color=BLUE)
    axes.plot(table["map"], rows, "o", color=ORANGE, markersize=4)
    name_rows(axes, list(names))


def shared_parameters(results: Results) -> Figure:
    """The likelihood's parameters and the temperature, by language."""
    names = ["alpha", "gamma", "beta_pos", "beta_neg", "beta", "temperature",
             "response_alpha"]
    fitted = set(results.parameters.parameter)
    names = [name for name in names if name in fitted] or names[:1]
    languages = results.comparison.language
    figure, panels = canvas(2 + 1.8 * len(names), 1 + .25 * len(languages),
                            ncols=len(names), sharey=True, squeeze=False)
    for axes, name in zip(panels[0], names):
        table = results.parameters[results.parameters.parameter == name]
        draw_intervals(axes, table.set_index("language").reindex(languages),
                       languages)
        axes.set_xlabel(name)
    return figure


def best_parameters(results: Results) -> Figure:
    """The best language's rules, or else its other parameters."""
    table = results.parameters[results.parameters.language == results.best]
    rules = table[table.parameter.str.contains(" -> ")]
    table = rules.sort_values("parameter") if len(rules) else table
    figure, axes = canvas(8, 1 + .22 * len(table))
    if len(rules):
        # An interval that the data leave open runs to the edge.
        edges = table["map"].min() / 100, table["map"].max() * 100
        table = table.assign(lower=table.lower.clip(*edges),
                             upper=table.upper.clip(*edges))
    draw_intervals(axes, table, table.parameter)
    axes.set_xlabel(f"estimate under {results.best}" +
                    " (logarithmic scale)" * bool(len(rules)))
    if len(rules):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:g}")
        least, most = axes.get_xlim()
        axes.xaxis.set_major_locator(LogLocator(
            subs=(1, 2, 5) if most < 1000 * least else (1,)))
        axes.xaxis.set_minor_formatter("")
    return figure
