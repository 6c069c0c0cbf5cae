"""Which labels and answers a prediction may depend on."""
import csv
import io
import json
import math
import random
import unittest

from comparison import ComparisonTest, simulated_rows
from program import BUILD, ROOT, run


def flipped(name, concept="either"):
    """One list has the opposite labels from its fifth set on."""
    return [{**row, "label": not row["label"]}
            if (row["list"], row["concept"]) == (name, concept) and
            row["set"] >= 5 else row for row in simulated_rows()]


class Spaces(ComparisonTest):
    def shift(self, name, **flags):
        """The most that flipping moves a prediction to set 5, and after."""
        found = []
        for rows in None, flipped(name):
            self.compare("out", rows, languages="dnf", concepts="all", **flags)
            found.append([
                (int(p["set"]), float(p["p_yes"]))
                for p in self.table("out", "predictions.csv")
                if (p["list"], p["concept"]) == (name, "either")])
        shifts = [(number, abs(a - b))
                  for (number, a), (_, b) in zip(*found, strict=True)]
        return (max(shift for number, shift in shifts if number <= 5),
                max(shift for number, shift in shifts if number > 5))

    def test_past_lets_no_later_label_in(self):
        for name, flags in [
                ("L2", {}),
                ("L2", {"method": "chain"}),
                ("L2", {"refresh": 1, "bound": 8}),
                ("L2", {"learner": "extended"}), ("L1", {"folds": 2}),
                ("L1", {"folds": 2, "learner": "extended"})]:
            with self.subTest(**flags):
                earlier, later = self.shift(name, max_evaluations=30, **flags)
                self.assertLess(earlier, 1e-13)
                self.assertGreater(later, .01)

    def test_the_other_kinds_of_space_do(self):
        for kind in "pooled", "list":
            earlier, _ = self.shift("L2", space_from=kind, prior="dirichlet")
            self.assertGreater(earlier, 1e-6)
            row, = self.table("out", "comparison.csv")
            self.assertEqual(row["looks_ahead"], "true")

    def test_a_run_says_whether_it_looks_ahead(self):
        for out, flags, looks in [
                ("a", {}, False), ("b", {"search_on": "train"}, False),
                ("c", {"space_from": "pooled", "method": "chain"}, True),
                ("d", {"spaces": self.folder / "b"}, False),
                ("e", {"spaces": self.folder / "c", "learner": "extended"},
                 True), ("f", {"search_on": "train", "folds": 2}, True)]:
            done = run(BUILD / "mentalese", *self.words(
                out, languages="nand", max_evaluations=2, **flags))
            self.assertEqual("looks ahead" in done.stderr, looks, out)
            row, = self.table(out, "comparison.csv")
            self.assertEqual(row["looks_ahead"], str(looks).lower())

    def test_spaces_by_list_are_saved_and_reused(self):
        self.compare("a", space_from="past", threads=1)
        self.compare("b", spaces=self.folder / "a", steps=1)
        self.compare("c", space_from="past", threads=3)
        self.assert_same("a", "b")
        self.assert_same("a", "c")
        record = json.loads((self.folder / "b/run.json").read_text())
        self.assertEqual(record["settings"]["space-from"], "past")
        self.refuses(self.words("d", spaces=self.folder / "a",
                                space_from="pooled"), "made with past")
        self.refuses(self.words("d", flipped("L2"), spaces=self.folder / "a",
                                concepts="either"),
                     "no space for concept 'either', list 'L2'")
        self.refuses(self.words("d", space_from="past", search_on="train"),
                     "pooled only")

    def test_a_language_gets_what_was_found_for_those_in_it(self):
        flags = {"steps": 100, "max_evaluations": 5}
        alone, = self.compare("a", languages="fol", **flags)
        found = {}
        for path in (self.folder / "a/spaces").iterdir():
            found[path.stem] = {line for line in path.read_text().splitlines()
                                if line[0] != "#"}
        self.assertLessEqual({"relational", "full-boolean"}, found.keys())
        self.assertNotIn("dnf", found)
        self.assertTrue(found["relational"] - found["relational+fol"])
        self.assertEqual(float(alone["hypotheses"]),
                         len(set().union(*found.values())))
        rows = self.compare("b", languages="relational,dnf,fol", **flags)
        self.assertIn((alone["language"], alone["held_out_ll"]),
                      [(row["language"], row["held_out_ll"]) for row in rows])

    def test_a_stored_space_of_version_2_opens(self):
        row, = self.compare("out", languages="dnf", concepts="blue",
                            spaces=ROOT / "tests/formats/space-2",
                            space_from="past")
        lines = (ROOT / "tests/formats/space-2/spaces/dnf.txt").read_text()
        stored = {line for line in lines.splitlines() if line[0] != "#"}
        self.assertEqual(float(row["hypotheses"]), len(stored))

    def test_a_pcfg_sums_and_has_no_temperature(self):
        row, = self.compare("out", languages="dnf", prior="pcfg", starts=2)
        self.assertEqual((row["prior_sums"], row["free_parameters"]),
                         ("true", "25"))
        self.refuses(self.words("out", prior="pcfg", temperature=2),
                     "--temperature does not apply")


class People(ComparisonTest):
    def responses(self, changes=lambda person, row: False):
        """Four simulated people, some of whose answers may be reversed."""
        chance = random.Random(2)
        text = io.StringIO()
        writer = csv.writer(text)
        writer.writerow("participant concept list set object response".split())
        for person in "abcd":
            for row in simulated_rows():
                right = chance.random() < (.95 if person < "c" else .65)
                writer.writerow([
                    person + row["list"], row["concept"], row["list"],
                    row["set"], row["object"],
                    (row["label"] == right) != changes(person, row)])
        return self.write("responses.csv", text.getvalue())

    def check_total(self, row):
        total = sum(math.log(float(trial["p_response"]))
                    for trial in self.table("out", "trials.csv"))
        self.assertAlmostEqual(float(row["held_out_ll"]), total, places=7)

    def test_a_set_is_scored_as_a_sum_over_hypotheses(self):
        row, = self.compare("out", languages="response-biased",
                            likelihood="sets", responses=self.responses())
        self.check_total(row)
        fitted = {p["parameter"]: float(p["map"])
                  for p in self.table("out", "parameters.csv")}
        alpha, guess = fitted["alpha"], (1 - fitted["alpha"]) * fitted["gamma"]
        # The hypotheses are true and false, so P(yes) gives the posterior.
        belief = {(p["concept"], p["set"]): (float(p["p_yes"]) - guess) / alpha
                  for p in self.table("out", "predictions.csv")
                  if p["list"] == "L2"}
        sums = {}
        for trial in self.table("out", "trials.csv"):
            where = trial["concept"], trial["set"]
            terms = sums.setdefault((trial["participant"], where),
                                    [1 - belief[where], belief[where]])
            for i, yes in enumerate([guess, alpha + guess]):
                terms[i] *= yes if trial["response"] == "true" else 1 - yes
        self.assertAlmostEqual(
            float(row["held_out_ll"]),
            sum(math.log(sum(terms)) for terms in sums.values()), places=6)
        self.refuses(self.words("out", likelihood="sets"),
                     "needs a row for each answer")

    def test_an_individual_is_predicted_from_their_own_past(self):
        def changed(person, row):
            return person == "a" and row["list"] == "L2" and row["set"] >= 5

        def p_yes(rows, responses):
            row, = self.compare("out", rows, languages="dnf",
                                learner="individual", responses=responses,
                                concepts="all", max_evaluations=30)
            self.check_total(row)
            return [(t["participant"], int(t["set"]),
                     abs((t["response"] == "false") - float(t["p_response"])))
                    for t in self.table("out", "trials.csv")]

        before = p_yes(None, self.responses())
        moved = {(person, number) for (person, number, a), (_, _, b) in zip(
            before, p_yes(None, self.responses(changed)))
            if abs(a - b) > 1e-12}
        self.assertEqual(moved, {("aL2", number) for number in range(6, 11)})
        self.assertEqual(6, min(
            number for (_, number, a), (_, _, b) in zip(
                before, p_yes(flipped("L2"), self.responses()))
            if abs(a - b) > 1e-12))

    def test_the_rules_held_are_written_and_survive_resuming(self):
        words = self.words("out", languages="dnf", learner="individual",
                           responses=self.responses(), max_evaluations=60)
        self.mentalese(*words)
        rules = self.table("out", "rules.csv")
        self.assertEqual(len(rules), 4 * 3 * 10)
        last = {(rule["participant"], rule["concept"]): rule["expression"]
                for rule in rules}
        self.assertEqual(last["aL2", "blue"], "(blue? x)")
        trials = self.table("out", "trials.csv")
        self.mentalese(*words, "--resume")
        self.assertEqual(rules, self.table("out", "rules.csv"))
        self.assertEqual(trials, self.table("out", "trials.csv"))


if __name__ == "__main__":
    unittest.main()
