"""Searching and sampling, held to exact values and to the C++ results."""
import math
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import traceback
import unittest
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd

import mentalese as ml
import toys
from models import ROOT, SEEN, Toy, arithmetic, sums, toy_grammar


def features(count, weight=1):
    grammar = ml.Grammar(bool)
    grammar.stock("and or not")
    for i in range(count):
        grammar.add(f"f{i + 1}", bool, [ml.Input],
                    lambda x, i=i: x >> count - 1 - i & 1 == 1, weight)
    return grammar


class Exact(unittest.TestCase):
    def test_samples_follow_the_prior(self):
        samples = ml.Model(sums(), lambda _: 0).sample(40_000)
        shares = pd.Series([one.size for one in samples.hypothesis])
        np.testing.assert_allclose(
            shares.value_counts(normalize=True)[[1, 3, 5]],
            [.75, .140625, .052734], atol=.012)

    def test_two_terminals(self):
        grammar = ml.Grammar(float)
        grammar.value("likely", float, .9)
        grammar.value("unlikely", float, .1)
        model = ml.Model(grammar, lambda one: math.log(one()), size_cap=1)
        np.testing.assert_allclose(model.enumerate().hypotheses.posterior,
                                   [.9, .1])
        self.assertAlmostEqual(
            np.mean([one() == .9 for one in model.sample(9000).hypothesis]),
            .9, delta=.015)

    def test_medin_and_schaffer(self):
        seen = [(int(bits, 2), label) for label, group in [
            (True, "0001 0101 0100 0010 1000"), (False, "0011 1001 1110 1111")]
            for bits in group.split()]
        model = ml.Model(features(4, 2), ml.noisy_labels(seen))
        for asked, accepted in enumerate([
                .9757, .9131, .5762, .4749, .9834, .9255, .5540, .4665,
                .5762, .4749, .1630, .0545, .5540, .4665, .1146, .0259]):
            table = model.exact([asked])
            self.assertAlmostEqual(table.attrs["log_evidence"], -8.146427, 5)
            self.assertAlmostEqual(
                table.posterior @ [first for first, *_ in table.outputs],
                accepted, delta=6e-5)

    def test_shortest_expressions(self):
        table = features(2).behaviours(range(4))
        self.assertTrue(table.attrs["complete"])
        self.assertEqual(len(table), 16)
        sizes = dict(zip(table.outputs, table.cost))
        # (and (or f1 f2) (not (and f1 f2)))
        self.assertEqual(sizes[False, True, True, False], 8)

    def test_the_size_principle(self):
        model = ml.Model(features(2), ml.positive_examples([3, 3], range(4)))
        np.testing.assert_allclose(
            np.exp(model.score(["f1", "(and f1 f2)"]).log_likelihood),
            [(.9 / 2 + .1 / 4) ** 2, (.9 + .1 / 4) ** 2])

    def test_a_constant_is_fitted(self):
        grammar = arithmetic()
        grammar.reals(weight=2)
        data = [(x, 1.7 * x * x) for x in np.linspace(1, 4, 20)]
        found = ml.Model(grammar, ml.noisy_outputs(data, sd=.01)).search(9000)
        self.assertAlmostEqual(found.best(10), 170, delta=.1)


class SameAsCompiled(unittest.TestCase):
    def test_the_quickstart_prints_the_ideas_of_the_readme(self):
        script = ROOT / "examples/python/quickstart.py"
        self.assertLessEqual(len(script.read_text().splitlines()), 20)
        out = subprocess.check_output([sys.executable, script], text=True)
        ideas = re.findall(r"^ +(0\.\d{4})  (.*)$",
                           (ROOT / "README.md").read_text(), re.MULTILINE)
        self.assertEqual(len(ideas), 3)
        for line, (share, idea) in zip(out.splitlines()[2:], ideas):
            self.assertTrue(line.strip().startswith(idea), line)
            self.assertAlmostEqual(float(line.split()[-1]), float(share), 4)

    def test_a_seed_gives_both_kinds_of_grammar_one_result(self):
        ours, theirs = (ml.Model(grammar, ml.noisy_labels(SEEN))
                        for grammar in (toy_grammar(), toys.grammar))
        pd.testing.assert_frame_equal(ours.search(9000).hypotheses,
                                      theirs.search(9000).hypotheses)
        pd.testing.assert_frame_equal(ours.sample(500), theirs.sample(500))

    def test_a_compiled_hypothesis_is_called_and_pickled(self):
        again = pickle.loads(pickle.dumps(toys.grammar.parse("(not biped)")))
        self.assertEqual(again.on([Toy(True, 2), Toy(True, 4)]), [False, True])
        with self.assertRaises(AttributeError):
            again("no toy")


class Running(unittest.TestCase):
    def test_it_breeds_from_a_start(self):
        # Nothing leads a search to it.
        wanted = "(+ x " * 12 + "x" + ")" * 12
        model = ml.Model(arithmetic(int), lambda h: 99 * (str(h) == wanted))
        self.assertNotEqual(str(model.search(2000).best), wanted)
        self.assertEqual(str(model.search(2000, starts=[wanted]).best), wanted)

    def test_threads_give_the_same_result(self):
        grammar = arithmetic(int)
        grammar.add("half", int, [int], lambda x: x // 2)
        model = ml.Model(grammar, ml.noisy_outputs(
            [(x, x * x // 2 + x) for x in range(9)]))
        with ThreadPoolExecutor(3) as pool:
            first, *others = pool.map(lambda threads: model.search(
                60_000, threads=threads).hypotheses, [1, 2, 4])
        for other in others:
            pd.testing.assert_frame_equal(first, other)

    def test_an_exception_has_its_traceback_and_expression(self):
        def inverse(x):
            return 1 // x

        for threads in 1, 3:
            grammar = arithmetic(int)
            grammar.add("inverse", int, [int], inverse)
            model = ml.Model(grammar, ml.noisy_outputs([(2, 97), (3, 101)]))
            try:
                model.search(threads=threads)
                self.fail("nothing was raised")
            except ZeroDivisionError:
                text = traceback.format_exc()
            self.assertIn("return 1 // x", text)
            self.assertIn("in the rule 'inverse', given (0,)", text)
            self.assertRegex(text, r"while evaluating .*\(inverse ")

    def test_ctrl_c_gives_the_best_so_far(self):
        begun = threading.Event()

        def likelihood(one):
            if str(one) == "(+ x x)" and not begun.is_set():
                begun.set()
                os.kill(os.getpid(), signal.SIGINT)
            return -abs(one(3) - 6) * 9

        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertWarnsRegex(UserWarning, "best so far"):
            found = ml.Model(sums(), likelihood).search(10 ** 15)
        self.assertEqual(str(found.best), "(+ x x)")

    def test_python_exits_while_a_daemon_thread_searches(self):
        code = '''
import threading, models
begun = threading.Event()
model = models.ml.Model(models.arithmetic(), lambda _: begun.set() or 0)
threading.Thread(target=model.search, args=[10 ** 15], daemon=True).start()
begun.wait()'''
        done = subprocess.run([sys.executable, "-Bc", code], text=True,
                              capture_output=True, cwd=ROOT / "tests/python")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_a_likelihood_that_is_never_possible(self):
        for score in math.nan, -math.inf:
            with self.assertRaises(ml.Error):
                ml.Model(sums(), lambda _: score).sample(10)

    def test_a_notebook_shows_text_as_text(self):
        grammar = ml.Grammar(bool)
        grammar.value("<b>", bool, True)
        page = ml.Model(grammar, lambda _: 0).search(99)._repr_html_()
        self.assertIn("<td>&lt;b&gt;</td>", page)


if __name__ == "__main__":
    unittest.main()
