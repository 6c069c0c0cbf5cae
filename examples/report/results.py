"""The results in the folder that a comparison wrote."""
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from folder import read_record, read_table, require
from student import sum_test


@dataclass
class Results:
    """The tables of one comparison. Its rows are best first."""

    record: dict[str, Any]
    comparison: pd.DataFrame
    predictions: pd.DataFrame
    parameters: pd.DataFrame
    hypotheses: pd.DataFrame
    concepts: pd.DataFrame
    # These are empty in a folder that lacks their files.
    curves: pd.DataFrame
    trials: pd.DataFrame
    groups: pd.DataFrame
    person_parameters: pd.DataFrame
    # What a learner goes through: a trial, or a set of several objects.
    step: str = "trial"

    @property
    def best(self) -> str:
        """The best of the models that give every answer a probability."""
        return str(self.predictions.language.iloc[0])

    @property
    def judged(self) -> pd.DataFrame:
        """The predictions that say how often a question is answered right."""
        return self.predictions[self.predictions.people.notna()]

    @property
    def unit(self) -> str:
        """What the intervals are over."""
        by_people = len(self.trials) and self.record["settings"].get(
            "hold-out") in ("participants", "transfer")
        return "participant" if by_people else "concept"

    def scores_by_unit(self) -> pd.DataFrame:
        """The held-out log-likelihood of each unit, by language."""
        by = [self.unit, "language"]
        if self.unit == "participant":
            return self.trials.groupby(by).log_p.sum().unstack()
        if len(self.curves):
            answered = self.curves[self.curves.held_out_ll != 0]
            return answered.set_index(by).held_out_ll.unstack()
        held_out = self.predictions[self.predictions.held_out]
        return log_likelihoods(held_out, by).unstack()

    def contrast(self, scores: pd.DataFrame, first: str,
                 second: str) -> tuple[float, float, float]:
        """The sum_test of the first's lead in the scores_by_unit."""
        converged = self.comparison.set_index("language").converged
        if not (converged[first] and converged[second]):
            return np.nan, np.nan, np.nan
        return sum_test(scores[first] - scores[second])

    def title_of(self, concept: str) -> str:
        """A concept's name, and its meaning if that is known."""
        meaning = self.concepts.set_index("concept").meaning[concept]
        return f"{concept}: {meaning}" if meaning else concept


def log_likelihoods(trials: pd.DataFrame, by: list[str]) -> pd.Series:
    """Of each group of predictions. An answer nobody gave costs nothing."""
    with np.errstate(divide="ignore"):
        each = (trials.yes * np.log(trials.p_yes.where(trials.yes > 0, 1)) +
                trials.no * np.log1p(-trials.p_yes.where(trials.no > 0, 0)))
    # The groups' own sum is compensated, which turns -inf into NaN.
    return each.groupby([trials[name] for name in by]).agg(
        lambda group: group.to_numpy().sum())


def check_agreement(results: Results) -> None:
    """Catches lost or altered rows, of which version 1 has no checksum."""
    table, trials = results.comparison, results.predictions
    short = "rows are missing or altered"
    require(trials.p_yes.between(0, 1 + 1e-12).all(), "predictions.csv",
            "a probability is not from 0 to 1")
    require(trials.notna().all(axis=None), "predictions.csv", short)
    require(len(table) and set(trials.language) <= set(table.language),
            "comparison.csv", short)
    scores = log_likelihoods(trials, ["language", "held_out"])
    fitted = results.parameters.language.value_counts()
    for row in table.itertuples():
        found = [scores.get((row.language, held_out), np.nan)
                 for held_out in (True, False)]
        require(np.allclose(found, [row.held_out_ll, row.train_ll], rtol=1e-9,
                            equal_nan=True), "predictions.csv",
                f"{short}: they do not give the scores of comparison.csv")
        require(fitted.get(row.language, 0) == row.free_parameters,
                "parameters.csv", short)
    concepts = set(trials.concept[trials.held_out])
    require(set(results.concepts.concept) == concepts, "concepts.csv", short)
    require(set(results.hypotheses.concept) in (set(), concepts),
            "hypotheses.csv", short)


def with_shares(trials: pd.DataFrame) -> pd.DataFrame:
    """The answered predictions, and accuracies where there is a label."""
    # Older folders lack these columns.
    usual = {"answer": "yes", "other_answer": "no", "stimulus": ""}
    trials = trials.assign(**{name: value for name, value in usual.items()
                              if name not in trials})
    trials = trials[trials.yes + trials.no > 0]
    partial = trials.language[trials.p_yes.isna()].unique()
    trials = trials[~trials.language.isin(partial)].copy()
    require(len(trials), "predictions.csv",
            "no model gives the probability of every possible answer")
    trials["answers"] = trials.yes + trials.no
    trials["said_yes"] = trials.yes / trials.answers
    trials["feedback"] = trials.label.notna()
    label = trials["label"] = trials.label.eq(True)
    judged = trials.feedback & (label | trials.other_answer.ne(""))
    for name, share in ("people", trials.said_yes), ("model", trials.p_yes):
        trials[name] = share.where(label, 1 - share).where(judged)
    trials["right_answer"] = trials.answer.where(
        label, trials.other_answer).where(judged)
    return trials


def with_accuracy(answers: pd.DataFrame,
                  objects: pd.DataFrame) -> pd.DataFrame:
    """Single answers, with whether each is right and its chance of that."""
    if "answer" not in answers:
        answers["answer"] = answers.response.map(
            {"true": "yes", "false": "no"})
    keys = ["concept", "list", "set", "object"]
    facts = ["right_answer", "other_answer", "stimulus"]
    answers = answers.merge(objects.groupby(keys)[facts].first(), on=keys,
                            how="left")
    answers["feedback"] = answers.right_answer.notna()
    right = answers.answer == answers.right_answer
    answers["right"] = right.astype(float).where(answers.feedback)
    if_wrong = 1 - answers.p_response
    if answers.other_answer.eq("").any():
        keys.append("language")
        if_wrong = answers[keys].merge(objects.groupby(keys).model.mean(),
                                       on=keys, how="left").model
    answers["model"] = answers.p_response.where(right, if_wrong).where(
        answers.feedback)
    with np.errstate(divide="ignore"):
        answers["log_p"] = np.log(answers.p_response)
    return answers


def retest(results: Results) -> None:
    """The intervals of versions 1 and 2 are too narrow over few units."""
    table, scores = results.comparison, results.scores_by_unit()
    table[["difference_lower", "difference_upper", "p_value"]] = [
        results.contrast(scores, name, results.best)
        for name in table.language]
    table["p_corrected"] = (table.p_value *
                            max(len(table) - 1, 1)).clip(upper=1)


def read_results(folder: Path) -> Results:
    """Reads a finished comparison, and works out each trial's accuracy."""
    record = read_record(folder)
    tables = [read_table(folder, f"{name}.csv", record) for name in
              ["comparison", "predictions", "parameters", "hypotheses",
               "concepts"]]
    tables += [read_table(folder, file, record)
               if file in record.get("files", {}) else pd.DataFrame()
               for file in ["curves.csv", "trials.csv", "groups.csv",
                            "person_parameters.csv"]]
    results = Results(record, *tables)
    if record["format"] == 1:
        check_agreement(results)
    trials = results.predictions = with_shares(results.predictions)
    if trials["object"].max() > 1:
        results.step = "set"
    if len(results.trials):
        results.trials = with_accuracy(results.trials, trials)
    if record["format"] < 3:
        retest(results)
    return results


def weighted_mean(trials: pd.DataFrame, column: str, by: Any) -> pd.Series:
    """The mean of a column of predictions, over the answers of each group."""
    return ((trials[column] * trials.answers).groupby(by).sum() /
            trials.answers.groupby(by).sum())


def chance_of(results: Results) -> float:
    """The log-probability of a held-out answer, if all are equally likely."""
    trials = results.predictions
    trials = trials[trials.held_out & (trials.language == results.best)]
    is_choice = trials.other_answer.eq("")
    options = trials.groupby("concept").answer.transform("nunique")
    given = trials.yes.where(is_choice, trials.answers)
    return -float(np.average(np.log(options.where(is_choice, 2)),
                             weights=given))


def correlation(a: pd.Series, b: pd.Series) -> float:
    """NaN for a constant, or for two points, which always lie on a line."""
    varies = min(a.nunique(), b.nunique()) > 1
    return float(a.corr(b, min_periods=3)) if varies else np.nan
