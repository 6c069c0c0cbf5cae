"""Fitting grammars to people's answers, from and to pandas tables."""
import shutil
import subprocess
import sys
import weakref
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any

import pandas as pd

from . import _core
from .hypothesis import AnyGrammar
from .progress import Progress

Noise = Callable[[Any, Any], float] | None


def comparable(value: Any) -> Any:
    """The same for a cell and for what the reader makes of it."""
    try:
        return float(str(value))
    except ValueError:
        return str(value).strip().lower()


class Study:
    """A table, as the core has read it. `reading` is for the reader."""

    def __init__(self, table: pd.DataFrame, reading: dict[str, Any]) -> None:
        self.reading, self.originals = reading, {}
        for name in table:
            values = table[name].dropna().drop_duplicates().tolist()
            self.originals[str(name).lower()] = {
                **{comparable(one): one for one in values},
                **{str(one).lower(): one for one in values}}
        with TemporaryDirectory() as folder:
            table.to_csv(path := f"{folder}/table.csv", index=False)
            self.core = _core.Study(path, reading)
        self.stimulus: Any = namedtuple(  # type: ignore[misc]
            "Stimulus", reading["features"], rename=True)

    def original(self, column: str, text: str) -> Any:
        """A cell, as the user's table has it."""
        known = self.originals[column.lower()]
        return known.get(text.lower(), known.get(comparable(text)))

    def candidate(self, name: str, model: AnyGrammar | str,
                  distance: Noise) -> _core.Candidate:
        """A built-in model by its name, or the ideal learner of a grammar."""
        if isinstance(model, str):
            made: _core.Candidate = self.core.stock(model, name)
            return made
        options = []
        if not model._language.is_boolean():
            options = self.reading["options"]
        distances = [distance(a, b) for a in options
                     for b in options] if distance else []
        made = self.core.of_grammar(
            name, model._language, lambda values: self.stimulus(*(
                self.original(one, values[one.lower()])
                for one in self.reading["features"])), options, distances)
        return made


def reading_of(table: pd.DataFrame, models: list[Any], features: Sequence[str],
               settings: dict[str, Any]) -> dict[str, Any]:
    """Takes the reader's options out of the settings."""
    columns = dict(settings.pop("columns", {}))
    options = settings.pop("categories", None)
    if options is None and any(not isinstance(one, str) and
                               not one._language.is_boolean()
                               for one in models):
        cells = pd.concat([table[columns.get(role, role)]
                           for role in ("label", "response")])
        options = sorted(cells.dropna().convert_dtypes().unique().tolist())
    return dict(features=list(features), columns=columns, options=options,
                positive=str(settings.pop("positive", "")),
                categories=options and [str(one) for one in options])


class Comparison:
    """Each file of a comparison's folder is an attribute, such as trials."""

    def __init__(self, out: str | Path | None) -> None:
        self.folder = Path(out or mkdtemp())
        if not out:
            weakref.finalize(self, shutil.rmtree, self.folder)
        self.design = ""

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name.startswith("_") or name == "folder" or not (
                self.folder / f"{name}.csv").exists():
            raise AttributeError(f"the comparison has no table '{name}'")
        return pd.read_csv(self.folder / f"{name}.csv", keep_default_na=False,
                           na_values=[""])

    @property
    def ranking(self) -> pd.DataFrame:
        """A row for each model, best first."""
        return self.comparison.dropna(axis=1, how="all")

    def report(self, page: str | Path = "report.html") -> Path:
        """Writes the report, and gives its path."""
        done = subprocess.run(
            [sys.executable, Path(_core.__file__).parent / "report",
             self.folder, f"--out={page}"], capture_output=True, text=True)
        if done.returncode != 0:
            raise _core.Error(done.stderr.strip())
        return Path(page)

    def __repr__(self) -> str:
        return str(self.ranking.to_string(index=False))

    def _repr_html_(self) -> str:
        return str(self.ranking.to_html(index=False))


def compare(table: pd.DataFrame,
            models: Mapping[str, AnyGrammar | str] | Sequence[str],
            features: Sequence[str], *, distance: Noise = None,
            out: str | Path | None = None, resume: bool = False,
            **settings: Any) -> Comparison:
    """Ranks models by how well they predict answers that are held out.

    A model is a grammar, or the name of a built-in one. The settings are
    the program's flags, such as folds=3, columns={...} and positive="A".
    With resume, it goes on from what a stopped run had finished in out.
    """
    named = (dict(models) if isinstance(models, Mapping) else
             {name: name for name in models})
    study = Study(table, reading_of(table, [*named.values()], features,
                                    settings))
    result = Comparison(out)
    result.design = study.core.design()
    with Progress("comparing") as progress:
        study.core.compare([study.candidate(*one, distance) for one in
                            named.items()], settings, str(result.folder),
                           resume, progress)
    return result


class Fitted:
    """A model with its parameters, which predicts other people's answers."""

    def __init__(self, study: Study, model: AnyGrammar | str, distance: Noise,
                 settings: dict[str, Any]) -> None:
        self._study, self._settings = study, settings
        self._candidate = study.candidate("model", model, distance)
        self.design: str = study.core.design()
        with Progress("fitting") as progress:
            self.values, self.log_likelihood, self.converged = study.core.fit(
                self._candidate, settings, progress)
        self.parameters = pd.DataFrame(self.values.items(),
                                       columns=["parameter", "value"])

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """The probability of each answer in a table of the same kind."""
        study, answers = self._study, self._study.core.answers()
        other = Study(table, study.reading | (
            {"categories": answers} if study.core.has_options() else
            {"positive": answers[1]}))
        for name, known in other.originals.items():
            study.originals.setdefault(name, {}).update(known)
        with Progress("predicting") as progress:
            return pd.DataFrame(study.core.predict(
                self._candidate, self._settings, self.values, other.core,
                progress), columns="participant concept set object answer "
                                   "p_response".split())

    def __repr__(self) -> str:
        return (f"log-likelihood {self.log_likelihood:.1f}" +
                ", not converged" * (not self.converged) +
                f"\n{self.parameters.to_string(index=False)}")

    def _repr_html_(self) -> str:
        return (f"<p>{repr(self).splitlines()[0]}</p>"
                f"{self.parameters.to_html(index=False)}")


def fit(table: pd.DataFrame, model: AnyGrammar | str, features: Sequence[str],
        *, distance: Noise = None, **settings: Any) -> Fitted:
    """Fits one model to all of a table's answers. See compare."""
    return Fitted(Study(table, reading_of(table, [model], features, settings)),
                  model, distance, settings)
