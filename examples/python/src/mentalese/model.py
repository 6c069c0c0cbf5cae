"""A grammar with its data: searching, sampling and exact posteriors."""
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from .hypothesis import AnyGrammar, Hypothesis
from .progress import Progress


@dataclass
class Data:
    """Inputs, with an account of how what was seen of them came about."""

    inputs: list[Any]
    method: str
    rest: tuple[Any, ...]


def noisy_labels(examples: Iterable[tuple[Any, bool]], alpha: float = .75,
                 gamma: float = .5) -> Data:
    """Labels that follow the hypothesis with probability alpha.

    Any other is true with probability gamma.
    """
    pairs = list(examples)
    if any(label not in (True, False) for _, label in pairs):
        raise TypeError("each label must be True or False")
    return Data([given for given, _ in pairs], "of_labels",
                ([bool(label) for _, label in pairs], alpha, gamma))


def positive_examples(examples: Iterable[Any], domain: Iterable[Any],
                      alpha: float = .9) -> Data:
    """Random members of the concept, or else of the whole domain."""
    inputs = list(domain)
    return Data(inputs, "of_positives",
                ([inputs.index(one) for one in examples], alpha))


def noisy_outputs(examples: Iterable[tuple[Any, Any]], alpha: float = .99,
                  sd: float | None = None) -> Data:
    """Outputs that are right with probability alpha, or have normal noise.

    An sd of 0 stands for one that is unknown.
    """
    pairs = list(examples)
    return Data([given for given, _ in pairs], "of_outputs",
                ([seen for _, seen in pairs], alpha if sd is None else None,
                 sd or 0))


@dataclass(repr=False)
class Found:
    """The best hypotheses, the best ideas, and whether to trust them."""

    hypotheses: pd.DataFrame
    ideas: pd.DataFrame
    settled: bool
    exact: bool
    steps: int

    @property
    def best(self) -> Hypothesis:
        """The most probable hypothesis."""
        best: Hypothesis = self.hypotheses.hypothesis.iloc[0]
        return best

    def _shown(self, form: str) -> str:
        table = self.ideas if len(self.ideas) else self.hypotheses
        with pd.option_context("display.max_colwidth", None):
            return str(getattr(table, form)(index=False)) + (
                "\nThe search has not settled." * (not self.settled))

    def __repr__(self) -> str:
        return self._shown("to_string")

    def _repr_html_(self) -> str:
        return self._shown("to_html")


class Model:
    """A grammar, whose weights are the prior, and a likelihood.

    That is stock data, or a function from a hypothesis to its logarithm.
    """

    def __init__(self, grammar: AnyGrammar,
                 data: Data | Callable[[Hypothesis], float],
                 size_cap: int = 1000) -> None:
        self.grammar, self.data, self.size_cap = grammar, data, size_cap
        self._language = grammar._language
        if isinstance(data, Data):
            for seen in data.rest[0] if data.method == "of_outputs" else ():
                if not grammar._gives(seen):
                    raise TypeError(f"the output {seen!r:.100} is not of the "
                                    "type that the grammar gives")
            self._model = getattr(self._language, data.method)(data.inputs,
                                                               *data.rest)
        elif callable(data):
            self._model = self._language.of_function(
                lambda tree: float(data(Hypothesis(grammar, tree))))
        else:
            raise TypeError("a model needs stock data, or a function")

    def _trees(self, given: Iterable[Hypothesis | str]) -> list[_core.Tree]:
        return [self._language.parse(str(one)) for one in
                ([given] if isinstance(given, str) else given)]

    def _table(self, rows: list[Any], shares: bool = True) -> pd.DataFrame:
        table = pd.DataFrame(
            [(Hypothesis(self.grammar, tree), *rest) for tree, *rest in rows],
            columns=["hypothesis", "log_prior", "log_likelihood", "posterior"])
        return table if shares else table.drop(columns="posterior")

    def score(self, hypotheses: Iterable[Hypothesis | str]) -> pd.DataFrame:
        """The prior and likelihood of hypotheses of your own."""
        return self._table(self._model.score(self._trees(hypotheses)), False)

    def search(self, steps: int | None = None, seconds: float = math.inf, *,
               top: int = 10, starts: Iterable[Hypothesis | str] = (),
               seed: int = 1, threads: int = 1) -> Found:
        """The best hypotheses. By default it takes 500,000 steps.

        It breeds from any starts. Ctrl-C gives the best so far.
        """
        if steps is None:
            steps = 500_000 if seconds == math.inf else 2 ** 64 - 1
        return self._search(int(steps), seconds, top, seed, threads,
                            self._trees(starts), False)

    def enumerate(self, top: int = 10) -> Found:
        """The exact posterior over every expression within the size cap."""
        return self._search(1, math.inf, top, 1, 1, [], True)

    def _search(self, steps: int, seconds: float, top: int, seed: int,
                threads: int, starts: list[_core.Tree], whole: bool) -> Found:
        with Progress("searching", seconds) as progress:
            best, ideas, *rest = self._model.search(
                steps, seconds, top, seed, threads, self.size_cap, starts,
                whole, progress)
        return Found(self._table(best), self._table(ideas), *rest)

    def sample(self, count: int, *, burn: int = 1000, thin: int = 1,
               seed: int = 1) -> pd.DataFrame:
        """Draws from the posterior, by parallel tempering."""
        if thin < 1:
            raise ValueError("thin must be at least 1")
        with Progress("sampling") as progress:
            return self._table(self._model.sample(
                count, burn, thin, seed, self.size_cap, progress), False)

    def exact(self, asked: Iterable[Any] = ()) -> pd.DataFrame:
        """The posterior of each behaviour, over the whole language.

        The outputs are on the inputs that are asked about, and then on the
        data's. attrs["log_evidence"] is the log probability of the data.
        """
        if not isinstance(self.data, Data) or self.size_cap < 1000:
            raise TypeError("exact sums need stock data, and no size cap")
        table = self.grammar.behaviours([*asked, *self.data.inputs], sums=True)
        table["log_likelihood"] = self.score(table.hypothesis).log_likelihood
        scores = table.log_mass + table.log_likelihood
        evidence = np.logaddexp.reduce(scores.to_numpy())
        table["posterior"] = np.exp(scores - evidence)
        table.attrs["log_evidence"] = float(evidence)
        return table.sort_values("posterior", ascending=False)
