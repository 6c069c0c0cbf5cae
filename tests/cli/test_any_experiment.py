"""Transfer, many categories, continuous features, people and simulation.

All the answers here are simulated.
"""
import csv
import io
import itertools
import math
import random
import re
import sys
import unittest

from comparison import ComparisonTest
from program import ROOT

SHAPES = list(itertools.product(["circle", "square"], ["red", "blue"],
                                ["big", "small"]))


def design(label_of, people=6, trials=24, transfer=8, orders=2):
    """Training on six of eight stimuli, and then all without feedback."""
    rows = []
    for person in range(people):
        chance = random.Random(person % orders)
        shown = [chance.choice(SHAPES[1:7]) for _ in range(trials)]
        for trial, one in enumerate(shown + SHAPES[:transfer], 1):
            rows.append(dict(
                participant=f"p{person:02}", trial=trial, shape=one[0],
                color=one[1], size=one[2], truth=label_of(*one),
                label=label_of(*one) if trial <= trials else ""))
    return rows


def answered(rows):
    chance = random.Random(1)
    names = sorted({row["truth"] for row in rows})
    return [{**row, "response": chance.choice(names)
             if chance.random() < .15 + 1 / row["trial"] else row["truth"]}
            for row in rows]


def two(shape, color, _):
    return "Dax" if shape == "circle" and color != "red" else "Wug"


def three(shape, color, _):
    return "Dax" if shape == "circle" else "Wug" if color == "red" else "Fep"


class AnyExperiment(ComparisonTest):
    def words(self, out, rows=None, **flags):
        words = super().words(out, rows, **{
            "features": "shape,color,size", "languages": "dnf,gcm,prototype",
            "folds": 2, **flags})
        return [word.replace("=ON", "") if isinstance(word, str) else word
                for word in words if not str(word).endswith("=None")]

    def report(self, out):
        self.succeed(sys.executable, "-B", ROOT / "examples/report",
                     self.folder / out)
        return (self.folder / out / "report.html").read_text()

    def chances(self, out):
        return {(row["language"], row["participant"], int(row["set"])):
                float(row["p_response"])
                for row in self.table(out, "trials.csv")}

    def simulate(self, rows, *words):
        table = self.words("unused", rows)
        data = next(word for word in table if str(word).startswith("--data"))
        return list(csv.DictReader(io.StringIO(self.mentalese(
            "simulate", data, "--features=shape,color,size", *words))))

    def test_three_categories_are_learned_and_their_chances_sum_to_one(self):
        scores = self.compare("a", answered(design(three)))
        for row in scores:
            self.assertGreater(float(row["answer_ll"]), -.9, row["language"])
            own = [p for key, p in self.chances("a").items()
                   if key[0] == row["language"]]
            self.assertEqual(len(own), 6 * 32)
            self.assertAlmostEqual(sum(map(math.log, own)),
                                   float(row["held_out_ll"]))
        rows = self.table("a", "predictions.csv")
        for first in range(0, len(rows), 3):
            own = rows[first:first + 3]
            self.assertEqual([row["answer"] for row in own],
                             ["Dax", "Fep", "Wug"])
            self.assertAlmostEqual(sum(float(row["p_yes"]) for row in own), 1)
        page = self.report("a")
        self.assertIn("Dax if circle", page)
        self.assertIn("6 people, 1 concept, 8 stimuli", page)
        self.assertIn("Chance scores -1.099", page)

    def test_a_searched_run_of_three_categories_resumes(self):
        flags = {"space": "search", "languages": "dnf", "each_person": "ON"}
        rows = answered(design(three))
        self.compare("a", rows, **flags)
        self.compare("b", rows, **flags)
        for keeps_fit in True, False:
            (self.folder / "b/person_parameters.csv").unlink()
            if not keeps_fit:
                (self.folder / "b/fits/dnf.json").unlink()
            self.mentalese(*self.words("b", rows, **flags), "--resume")
            self.assert_same("a", "b")
            self.assertEqual(self.table("a", "person_parameters.csv"),
                             self.table("b", "person_parameters.csv"))

    def test_a_trial_without_feedback_teaches_nothing(self):
        for label_of in two, three:
            rows = answered(design(label_of))
            extra = [{**row, "trial": row["trial"] + .5, "label": "",
                      "response": ""} for row in rows if row["trial"] == 3]
            self.compare("a", rows)
            self.compare("b", rows + extra)
            more = self.chances("b")
            for (name, person, at), p in self.chances("a").items():
                self.assertAlmostEqual(more[name, person, at + (at > 3)], p, 4)

    def test_transfer_is_scored_from_a_fit_to_training_alone(self):
        rows = answered(design(two))
        flags = {"hold_out": "transfer", "folds": None}
        best = self.compare("a", rows, **flags)[0]
        self.assertEqual(best["held_out_ll"], best["transfer_ll"])
        self.assertEqual({key[2] for key in self.chances("a")},
                         set(range(25, 33)))
        self.compare("b", [row if row["label"] else {**row, "response": "Dax"}
                           for row in rows], **flags)
        self.assertCountEqual(self.table("a", "parameters.csv"),
                              self.table("b", "parameters.csv"))
        self.assertIn("Transfer by person", self.report("a"))
        self.refuses(self.words("c", answered(design(two, transfer=0)),
                                **flags), "with a label and without")

    def test_the_report_speaks_in_the_labs_words(self):
        self.compare("a", answered(design(two)))
        page = re.sub(r'src="[^"]*"|<pre>.*', "", self.report("a"), flags=re.S)
        self.assertRegex(page, "Dax if (circle and (blue|not red)|"
                               "(blue|not red) and circle)")
        self.assertNotRegex(page, r"\b(yes|sets?)\b")
        for text in "Answers by stimulus", "fit to all the answers", "48 had":
            self.assertIn(text, page)

    def test_a_diagonal_boundary_is_found_whatever_the_units(self):
        chance = random.Random(2)
        points = [(chance.uniform(0, 1), chance.uniform(1000, 3000))
                  for _ in range(80)]
        rows = answered([dict(
            participant=person, trial=trial, x=f"{x:.4f}", y=f"{y:.1f}",
            truth=(side := "AB"[x > (y - 1000) / 2000]), label=side)
            for person in range(6) for trial, (x, y) in enumerate(points, 1)])
        for row in self.compare("a", rows, features="x,y"):
            self.assertGreater(float(row["answer_ll"]), -.55, row["language"])
        last = [row for row in self.table("a", "hypotheses.csv")
                if row["sets"] == "80"]
        best = max(last, key=lambda row: float(row["posterior"]))
        slope = float(re.search(r"x-([\d.e-]+)\*y", best["expression"])[1])
        self.assertAlmostEqual(slope * 2000, 1, delta=.45)
        self.assertIn("Answers by stimulus", self.report("a"))

    def test_exemplars_use_a_continuous_features_values(self):
        def scores(spacing):
            rows = answered([dict(
                participant=person, trial=trial + 1, size=spacing(at),
                truth="AB"[at > 7], label="AB"[at > 7]) for person in range(4)
                for trial in range(32) for at in [trial * 7 % 16]])
            return [float(row["held_out_ll"]) for row in self.compare(
                "a", rows, features="size", languages="gcm")]

        even = scores(lambda at: at)[0]
        self.assertAlmostEqual(scores(lambda at: 5 + 10 * at)[0], even, 4)
        self.assertGreater(scores(lambda at: at + 100 * (at > 7))[0], even + 1)

    def test_an_outside_model_is_a_row(self):
        for label_of in two, three:
            rows = answered(design(label_of))
            own = self.compare("a", rows, languages="gcm")[0]
            file = self.folder / "a/trials.csv"
            scores = self.compare("b", rows, languages="prototype",
                                  outside=f"alcove={file}")
            row = next(row for row in scores if row["language"] == "alcove")
            for column in "held_out_ll", "transfer_ll":
                self.assertAlmostEqual(float(row[column]), float(own[column]))
            self.assertIn("alcove", self.report("b"))
        self.assertEqual([row["fold"] for row in self.table("a", "folds.csv")],
                         ["1", "2"] * 3)
        lines = file.read_text().splitlines(True)
        for text, cause in (lines[:-1], "no row for participant 'p05'"), (
                lines + lines[-1:], "has an earlier row"):
            short = self.write("short.csv", "".join(text))
            self.refuses(self.words("c", rows, outside=f"x={short}"), cause)

    def test_models_and_their_parameters_are_recovered(self):
        plan = design(three, people=4, trials=40, orders=4)
        plan = [{**row, "label": "Wug" if row["label"] == "Fep" else
                 row["label"] and "Dax" if row["size"] == "big" else
                 row["label"] and "Wug"} for row in plan]
        for name, alpha in ("dnf", .8), ("gcm", .9), ("prototype", .85):
            more = ["attention_shape=6", "attention_size=6"] * (name != "dnf")
            rows = self.simulate(plan, "--language", name, "--people=80",
                                 "--set", f"alpha={alpha}", *more)
            self.assertEqual(len(rows), 80 * 48)
            best = self.compare("a", rows)[0]
            self.assertEqual((best["language"], best["simulated"]),
                             (name, "true"))
            found = {(row["language"], row["parameter"]): row for row in
                     self.table("a", "parameters.csv")}[name, "alpha"]
            self.assertLess(float(found["lower"]), alpha)
            self.assertGreater(float(found["upper"]), alpha)
            self.assertLess(float(found["upper"]) - float(found["lower"]), .2)

    def test_each_persons_model_and_noise_are_recovered_by_group(self):
        plan = design(lambda shape, color, _: "AB"[
            (shape == "circle") ^ (color == "red")], people=1, trials=120)
        rows = [{**row, "group": group,
                 "participant": group + row["participant"]}
                for group, alpha in [("sharp", .95), ("lax", .5)]
                for row in self.simulate(plan, "--language=dnf", "--people=8",
                                         f"--set=alpha={alpha}")]
        scores = self.compare("a", rows, languages="dnf,prototype",
                              each_person="ON")
        self.assertEqual([row["language"] for row in scores][0], "dnf")
        self.assertGreaterEqual(int(scores[0]["best_for"]), 14)
        self.assertEqual(sum(int(row["best_for"]) for row in scores), 16)
        for group, alpha in ("sharp", .95), ("lax", .5):
            found = [float(row["map"]) for row in
                     self.table("a", "person_parameters.csv") if
                     (row["language"], row["parameter"], row["group"]) ==
                     ("dnf", "alpha", group)]
            self.assertAlmostEqual(sum(found) / 8, alpha, delta=.1)
        self.assertEqual({(row["group"], row["people"]) for row in
                          self.table("a", "groups.csv")},
                         {("sharp", "8"), ("lax", "8")})
        self.assertIn("Own parameters", self.report("a"))

    def test_slips_and_misuses_are_named(self):
        rows = answered(design(three))
        for change, cause in [({"label": "Daxx"}, "rare and never a response"),
                              ({"response": "Q"}, "none of the categories")]:
            self.refuses(self.words("a", [{**rows[0], **change}] + rows[1:]),
                         "line 2", cause)
        self.refuses(self.words("a", rows, learner="extended"), "two possible")
        self.refuses(self.words("a", rows, columns="group=truth"),
                     "second group")


if __name__ == "__main__":
    unittest.main()
