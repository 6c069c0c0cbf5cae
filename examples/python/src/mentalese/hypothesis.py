"""Hypotheses, and what every kind of grammar can do."""
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

import pandas as pd

from . import _core
from .progress import Progress


class Hypothesis:
    """An expression of a grammar. Two are equal if they print alike."""

    def __init__(self, grammar: "AnyGrammar", tree: _core.Tree) -> None:
        self.grammar, self._tree = grammar, tree

    def __call__(self, given: Any = None) -> Any:
        """Its output on one input, or None if it fails."""
        return self._tree.on([given])[0]

    def on(self, inputs: Iterable[Any]) -> list[Any]:
        """Its outputs on many inputs, which is quicker than a call each."""
        return self._tree.on(list(inputs))

    @property
    def size(self) -> int:
        """Its number of nodes."""
        return len(self._tree)

    def __repr__(self) -> str:
        return str(self._tree)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hypothesis) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return AnyGrammar.parse, (self.grammar, str(self))


class AnyGrammar:
    """A grammar that was declared in Python, or compiled from C++."""

    @property
    def _language(self) -> _core.Language:
        raise NotImplementedError

    def _gives(self, value: Any) -> bool:
        return True  # a compiled grammar converts it, or raises an error

    def parse(self, text: str) -> Hypothesis:
        """The hypothesis that prints as this."""
        return Hypothesis(self, self._language.parse(text))

    def rules(self) -> pd.DataFrame:
        """Each rule, with its probability."""
        return pd.DataFrame(self._language.rules(),
                            columns=["rule", "probability"])

    def behaviours(self, inputs: Iterable[Any], *, likeliest: bool = False,
                   sums: bool = False, most: int = 100_000) -> pd.DataFrame:
        """The shortest, or likeliest, hypothesis for each way of behaving.

        With sums, log_mass is that of all its expressions, of any size.
        attrs["complete"] says whether the grammar has no other behaviour.
        """
        inputs = list(inputs)
        with Progress("tabulating") as progress:
            rows, complete = self._language.tabulate(inputs, likeliest, sums,
                                                     most, progress)
        table = pd.DataFrame(
            [(Hypothesis(self, tree), tuple(tree.on(inputs)), *rest)
             for tree, *rest in rows],
            columns=["hypothesis", "outputs", "cost", "proven", "log_mass"])
        table.attrs["complete"] = complete
        return table if sums else table.drop(columns="log_mass")

    def _repr_html_(self) -> str:
        return str(self.rules().to_html(index=False))


class CompiledGrammar(AnyGrammar):
    """What mentalese::python::offer puts in an extension module."""

    def __init__(self, capsule: object, module: str, name: str) -> None:
        self._offered = _core.Language.offered(capsule)
        self._place = module, name

    @property
    def _language(self) -> _core.Language:
        return self._offered

    def __reduce__(self) -> tuple[Any, ...]:
        return _attribute, self._place


def _attribute(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def include_dir() -> str:
    """The C++ headers, for an extension module of your own."""
    return str(Path(_core.__file__).parent / "include")
