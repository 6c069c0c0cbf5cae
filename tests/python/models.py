"""Grammars that several tests use."""
from collections import namedtuple
from pathlib import Path

import mentalese as ml

ROOT = Path(__file__).resolve().parents[2]
Toy = namedtuple("Toy", "red legs")
SEEN = [(Toy(True, 2), False), (Toy(True, 4), True),
        (Toy(False, 2), False), (Toy(False, 4), False)]


def toy_grammar():
    grammar = ml.Grammar(bool)
    grammar.stock("and or not")
    grammar.add("red", bool, [ml.Input], lambda toy: toy.red, 3)
    grammar.add("biped", bool, [ml.Input], lambda toy: toy.legs == 2, 3)
    return grammar


def sums():
    """E -> x (weight 3) | (+ E E) (weight 1)."""
    grammar = ml.Grammar(int)
    grammar.argument("x", int, 3)
    grammar.stock("+")
    return grammar


def arithmetic(kind=float):
    grammar = ml.Grammar(kind)
    grammar.argument("x", kind, 4)
    grammar.stock("+ - *")
    return grammar
