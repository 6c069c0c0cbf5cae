"""Declaring grammars, and what their hypotheses give."""
import math
import pickle
import subprocess
import sys
import unittest
from collections import Counter

import numpy as np

import mentalese as ml
from models import Toy, arithmetic, sums, toy_grammar


class Values(unittest.TestCase):
    def test_weights_print_as_probabilities(self):
        self.assertEqual([*sums().rules().probability], [.75, .25])

    def test_stock_rules_agree_with_python(self):
        grammar = arithmetic()
        grammar.stock("/ if square sqrt exp log sin cos")
        grammar.stock("< =", bool, arguments=[float, float])
        grammar.stock("and or not implies iff", bool)
        grammar.reals()
        low, high = "(< x 2.0)", "(< 1.0 x)"
        tests = {f"(and {low} {high})": lambda x: 1 < x < 2,
                 f"(or (not {low}) (= x 0.5))": lambda x: x >= 2 or x == .5,
                 f"(implies {low} {high})": lambda x: x > 1,
                 f"(iff {low} {high})": lambda x: (x < 2) == (x > 1)}
        cases = {f"(if {text} 1.0 0.0)": test for text, test in tests.items()}
        cases |= {f"({name} x)": getattr(math, name)
                  for name in "sqrt exp log sin cos".split()}
        cases["(/ (- x 3.0) (+ (square x) (* x 2.0)))"] = (
            lambda x: (x - 3) / (x * x + x * 2))
        inputs = [.5, 1, 1.5, 2, 7.25]
        for text, function in cases.items():
            with self.subTest(text):
                np.testing.assert_allclose(grammar.parse(text).on(inputs),
                                           [*map(function, inputs)], 1e-14)

    def test_annotations_give_the_types_and_none_is_a_failure(self):
        grammar = ml.Grammar(list)
        grammar.argument("xs", list)
        grammar.integers(int, 0, 9)

        @grammar.rule()
        def head(xs: list) -> int | None:
            return xs[0] if xs else None

        @grammar.rule()
        def push(x: int, xs: list) -> list:
            xs.append(x)  # which must not reach the list that is kept
            return xs

        rule = grammar.parse("(push (head xs) (push 7 xs))")
        self.assertEqual(rule.on([[1, 2], [], [1, 2]]),
                         [[1, 2, 7, 1], None, [1, 2, 7, 1]])

    def test_equal_outputs_match_however_they_were_made(self):
        word = "".join(["a", "b"])
        for given, seen in [([word, word], ["ab", "".join(["a", "b"])]),
                            ({"x": 1, "y": [2]}, {"y": [2], "x": 1}),
                            ({0, 8}, {8, 0}), ("ab", np.str_("ab")),
                            ([1, 2], [*np.arange(1, 3)])]:
            grammar = ml.Grammar(type(given))
            grammar.argument("x", type(given))
            model = ml.Model(grammar, ml.noisy_outputs([(given, seen)]))
            self.assertGreater(model.score("x").log_likelihood[0], -.1, given)

    def test_objects_keep_their_identity_and_show_their_changes(self):
        class Thing:
            size = 1

        grammar = ml.Grammar(bool)
        grammar.argument("things", list)
        grammar.add("first", Thing, [list], lambda things: things[0])
        grammar.add("last", Thing, [list], lambda things: things[-1])
        grammar.add("big", bool, [Thing], lambda thing: thing.size > 1)
        grammar.stock("=", arguments=[Thing, Thing])
        a, b = Thing(), Thing()
        a.other, b.other = b, a
        same = grammar.parse("(= (first things) (last things))")
        self.assertEqual(same.on([[a, b], [a, b, a]]), [False, True])
        big = grammar.parse("(big (first things))")
        self.assertFalse(big([a]))
        a.size = 2
        self.assertTrue(big([a]))

    def test_a_whole_number_is_exact_or_fails(self):
        square = arithmetic(int).parse("(* x x)")
        self.assertEqual(square.on([2 ** 26 + 1, 2 ** 27 + 1]),
                         [(2 ** 26 + 1) ** 2, None])

    def test_nested_quantifiers(self):
        person = ml.Nonterminal("Person", str)
        grammar = ml.Grammar(bool)
        grammar.stock("and")
        grammar.variable(person)
        grammar.value("everyone", tuple, ("a", "b", "c"))
        grammar.add("x", person, [ml.Input], lambda pair: pair[0])
        grammar.add("y", person, [ml.Input], lambda pair: pair[1])
        grammar.add("parent", bool, [person, person],
                    lambda a, b: a + b in ("ab", "bc"))
        grammar.quantifier("exists", person, tuple)
        grammar.quantifier("forall", person, tuple)
        grammar.quantifier("most", person, tuple, lambda k, n: 2 * k > n)
        pairs = [a + b for a in "abc" for b in "abc"]
        grandparent = grammar.parse(
            "(exists (lambda x1 (and (parent x x1) (parent x1 y))) everyone)")
        self.assertEqual([one for one in pairs if grandparent(one)], ["ac"])
        for name, holds in ("most", True), ("forall", False):
            have_a_child = grammar.parse(
                f"({name} (lambda x1 (exists (lambda x2 (parent x1 x2)) "
                "everyone)) everyone)")
            self.assertIs(have_a_child("ab"), holds)

    def test_a_primitive_takes_a_lambda(self):
        grammar = ml.Grammar(tuple)
        grammar.argument("xs", tuple)
        grammar.variable(int)
        grammar.integers(int, 1, 3)
        grammar.stock("+ *", int)
        grammar.add("map", tuple, [ml.Function([int], int), tuple],
                    lambda f, xs: tuple(map(f, xs)))
        data = [(xs, tuple(2 * x + 1 for x in xs)) for xs in [(1, 5), (4,)]]
        best = ml.Model(grammar, ml.noisy_outputs(data)).search(20_000).best
        self.assertEqual(best((10, 0)), (21, 1))


class Calls(unittest.TestCase):
    def test_once_for_each_distinct_argument(self):
        calls = Counter()
        grammar = sums()
        grammar.add("half", int, [int],
                    lambda x: calls.update([x]) or x // 2)
        data = ml.noisy_outputs([(x, x * x) for x in range(9)])
        ml.Model(grammar, data).search(20_000)
        self.assertGreater(len(calls), 20)
        self.assertEqual(max(calls.values()), 1)

    def test_once_for_a_whole_column(self):
        sizes = []
        grammar = arithmetic()
        grammar.add("tanh", float, [float],
                    lambda x: sizes.append(len(x)) or np.tanh(x), arrays=True)
        data = [(x, x * math.tanh(x)) for x in np.linspace(-2, 2, 50)]
        model = ml.Model(grammar, ml.noisy_outputs(data, sd=.01))
        scores = model.score(["(* x (tanh x))"])
        self.assertEqual(sizes, [50])
        self.assertAlmostEqual(scores.log_likelihood[0],
                               -50 * math.log(.01 * math.sqrt(2 * math.pi)))


class Pickles(unittest.TestCase):
    def test_a_new_process_calls_a_hypothesis(self):
        grammar = sums()
        grammar.add("twice", int, [int], lambda x: 2 * x)
        code = ("import pickle, sys; h = pickle.load(sys.stdin.buffer); "
                "print(h, h(5))")
        out = subprocess.check_output(
            [sys.executable, "-c", code],
            input=pickle.dumps(grammar.parse("(+ x (twice x))")))
        self.assertEqual(out.decode().strip(), "(+ x (twice x)) 15")

    def test_a_hypothesis_outlives_a_change_to_its_grammar(self):
        grammar = toy_grammar()
        before = grammar.parse("(not red)")
        grammar.stock("iff")
        self.assertEqual(grammar.parse("(not red)"), before)
        self.assertIs(before(Toy(False, 2)), True)


class Mistakes(unittest.TestCase):
    def test_a_declaration_that_is_wrong_names_its_rule(self):
        for name, declare in {
                "odd": lambda g: g.add("odd", "bool", [], bool),
                "heavy": lambda g: g.value("heavy", bool, True, math.nan),
                "xor": lambda g: g.stock("xor"),
                "sin": lambda g: g.stock("sin"),
                "red": lambda g: g.value("a red", bool, True),
                "not": lambda g: g.stock("not"),
                "most": lambda g: g.quantifier("most", str, list),
                "big": lambda g: (g.add("big", bool, [int], bool), g.rules()),
                "int has no way to end": lambda g: (g.stock("+", int),
                                                    g.rules())}.items():
            with self.subTest(name), self.assertRaisesRegex(
                    (TypeError, ValueError), name):
                declare(toy_grammar())

    def test_a_value_of_the_wrong_type_names_its_rule(self):
        grammar = toy_grammar()
        grammar.add("legs", bool, [ml.Input], lambda toy: toy.legs)
        with self.assertRaisesRegex(TypeError, "'legs' must give bool"):
            grammar.parse("legs")(Toy(True, 2))

    def test_an_output_of_the_wrong_type(self):
        with self.assertRaisesRegex(TypeError, "'4' is not of the type"):
            ml.Model(sums(), ml.noisy_outputs([(2, "4")]))

    def test_text_that_is_no_hypothesis(self):
        for text in "(and red)", "blue", "red red", "(not " * 100_000:
            with self.subTest(text[:9]), self.assertRaises(ml.Error):
                toy_grammar().parse(text)


if __name__ == "__main__":
    unittest.main()
