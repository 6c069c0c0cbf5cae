"""Fitting and comparing, from and to pandas tables. All are simulated."""
import math
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import mentalese as ml
import toys
from mentalese.progress import Progress
from models import ROOT, toy_grammar

FILE = ROOT / "examples/toys_simulated.csv"
TABLE = pd.read_csv(FILE).assign(red=lambda table: table.red == "yes")
FEATURES = ["red", "legs"]


class Studies(unittest.TestCase):
    def test_both_kinds_of_grammar_fit_alike_and_predict_their_score(self):
        ours, theirs = (ml.fit(TABLE, grammar, FEATURES, steps=500)
                        for grammar in (toy_grammar(), toys.grammar))
        self.assertAlmostEqual(ours.log_likelihood, theirs.log_likelihood, 4)
        predicted = ours.predict(TABLE)
        self.assertEqual(len(predicted), len(TABLE))
        self.assertAlmostEqual(np.log(predicted.p_response).sum(),
                               ours.log_likelihood, 4)

    def test_a_comparison_is_the_programs(self):
        program = ROOT / "build/mentalese"
        if not program.exists():
            self.skipTest("build/mentalese is absent: run tests/run.sh first")
        with tempfile.TemporaryDirectory() as out:
            subprocess.run(
                [program, "compare", "--data", FILE, "--features", "red,legs",
                 "--languages", "dnf,gcm", "--hold-out", "participants",
                 "--folds", "2", "--out", f"{out}/run"], check=True,
                capture_output=True)
            theirs = pd.read_csv(f"{out}/run/comparison.csv")
        ours = ml.compare(pd.read_csv(FILE), ["dnf", "gcm"], FEATURES,
                          hold_out="participants", folds=2).ranking
        self.assertEqual([*ours.language], [*theirs.language])
        np.testing.assert_allclose(ours.held_out_ll, theirs.held_out_ll)

    def test_the_grammar_with_the_right_feature_wins_and_is_reported(self):
        blind = ml.Grammar(bool)
        blind.stock("not")
        blind.add("biped", bool, [ml.Input], lambda toy: toy.legs == 2)
        result = ml.compare(TABLE, {"blind": blind, "toys": toy_grammar()},
                            FEATURES, folds=2, steps=500)
        self.assertEqual([*result.ranking.language], ["toys", "blind"])
        self.assertIn("<td>toys</td>", result._repr_html_())
        with tempfile.TemporaryDirectory() as out:
            page = result.report(Path(out) / "page.html").read_text()
        self.assertIn("biped", page)

    def test_answers_that_are_numbers(self):
        draw = random.Random(1)
        table = pd.DataFrame(
            dict(participant=f"simulated{person}", trial=trial, x=x,
                 label=2 * x, response=2 * x if trial > 1 and
                 draw.random() < .9 else draw.randrange(0, 10, 2))
            for person in range(8) for trial, x in enumerate([1, 2, 3, 4, 0]))
        grammar = ml.Grammar(int)
        grammar.add("x", int, [ml.Input], lambda one: one.x, 3)
        grammar.stock("+ *")
        fitted = ml.fit(table, grammar, ["x"], steps=500,
                        distance=lambda a, b: abs(a - b))
        self.assertGreater(fitted.log_likelihood, -40 * math.log(5) + 15)

    def test_ctrl_c_gives_a_fit_with_the_best_parameters_so_far(self):
        def interrupt_once_searched(progress, share):
            if share > .66:
                raise KeyboardInterrupt

        draw = random.Random(1)
        table = pd.DataFrame(
            dict(participant=f"simulated{person}", trial=trial, a=a, b=b,
                 label=a and b, response=(a and b) != (draw.random() < .2))
            for person in range(5) for trial in range(100)
            for a, b in [(draw.random() < .5, draw.random() < .5)])
        with mock.patch.object(Progress, "__call__", interrupt_once_searched):
            with self.assertWarnsRegex(UserWarning, "best so far"):
                fitted = ml.fit(table, "dnf", ["a", "b"], starts=1000)
        self.assertFalse(fitted.converged)
        self.assertAlmostEqual(np.log(fitted.predict(table).p_response).sum(),
                               fitted.log_likelihood, 4)

    def test_a_folder_is_used_again_only_to_resume(self):
        def run(**more):
            return ml.compare(TABLE, {"gcm": "gcm", "mine": toy_grammar()},
                              FEATURES, folds=2, **more)

        with tempfile.TemporaryDirectory() as out:
            first = run(out=out).ranking
            self.assertRaisesRegex(ml.Error, "finished run", run, out=out)
            Path(out, "comparison.csv").unlink()
            pd.testing.assert_frame_equal(run(out=out, resume=True).ranking,
                                          first)

    def test_the_package_has_its_own_libcsv(self):
        core = Path(ml._core.__file__)
        said = subprocess.check_output(["ldd", core], text=True)
        self.assertIn(f"=> {core.parent}/libcsv", said)

    def test_mistakes_are_named(self):
        for cause, call in {
                "colour": lambda: ml.fit(TABLE, "dnf", ["colour"]),
                "dfn": lambda: ml.fit(TABLE, "dfn", FEATURES),
                "flods": lambda: ml.compare(TABLE, ["dnf"], FEATURES, flods=2),
                "steps": lambda: ml.fit(TABLE, "dnf", FEATURES, steps="many"),
                "legs": lambda: ml.fit(TABLE, toy_grammar(), ["red"])}.items():
            with self.subTest(cause), self.assertRaisesRegex(
                    (ValueError, TypeError, AttributeError), cause):
                call()


class Manual(unittest.TestCase):
    def test_its_python_runs(self):
        page = (ROOT / "docs/python.md").read_text()
        blocks = re.findall(r"^```python\n(.*?)^```$", page, re.M | re.S)
        ours = [block for block in blocks if "LOTlib3" not in block]
        self.assertEqual(len(ours), len(blocks) - 1)
        with tempfile.TemporaryDirectory() as out:
            Path(out, "examples").symlink_to(ROOT / "examples")
            subprocess.run([sys.executable, "-c", "".join(ours)], cwd=out,
                           check=True, stdout=subprocess.DEVNULL)
            self.assertTrue(Path(out, "report.html").exists())


if __name__ == "__main__":
    unittest.main()
