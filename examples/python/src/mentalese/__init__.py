"""Probabilistic language-of-thought models. See docs/python.md."""
from ._core import Error
from .grammar import Function, Grammar, Input, Nonterminal
from .hypothesis import CompiledGrammar, Hypothesis, include_dir
from .model import (Found, Model, noisy_labels, noisy_outputs,
                    positive_examples)
from .study import Comparison, Fitted, compare, fit

__all__ = ["Comparison", "CompiledGrammar", "Error", "Fitted", "Found",
           "Function", "Grammar", "Hypothesis", "Input", "Model",
           "Nonterminal", "compare", "fit", "include_dir", "noisy_labels",
           "noisy_outputs", "positive_examples"]
