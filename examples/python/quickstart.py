"""Learns which toys belong, from four examples."""
from collections import namedtuple

import mentalese as ml

Toy = namedtuple("Toy", "red legs")

grammar = ml.Grammar(bool)
grammar.stock("and or not")
grammar.add("red", bool, [ml.Input], lambda toy: toy.red, weight=3)
grammar.add("biped", bool, [ml.Input], lambda toy: toy.legs == 2, weight=3)

seen = [(Toy(True, 2), False), (Toy(True, 4), True),
        (Toy(False, 2), False), (Toy(False, 4), False)]
found = ml.Model(grammar, ml.noisy_labels(seen, alpha=.999)).search(100_000)
print(found.best)
print(found)
