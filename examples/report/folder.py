"""Reads the files of a comparison, and refuses any that is damaged."""
import io
import json
import zlib
from pathlib import Path
from typing import Any

import pandas as pd

NAMES = ["language", "concept", "list", "parameter", "expression", "meaning",
         "participant", "response", "answer", "other_answer", "stimulus",
         "group"]
FLAGS = ["label", "held_out", "converged", "prior_sums", "boolean",
         "looks_ahead", "near_the_cap", "feedback", "best"]
COLUMNS = {
    "comparison.csv": "language held_out_ll train_ll free_parameters "
    "r2_response r2_mean difference difference_lower difference_upper "
    "p_value p_corrected repeats_sd converged prior_sums",
    "predictions.csv": "language concept list set object p_yes yes no label "
    "held_out",
    "trials.csv": "language participant concept list set object response "
    "p_response",
    "curves.csv": "language concept held_out_ll errors people_errors",
    "parameters.csv": "language parameter map lower upper r_hat median",
    "hypotheses.csv": "language concept list expression sets posterior",
    "groups.csv": "language group people answers answer_ll best_for",
    "person_parameters.csv": "language participant group parameter map",
    "concepts.csv": "concept meaning boolean logistic_in_sample_ll"}


def require(holds: Any, file: str, trouble: str) -> None:
    """Raises an error that names the file, unless something holds."""
    if not holds:
        raise ValueError(f"{file}: {trouble}")


def read_record(folder: Path) -> dict[str, Any]:
    """The run.json of a finished run, of version 1 to 3."""
    try:
        record = json.loads((folder / "run.json").read_bytes())
        require(record["format"] in (1, 2, 3), "run.json",
                "this release reads versions 1 to 3 only")
        require(record["finished"], "run.json",
                "the run is unfinished: use compare --resume")
        record["simulated"] = bool(record["simulated"])
        if record["format"] > 1:
            record["files"] = {file["name"]: file["sum"]
                               for file in record["files"]}
    except (KeyError, TypeError, json.JSONDecodeError, UnicodeError):
        raise ValueError("run.json: the file is damaged") from None
    return dict(record)


def parse_column(name: str, cells: pd.Series, version: int) -> pd.Series:
    """A column, in which a name such as NA or 007 stays as it is."""
    if name in FLAGS:
        if not cells.isin(["true", "false", ""]).all():
            raise ValueError(f"'{name}' is not true or false")
        return cells.map({"true": True, "false": False})
    if name in NAMES or name == "simulated":
        # The apostrophe only keeps a spreadsheet from running the name.
        guard = r"^'(?=[=+@\t\r-])" if version == 1 else r"^'(?='*[=+@\t\r-])"
        return cells.str.replace(guard, "", regex=True)
    return pd.to_numeric(cells)


def parse_table(content: bytes, version: int) -> pd.DataFrame:
    """A table. It may have millions of rows, but has few distinct cells."""
    table = pd.read_csv(io.BytesIO(content), dtype=object, na_filter=False)
    for name, column in table.items():
        codes, distinct = pd.factorize(column)
        table[name] = parse_column(name, pd.Series(distinct, dtype=object),
                                   version).to_numpy()[codes]
    return table


def read_table(folder: Path, file: str,
               record: dict[str, Any]) -> pd.DataFrame:
    """One of the run's tables, if it is as the run wrote it."""
    content = (folder / file).read_bytes()
    require(content.endswith(b"\n"), file, "the file is cut short")
    if record["format"] > 1:
        require(record["files"].get(file) ==
                f"{len(content)}:{zlib.crc32(content):08x}", file,
                "the file is cut short, or has changed since the run wrote "
                "it; move it away, and use compare --resume")
    try:
        table = parse_table(content, record["format"])
    except ValueError as error:
        raise ValueError(f"{file}: the file is damaged ({error})") from None
    for column in COLUMNS[file].split():
        require(column in table, file, f"there is no column '{column}'")
    return table
