"""Lays the tables and figures out as one self-contained HTML page."""
import json
from html import escape

import pandas as pd
from matplotlib.figure import Figure

import curves
import figures
import generalisation
import participants
from conclusions import conclusions
from gallery import Gallery
from results import Results, chance_of, correlation

# A run that replaces another knows the old report by this, and removes it.
TITLE = "Which language predicts people best?"
STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #222; max-width: 1100px;
       margin: 2em auto; padding: 0 1em }
h2 { margin-top: 2em } h3 { font-size: 1em; margin: 1.2em 0 0 }
img { max-width: 100%; vertical-align: top } .scroll, pre { overflow-x: auto }
h3, th, td { unicode-bidi: plaintext } h3 { text-align: left }
table { border-collapse: collapse; font-size: 13px;
        font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; text-align: right; border-bottom: 1px solid #ddd;
         white-space: nowrap }
th:first-child, td:first-child { text-align: left }
.notice { background: #fff4d6; border-left: 4px solid #d55e00; padding: .6em }
"""
SPACES = {
    "enumerate": "Hypotheses were enumerated up to a bound on their prior, "
    "without looking at any label.",
    "exact": "Every possible concept is a hypothesis, with the summed "
    "probability of all its expressions.",
    "shortest": "The hypotheses are the shortest expressions for every "
    "possible concept, chosen without looking at any label.",
    "pooled": "Hypotheses were pooled from searches of every list that was "
    "searched, so labels that a learner had not yet seen helped to choose "
    "them.",
    "list": "Each list has the hypotheses that searches of that list found, "
    "so its later labels helped to choose them.",
    "past": "Each prediction uses only hypotheses that were found from the "
    "earlier {step}s of its list, or without labels."}


def table_html(table: pd.DataFrame) -> str:
    """A table, with its text escaped."""
    with pd.option_context("display.max_colwidth", None):
        text = table.to_html(index=False, border=0, na_rep="")
    return f'<div class="scroll">{text}</div>'


def notice(text: str) -> str:
    """A paragraph that must not be missed."""
    return f'<p class="notice">{escape(text)}</p>'


def counted(count: int, noun: str, plural: str = "") -> str:
    """A number, and its noun."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def study_section(results: Results) -> list[str]:
    """What was studied."""
    trials = results.predictions
    trials = trials[trials.held_out & (trials.language == results.best)]
    given = trials.yes.where(trials.other_answer == "", trials.answers)
    names = pd.concat([trials.other_answer, trials.answer]).unique()
    names = [f"“{name}”" for name in names if name]
    facts = [counted(trials.concept.nunique(), "concept")]
    if len(results.trials):
        facts.insert(0, counted(results.trials.participant.nunique(),
                                "person", "people"))
    if trials.stimulus.ne("").any():
        facts.append(counted(trials.stimulus.nunique(), "stimulus", "stimuli"))
    text = (f"The models are scored on {counted(given.sum(), 'answer')}: "
            f"{', '.join(facts)}. ")
    if not trials.feedback.all():
        text += (f"Of those answers, {given[~trials.feedback].sum():,} had no "
                 "feedback, and are called transfer. ")
    text += (f"The possible answers are {', '.join(names[:20])}" +
             " and others" * (len(names) > 20) + ". Chance scores "
             f"{chance_of(results):.3f} an answer.")
    return [f"<h2>The study</h2><p>{escape(text)}</p>"]


def comparison_table(results: Results) -> str:
    """The comparison, rounded for reading."""
    columns = {
        "held_out_ll": ("held-out LL", ",.1f"),
        "answer_ll": ("an answer", ".3f"),
        "transfer_ll": ("in transfer", ",.1f"),
        "train_ll": ("training LL", ",.1f"),
        "free_parameters": ("parameters", "d"),
        "r2_response": ("R²", ".2f"), "best_for": ("best for", ".0f"),
        "difference": ("difference", ",.1f"),
        "difference_lower": ("95% from", ",.1f"),
        "difference_upper": ("to", ",.1f"),
        "p_value": ("p", ".2g"),
        "p_corrected": ("p, corrected", ".2g"),
        "repeats_sd": ("SD over seeds", ".1f")}
    shown = results.comparison[["language"]].copy()
    for name, (heading, style) in columns.items():
        values = results.comparison.reindex(columns=[name])[name].dropna()
        if len(values):
            shown[heading] = values.map(f"{{:{style}}}".format)
    return table_html(shown)


def looking_ahead(results: Results) -> list[str]:
    """The languages whose searches read the labels that they predict."""
    table, settings = results.comparison, results.record["settings"]
    if "looks_ahead" in table:
        return list(table.language[table.looks_ahead])
    # Folders of versions 1 and 2 lack that column.
    kind = settings.get("space-from") or "pooled"
    is_blind = settings.get("search-on") == "train" and not settings["folds"]
    if settings.get("space") != "search" or kind == "past" or is_blind:
        return []
    return list(table.language[table.hypotheses > 0])


def warnings(results: Results) -> list[str]:
    """What a reader must know before believing the table."""
    table = results.comparison
    drawn = results.parameters[results.parameters["median"].notna()]
    # Folders of version 1 lack these columns.
    sizes = drawn.reindex(
        columns=["bulk_effective_size", "tail_effective_size"])
    divergences = drawn.reindex(columns=["divergences"]).divergences
    troubles = {
        "This run looks ahead. The labels to be predicted helped to choose "
        "the hypotheses of": looking_ahead(results),
        "No interval or p value is given for a gap to or from a fit that did "
        "not converge": table.language[~table.converged],
        "A leading hypothesis presses on the size cap, so raise --max-size":
            table.language[table.get("near_the_cap", table.index < 0)],
        "Above temperature 1 the fitted prior does not sum, so the score "
        "depends on where the hypothesis space ends":
            table.language[table.prior_sums.eq(False)],
        "R-hat is above 1.01, so the intervals need more samples":
            drawn.language[drawn.r_hat > 1.01].unique(),
        "R-hat is undefined, so the chains may be stuck":
            drawn.language[drawn.r_hat.isna()].unique(),
        "An effective sample size is below 400, so the intervals need more "
        "samples": drawn.language[(sizes < 400).any(axis=1)].unique(),
        "Trajectories diverged, so the intervals may be too narrow":
            drawn.language[divergences > 0].unique()}
    texts = [f"{trouble}: {', '.join(languages)}."
             for trouble, languages in troubles.items() if len(languages)]
    if results.record["settings"].get("exclude") == "paper":
        texts.append("Under --exclude paper, held-out answers helped to "
                     "decide whose answers were fitted and scored.")
    return [notice(text) for text in texts]


def space_text(results: Results) -> str:
    """Which kind of hypothesis space the run used."""
    settings = results.record["settings"]
    kind = settings.get("space", "search")
    if kind == "search":
        kind = settings.get("space-from") or "pooled"
    text = f"Space: {kind}. {SPACES.get(kind, '')}"
    if kind == "pooled" and settings.get("search-on") == "train":
        text += " Only the training lists were searched."
    if kind in ("shortest", "exact") and settings.get("space-from"):
        text += (" Languages with quantifiers were searched instead, which "
                 f"moves a score. {SPACES[settings['space-from']]}")
    if settings.get("labellings"):
        text += (" Before each {step}, the learner takes up the "
                 f"{settings['labellings']} likeliest labellings.")
    return f"<p>{escape(text.replace('{step}', results.step))}</p>"


def comparison_section(results: Results, image: Gallery) -> list[str]:
    """The ranking, what to measure it against, and the paper's claims."""
    concepts, claims = results.concepts, conclusions(results)
    ceiling = concepts.reindex(columns=["noise_ceiling"]).noise_ceiling
    return [
        "<h2>Comparison</h2><p>Log-likelihood (LL) of held-out answers; "
        f"higher is better. The interval and p value of a gap to the best "
        f"are from Student's paired t test over {results.unit}s, and the "
        "correction is Bonferroni's. A logistic curve for each list, fitted "
        "to these same answers, scores "
        f"{concepts.logistic_in_sample_ll.sum():,.1f}." +
        (" A model that knew the true rate of each answer would score about "
         f"{ceiling.sum():,.0f}.") * int(ceiling.notna().all()) +
        " R² is the squared correlation, over the questions of every list, "
        "between a model's probability of an answer and the share of people "
        "who gave it. It is low where each person has a list of their own."
        "</p>", space_text(results), comparison_table(results),
        *warnings(results),
        image(figures.differences(results), "Differences from the best"),
        *people_section(results, image),
        ("<h2>The paper's conclusions</h2><p>The first language's lead in "
         f"this run. The interval covers the choice of {results.unit}s, and "
         f"not the noise of a search.</p>{table_html(claims)}") *
        (len(claims) > 0),
        "<h2>Calibration</h2><p>Any grey points are questions with five "
        "answers or more. The others are bins, with 95% binomial "
        "intervals.</p>",
        image(figures.calibration(results), "Calibration")]


def difficulty_table(results: Results) -> str:
    """For people and each model, the concepts from easiest to hardest."""
    table = results.curves.dropna(subset=["errors", "people_errors"])
    rows = {"people": table.groupby("concept").people_errors.first()}
    for name, own in table.groupby("language", sort=False):
        rows[f"{name} "] = own.set_index("concept").errors
    return table_html(pd.DataFrame([
        {"": name, **{str(rank): f"{concept} ({count:.1f})"
                      for rank, (concept, count)
                      in enumerate(errors.sort_values().items(), 1)}}
        for name, errors in rows.items()]))


def difficulty_section(results: Results, image: Gallery) -> list[str]:
    """Which concepts are hard, for people and for models."""
    if results.judged.empty:
        return []
    parts = [
        "<h2>Which concepts are learned</h2><p>Accuracy in the first quarter "
        f"of the {results.step}s (open) and the last (closed). Blue bars are "
        "guessing at the base rate." +
        " Green lines are Boolean concepts." *
        int(results.concepts.boolean.eq(True).any()) + "</p>",
        image(figures.quarters(results), "Early and late accuracy")]
    lists = figures.list_accuracies(results)
    agreement = correlation(lists[False], lists[True])
    if pd.notna(agreement):
        parts += [
            "<p>People's accuracy on each concept agrees between the training "
            f"and held-out lists with a correlation of {agreement:.2f}.</p>",
            image(figures.scatter(lists[False], lists[True], (
                "proportion correct, training list",
                "proportion correct, held-out list")), "Accuracy by list")]
    has_order = len(results.curves) > 0 and len(results.concepts) > 1
    if has_order and "trials" not in results.curves:
        parts.append(notice("For the order of difficulty, write this folder's "
                            "tables again with compare --resume."))
    elif has_order:
        parts += [
            "<h2>Order of difficulty</h2><p>The errors that a person made in "
            f"the first {results.curves.trials.iloc[0]} held-out trials, and "
            "those that each model expects there. On every concept, three "
            "quarters of the people or more got that far.</p>",
            image(figures.difficulty(results), "Difficulty")]
        if len(results.concepts) <= 12:
            parts.append(difficulty_table(results))
    return parts


def leading_rules(own: Results) -> str:
    """Of one concept's hypotheses, the few that end its list highest."""
    table = curves.leaders(own)
    last = table[table.sets == table.sets.max()].sort_values(
        "posterior", ascending=False, kind="stable")
    last = last.groupby("option").head(3 if last.option.eq("").all() else 1)
    last = last.sort_values("option", kind="stable")
    return table_html(pd.DataFrame({
        "leading rules at the end": last.words,
        "posterior": last.posterior.map("{:.2f}".format),
        "expression": last.expression}))


def concept_figures(own: Results, by_stimulus: bool) -> dict[str, Figure]:
    """Those that one concept has, by the start of their description."""
    drawn = {}
    if len(own.judged):
        drawn["Learning curve of"] = curves.learning_curve(own)
    if len(own.trials) and own.trials.feedback.any():
        drawn["Errors on"] = participants.errors(own)
    if by_stimulus:
        drawn["Answers by stimulus for"] = generalisation.by_stimulus(own)
        drawn["Transfer by person for"] = generalisation.by_person(own)
    if len(own.hypotheses):
        drawn["Leading hypotheses for"] = curves.leading_hypotheses(own)
    return {name: one for name, one in drawn.items() if one is not None}


def concept_sections(results: Results, image: Gallery) -> list[str]:
    """For each concept, its learning curve, answers and hypotheses."""
    leaders = "".join(results.hypotheses.language.unique())
    has_transfer = not results.predictions.feedback.all()
    by_stimulus = has_transfer or "features" in results.record["settings"]
    texts = {
        "The curve is the accuracy of held-out answers, with a 95% band: over "
        "participants for blocks if they are known, and otherwise binomial. "
        "Each point has only the people who got that far, and the curve ends "
        "where they are too few.": len(results.judged),
        "In the chart of errors, each row is a participant, next to those "
        "most like them: black is an error, and grey no answer.":
            len(results.trials) and len(results.judged),
        "A bar underneath marks sets of several objects.":
            len(results.trials) and results.step == "set",
        "Generalisation is shown by stimulus and by person, from the trials "
        "without feedback. On a map, a small label marks a stimulus that was "
        "trained.": has_transfer,
        "The answers by stimulus are of all trials.":
            by_stimulus and not has_transfer,
        f"Last are the hypotheses of {leaders} that lead on one list, as its "
        f"{results.step}s are seen; each stands for all that behave like it.":
            leaders}
    text = " ".join(text for text, applies in texts.items() if applies)
    parts = [f"<h2>Learning, concept by concept</h2><p>{escape(text)}</p>"]
    for concept, own in curves.by_concept(results):
        parts.append(f"<h3>{escape(results.title_of(concept))}</h3>")
        parts += [image(figure, f"{name} {concept}") for name, figure in
                  concept_figures(own, by_stimulus).items()]
        if len(own.hypotheses):
            parts.append(leading_rules(own))
    return parts


def people_section(results: Results, image: Gallery) -> list[str]:
    """Whom each model fits best, by group, and their own parameters."""
    parts = []
    fitted = results.person_parameters
    if len(results.trials) and "best_for" in results.comparison:
        parts.append(
            "<p>“Best for” counts the people whom a model fits best, by " + (
                "the evidence of a fit to each person, under a prior that "
                "they share.</p>" if len(fitted) else
                "its score on their held-out answers.</p>"))
    if len(results.groups):
        table = results.groups
        parts.append(table_html(pd.DataFrame({
            "group": table.group, "language": table.language,
            "people": table.people,
            "LL an answer": table.answer_ll.map("{:.3f}".format),
            "best for": table.best_for}).sort_values("group", kind="stable")))
    if len(fitted):
        name = fitted.language.iloc[0]
        parts += [f"<p>Each person's parameters under {escape(name)}:</p>",
                  image(participants.own_parameters(
                      fitted[fitted.language == name]), "Own parameters")]
    return parts


def parameter_text(results: Results) -> str:
    """What the dots and lines are."""
    table, settings = results.parameters, results.record["settings"]
    text = "Dots are the most probable values"
    if settings.get("hold-out") == "transfer":
        text += ", from the answers in training"
    elif settings.get("folds"):
        text += (", from a fit to all the answers" if table.lower.notna().any()
                 else ", from one fit")
    if table["median"].notna().any():
        return f"{text}. Lines are 95% highest-density intervals."
    if table.lower.notna().any():
        return (f"{text}. Lines are 95% intervals from a normal approximation,"
                " which takes everyone to be alike.")
    return f"{text}. <code>compare --samples 250</code> gives intervals."


def participant_sections(results: Results, image: Gallery,
                         names: list[str]) -> list[str]:
    """How well each person is predicted, and some of them in full."""
    people = participants.summary(results, names)
    if people.empty:
        return []
    parts = [
        "<h2>Single participants</h2><p>Each point is a person. Below are "
        "the curves of " + ("those you named" if names else
                            "six, from the least accurate to the most; "
                            "<code>--participant NAME</code> shows others") +
        ". A tick is an error.</p>",
        image(participants.overview(results, people), "Participants")]
    for name in people.index[people.shown]:
        parts.append(f"<h3>Participant {escape(name)}</h3>")
        parts.append(image(participants.one_person(results, name),
                           f"Participant {name}"))
    return parts


def render(results: Results, image: Gallery, names: list[str]) -> str:
    """The whole page, with the participants of those names."""
    simulated = results.record["simulated"]
    title = TITLE + " (simulated)" * simulated
    record = json.dumps({key: value for key, value in results.record.items()
                         if key not in ("files", "made_from")},
                        indent=2, ensure_ascii=False)
    people = participant_sections(results, image, names)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width">',
        f"<title>{title}</title><style>{STYLE}</style><h1>{title}</h1>",
        notice("Simulated data: a program made up these stimuli and answers, "
               "so nothing here is about people.") * simulated,
        *study_section(results), *comparison_section(results, image),
        *difficulty_section(results, image),
        f"<h2>Parameters</h2><p>{parameter_text(results)}</p>",
        image(figures.shared_parameters(results), "Parameters by language"),
        image(figures.best_parameters(results), "Parameters of the best"),
        *concept_sections(results, image), *people,
        f"<h2>Settings</h2><pre>{escape(record)}</pre></html>"]
    return "\n".join(parts)
