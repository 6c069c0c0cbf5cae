"""Reads the folder that `mentalese compare` wrote."""
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

NAMES = ["language", "concept", "list", "parameter", "expression", "meaning"]


def read_table(path: Path) -> pd.DataFrame:
    """Reads a table, in which a name such as NA or 007 stays as it is."""
    columns = pd.read_csv(path, nrows=0).columns
    names = [name for name in columns if name in NAMES]
    table = pd.read_csv(
        path, dtype=dict.fromkeys(names, str), keep_default_na=False,
        na_values={name: [""] for name in columns if name not in names})
    for name in names:
        # The apostrophe only keeps a spreadsheet from running the name.
        table[name] = table[name].str.replace(r"^'(?=[=+@-])", "", regex=True)
    return table


@dataclass
class Results:
    """The tables of one comparison. Its rows are best first."""

    record: dict[str, Any]
    comparison: pd.DataFrame
    predictions: pd.DataFrame
    parameters: pd.DataFrame
    hypotheses: pd.DataFrame
    concepts: pd.DataFrame

    @property
    def best(self) -> str:
        """The language that predicts best."""
        return str(self.comparison.language.iloc[0])

    def title_of(self, concept: str) -> str:
        """A concept's name, and its meaning if that is known."""
        meaning = self.concepts.set_index("concept").meaning[concept]
        return f"{concept}: {meaning}" if meaning else concept


def read_results(folder: Path) -> Results:
    """Reads a finished comparison, and works out each trial's accuracy."""
    record = json.loads((folder / "run.json").read_text(encoding="utf-8"))
    if record.get("format") != 1:
        raise ValueError("this release reads version 1 of run.json only")
    if not record["finished"]:
        raise ValueError("the run is unfinished: use compare --resume")
    trials = read_table(folder / "predictions.csv")
    trials = trials[trials.yes + trials.no > 0].copy()
    trials["said_yes"] = trials.yes / (trials.yes + trials.no)
    trials["people"] = trials.said_yes.where(trials.label, 1 - trials.said_yes)
    trials["model"] = trials.p_yes.where(trials.label, 1 - trials.p_yes)
    return Results(
        record, read_table(folder / "comparison.csv"), trials,
        read_table(folder / "parameters.csv"),
        read_table(folder / "hypotheses.csv"),
        read_table(folder / "concepts.csv"))
