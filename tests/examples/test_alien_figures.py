import csv
import io
import math
import sys
import unittest

from example import ExampleTest, tables
from program import ROOT, SHARED

HUMAN = SHARED / "data/alien-figures/categorization.csv"
PAIRS = "['AA0+0', 'BB1+90']"


class AlienFigures(ExampleTest):
    name = "alien_figures"

    def data(self, rows):
        text = io.StringIO()
        csv.writer(text).writerows(
            [("zoo_id", "zoo_type", "test_type", "response"), *rows])
        return "--data", self.write("simulated.csv", text.getvalue())

    def predictions(self, *words):
        rows = csv.DictReader(
            io.StringIO(self.output(*words, "--format", "csv")))
        self.assertEqual(rows.fieldnames, ["zoo_id", "test_type", "p_yes"])
        return {(row["zoo_id"], row["test_type"]): float(row["p_yes"])
                for row in rows}

    def test_the_model_that_simulated_the_answers_wins(self):
        title, scores, costs, _ = tables(self.output())
        self.assertIn("simulated", title[0][0])
        programs, *others = (float(row[1]) for row in scores[1:])
        self.assertGreater(programs, max(others))
        self.assertEqual(costs[1][0], "equal weights")

    @unittest.skipUnless(HUMAN.exists(), f"{HUMAN} is absent")
    def test_it_predicts_people(self):
        p_yes = self.predictions("--data", HUMAN)
        self.assertEqual(len(p_yes), 358)
        total = 0
        for row in csv.DictReader(HUMAN.read_text().splitlines()):
            p = p_yes[row["zoo_id"], row["test_type"]]
            total += math.log(p if row["response"] == "1" else 1 - p)
        self.assertAlmostEqual(total, -5875, delta=5)

    def test_no_answer_reaches_the_prediction_for_its_fold(self):
        def predictions(answer):
            return self.predictions(*self.data(
                [(0, PAIRS, "AA1+0", answer), (5, "A+0", "a+90", answer),
                 (1, PAIRS, "AA1+0", 1), (1, PAIRS, "AB1+0", 0)]))
        one, other = predictions(0), predictions(1)
        for key in ("0", "AA1+0"), ("5", "A+90"):
            self.assertEqual(one[key], other[key])
        self.assertNotEqual(one["1", "AA1+0"], other["1", "AA1+0"])

    def test_each_condition_is_plotted(self):
        words = self.data([(i, PAIRS, "AB1+0", i % 2) for i in (3, 41)])
        report = self.write("a.json", self.output(*words, "--format", "json"))
        plot = self.folder / "plot.svg"
        self.succeed(sys.executable, ROOT / "examples/plot_hlot.py", report,
                     "--out", plot)
        for title in "3: AA0+0, BB1+90", "41: AA0+0, BB1+90":
            self.assertIn(title, plot.read_text())

    def test_bad_data(self):
        good = (0, PAIRS, "A+0", 1)
        for bad in ["AB+0", "A", "+0", "A+45", "A0B+0", "AB0C0D0+0", "Z+0",
                    "AB1+90x", "A+0 B+0", ""]:
            self.fails(self.data([good, (1, PAIRS, bad, 1)]),
                       "line 3, column 3")
        self.fails(self.data([good, (1, "['A+0', 'AB+0']", "A+0", 1)]),
                   "figure 2 is malformed")
        self.fails(self.data([good, (0, "A+0", "A+0", 1)]), "differs from")
        self.fails(self.data([good, (1, PAIRS, "A+0", 2)]), "line 3, column 4")
        self.fails(self.data([good]), "two values of zoo_id")
        self.fails(["--format", "xml"], "text, csv or json")


if __name__ == "__main__":
    unittest.main()
