"""Tables of all concepts: the `concepts` command, and what `compare` sums."""
import itertools
import json
import math
import random
import unittest

from comparison import ComparisonTest

CUBE = list(itertools.product([0, 1], repeat=3))
TYPES = [lambda a, b, c: a, lambda a, b, c: a == b,
         lambda a, b, c: a + b + c >= 2, lambda a, b, c: (a + b + c) % 2]
# The total mass, and the log mass of each of those, from plain iteration.
MASSES = {
    "simple-boolean": (5 / 6, -3.897827, -12.247036, -13.640441, -24.333907),
    "full-boolean": (.75, -4.461762, -8.029035, -15.471970, -10.502903),
    "dnf": (1, -3.819960, -9.432692, -12.070024, -20.590070),
    "nand": (1, -2.949018, -13.447399, -15.809060, -32.244710)}


def simulated(stimuli):
    """Four people learn "a or b", each in their own order."""
    chance = random.Random(1)
    rows = []
    for person in range(4):
        for trial, (a, b, c) in enumerate(chance.sample(stimuli * 2,
                                                        2 * len(stimuli))):
            label = a == 1 or b == 1
            said = label ^ (chance.random() < .1 + .4 / (trial + 1))
            rows.append(dict(participant=person, trial=trial, a=a, b=b, c=c,
                             label=label, response=said))
    return rows


class Concepts(ComparisonTest):
    def words(self, language, stimuli):
        table = "a,b,c\n" + "".join("%d,%d,%d\n" % one for one in stimuli)
        return ["concepts", "--language", language, "--features", "a,b,c",
                "--data", self.write("stimuli.csv", table)]

    def test_the_masses_are_those_of_the_whole_language(self):
        for language, (total, *by_type) in MASSES.items():
            said = self.json(*self.words(language, CUBE[::-1] + CUBE))
            stimuli = [[int(one[x]) for x in "abc"] for one in said["stimuli"]]
            masses = {one["extension"]: one["log_mass"]
                      for one in said["concepts"]}
            self.assertEqual(len(masses), 256)
            self.assertAlmostEqual(sum(map(math.exp, masses.values())), total,
                                   places=6)
            for rule, expected in zip(TYPES, by_type):
                extension = "".join(str(int(rule(*one))) for one in stimuli)
                self.assertAlmostEqual(masses[extension], expected, places=5)

    def test_the_shortest_expression_has_the_nodes_that_it_prints(self):
        concepts = self.json(*self.words("dnf", CUBE))["concepts"]
        for one in concepts:
            names = one["shortest"].replace("(", " ").replace(")", " ").split()
            self.assertEqual(one["nodes"], len(names) - names.count("x"))
        # Parity is four terms of three literals.
        self.assertEqual(max(one["nodes"] for one in concepts), 12 + 11)

    def test_what_cannot_be_summed_is_refused(self):
        self.refuses(self.words("fol", CUBE), "binds variables")
        many = itertools.product([0, 1, 2], repeat=3)
        self.refuses(self.words("dnf", many), "27 distinct stimuli")


class Defaults(ComparisonTest):
    TWELVE = simulated(list(itertools.product([0, 1], [0, 1], "xyz")))

    def words(self, out, rows=None, **flags):
        return super().words(out, rows or simulated(CUBE), **{
            "features": "a,b,c", "languages": "dnf,nand", "folds": 2,
            "hold_out": "participants", **flags})

    def settings(self, out):
        record = (self.folder / out / "run.json").read_text()
        return json.loads(record)["settings"]

    def test_few_stimuli_are_summed_and_a_critical_grammar_converges(self):
        for row in self.compare("a"):
            self.assertEqual((row["converged"], row["prior_sums"]),
                             ("true", "true"))
        self.assertEqual(self.settings("a")["space"], "exact")
        self.compare("b", seed=2, steps=50, starts=1)
        self.compare("c", starts=1)
        self.assert_same_scores("b", "c")

    def test_more_stimuli_take_the_likeliest_labellings_whatever_the_search(
            self):
        flags = {"starts": 1, "max_evaluations": 20, "steps": 10000}
        for row in self.compare("a", self.TWELVE, **flags):
            self.assertEqual(row["prior_sums"], "true")
        self.assertEqual(self.settings("a")["labellings"], 100)
        self.compare("b", self.TWELVE, **{**flags, "steps": 40000, "top": 80,
                                          "seed": 2})
        self.assert_same_scores("a", "b")
        self.compare("c", self.TWELVE, labellings=5, **flags)
        self.assertNotEqual(self.table("a", "predictions.csv"),
                            self.table("c", "predictions.csv"))

    def test_the_papers_prior_is_there_by_flag(self):
        flags = {"prior": "dirichlet", "max_evaluations": 5}
        self.compare("a", **flags)
        self.assertEqual(self.settings("a")["space"], "shortest")
        for row in self.compare("b", self.TWELVE, temperature=3, **flags):
            self.assertEqual(row["prior_sums"], "false")
        self.refuses(self.words("c", space="exact", **flags), "--prior")

    def test_a_later_run_keeps_the_number_of_labellings(self):
        flags = {"max_evaluations": 5}
        self.compare("a", labellings=7, **flags)
        self.mentalese(*self.words("a", **flags), "--resume")
        self.compare("b", spaces=self.folder / "a", **flags)
        self.assertEqual([self.settings(x)["labellings"] for x in "ab"],
                         [7, 7])
        self.refuses(self.words("c", spaces=self.folder / "a", labellings=8),
                     "--labellings is 8", "made with 7")
        self.refuses(self.words("c", method="chain", labellings=8),
                     "--labellings applies only")

    def assert_same_scores(self, first, second):
        self.assertEqual(self.table(first, "predictions.csv"),
                         self.table(second, "predictions.csv"))


if __name__ == "__main__":
    unittest.main()
