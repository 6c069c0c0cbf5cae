"""Seconds until a hypothesis is as probable as the one that made the data.

The problems are simulated. Each is a random expression of 11 nodes, which
none of up to 7 nodes can match.
"""
import builtins
import math
import operator
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from typing import Any

import pandas as pd

import mentalese as ml

PROBLEMS, PATIENCE, STEPS = 9, 20, 300_000
Pairs = list[tuple[Any, Any]]


@dataclass
class Family:
    """A grammar, its inputs, and the log probability of one observation."""

    name: str
    kind: type
    branches: dict[str, tuple[int, Callable[..., Any]]]
    leaves: dict[str, tuple[float, Callable[[Any], Any]]]
    inputs: list[Any]
    data: Callable[[Pairs], Any]
    log_probability: Callable[[Any, Any], float]

    def model(self, pairs: Pairs, stock: bool, cap: int = 1000) -> ml.Model:
        grammar = ml.Grammar(self.kind)
        for name, (arity, function) in self.branches.items():
            if stock:
                grammar.stock(name)
            else:
                grammar.add(name, self.kind, [self.kind] * arity, function)
        for name, (weight, function) in self.leaves.items():
            grammar.add(name, self.kind, [ml.Input], function, weight)
        return ml.Model(grammar, self.data(pairs), cap)

    def expression(self, size: int, draw: random.Random) -> str:
        if size == 1:
            return draw.choice([*self.leaves])
        name = draw.choice([name for name, (arity, _) in self.branches.items()
                            if arity == 2])
        left = draw.randrange(1, size - 1, 2)
        return (f"({name} {self.expression(left, draw)} "
                f"{self.expression(size - 1 - left, draw)})")

    def problem(self, draw: random.Random) -> tuple[Pairs, float]:
        """Some data, and the score to reach."""
        while True:
            text = self.expression(11, draw)
            truth = self.model([], True).grammar.parse(text)
            pairs = list(zip(self.inputs, truth.on(self.inputs)))
            goal = score_of(self.model(pairs, True).score([text]))
            small = self.model(pairs, True, 7).enumerate()
            if score_of(small.hypotheses) < goal:
                return pairs, goal - 1e-6


def score_of(table: pd.DataFrame) -> float:
    return float(table.log_prior[0] + table.log_likelihood[0])


def bit(place: int) -> Callable[[int], bool]:
    return lambda bits: bits >> place & 1 == 1


def normal(seen: float, given: float) -> float:
    return -((seen - given) * (seen - given) + math.log(2 * math.pi)) / 2


FAMILIES = [
    Family("concepts", bool,
           {"and": (2, operator.and_), "or": (2, operator.or_),
            "not": (1, operator.not_)},
           {name: (1, bit(place)) for place, name in enumerate("abcdef")},
           [*range(64)], lambda pairs: ml.noisy_labels(pairs, .9),
           lambda seen, given: math.log(.95 if seen == given else .05)),
    Family("formulas", float,
           {"+": (2, operator.add), "-": (2, operator.sub),
            "*": (2, operator.mul)},
           {"x": (3, float), "1": (1, lambda _: 1.), "2": (1, lambda _: 2.)},
           [i / 4 - 4 for i in range(32)],
           lambda pairs: ml.noisy_outputs(pairs, sd=1),
           normal)]


def until(goal: float, search: Callable[[int], float]) -> float:
    """Searches with ever more steps, and counts every attempt."""
    start = time.perf_counter()
    for power in count():
        if search(1000 << 2 * power) >= goal:
            break
        if time.perf_counter() - start > PATIENCE:
            return math.inf
    return time.perf_counter() - start


def lotlib(family: Family, pairs: Pairs, goal: float, seed: int) -> float:
    """One chain of LOTlib3's, with the same prior and likelihood."""
    grammar = import_module("LOTlib3.Grammar").Grammar(start="E")
    for i, (arity, function) in enumerate(family.branches.values()):
        setattr(builtins, f"branch{i}_", function)
        grammar.add_rule("E", f"branch{i}_", ["E"] * arity, 1.)
    for i, (weight, function) in enumerate(family.leaves.values()):
        setattr(builtins, f"leaf{i}_", function)
        grammar.add_rule("E", f"leaf{i}_", ["x"], weight)
    base = import_module("LOTlib3.Hypotheses.LOTHypothesis").LOTHypothesis
    hypothesis = type("Hypothesis", (base,), {
        "compute_single_likelihood": lambda self, pair:
            family.log_probability(pair[1], self(pair[0]))})
    samplers = import_module("LOTlib3.Samplers.MetropolisHastings")
    random.seed(seed)
    start = time.perf_counter()
    for one in samplers.MetropolisHastingsSampler(hypothesis(grammar), pairs):
        if one.posterior_score >= goal:
            return time.perf_counter() - start
        if time.perf_counter() - start > PATIENCE:
            break
    return math.inf


def times(family: Family, seed: int) -> dict[str, float]:
    pairs, goal = family.problem(random.Random(seed))
    compiled = getattr(import_module("compiled"), family.name)

    def in_python(stock: bool) -> Callable[[int], float]:
        return lambda steps: score_of(
            family.model(pairs, stock).search(steps, seed=seed).hypotheses)

    searches: dict[str, Callable[[int], float]] = {
        "C++": lambda steps: float(compiled(pairs, steps, seed)),
        "stock": in_python(True), "Python": in_python(False)}
    row = {}
    for name, search in searches.items():
        row[name] = until(goal, search)
        start = time.perf_counter()
        search(STEPS)
        row[f"{name}, {STEPS} steps"] = time.perf_counter() - start
    if find_spec("LOTlib3"):
        row["LOTlib3"] = lotlib(family, pairs, goal, seed)
    return row


if __name__ == "__main__":
    for each in FAMILIES:
        rows = pd.DataFrame(times(each, seed) for seed in range(PROBLEMS))
        rows.loc["median"] = rows.median()
        print(each.name, rows.to_string(float_format="%.4f"), sep="\n")
