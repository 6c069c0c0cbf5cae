import math
import sys
import unittest

from comparison import ComparisonTest, simulated_rows
from program import BUILD, EXPERIMENT, ROOT, needs_data, run


def renamed(**names):
    return [{**row, "concept": names.get(row["concept"], row["concept"])}
            for row in simulated_rows()]


class Compare(ComparisonTest):
    def test_the_tables_have_the_papers_rows(self):
        quick = {"steps": 50, "max_evaluations": 3}
        self.assertEqual(len(self.compare("a", languages="boolean", **quick)),
                         13)
        self.assertEqual(
            len(self.compare("b", languages="quantifier", **quick)), 21)
        self.assertEqual(len(self.table("a", "concepts.csv")), 3)

    def test_scores_follow_from_the_predictions(self):
        for row in self.compare("out", concepts="all"):
            self.assertEqual(row["converged"], "true")
            for column, name in ("train_ll", "L1"), ("held_out_ll", "L2"):
                total = sum(
                    int(p["yes"]) * math.log(float(p["p_yes"])) +
                    int(p["no"]) * math.log(1 - float(p["p_yes"]))
                    for p in self.table("out", "predictions.csv")
                    if (p["language"], p["list"]) == (row["language"], name))
                self.assertAlmostEqual(float(row[column]), total, places=7)

    def test_held_out_responses_influence_no_prediction(self):
        swapped = [{**row, "yes": row["no"], "no": row["yes"]}
                   if row["list"] == "L2" else row for row in simulated_rows()]
        for flags in {"refresh": 1}, {"learner": "extended"}:
            found = []
            for rows in None, swapped:
                self.compare("out", rows, languages="dnf", **flags)
                found.append([p["p_yes"]
                              for p in self.table("out", "predictions.csv")])
            self.assertEqual(*found)

    def test_cross_validation_needs_no_test_list(self):
        rows = [row for row in simulated_rows() if row["list"] == "L1"]
        self.compare("a", rows, folds=3)
        self.compare("b", folds=3)
        self.assert_same("a", "b")

    def test_a_saved_space_refits_without_searching(self):
        self.compare("a")
        self.compare("b", spaces=self.folder / "a", steps=1)
        self.assert_same("a", "b")

    def test_only_a_searched_space_depends_on_the_seed(self):
        flags = {"languages": "dnf", "repeats": 2}
        enumerated, = self.compare("a", space="enumerate", bound=12, **flags)
        searched, = self.compare("b", bound=8, **flags)
        self.assertEqual(float(enumerated["repeats_sd"]), 0)
        self.assertGreater(float(searched["repeats_sd"]), 0)

    def test_doubtful_fits_are_flagged(self):
        done = run(BUILD / "mentalese", *self.words(
            "out", languages="dnf", max_evaluations=2, temperature=2,
            prior="dirichlet"))
        self.assertIn("not converged: dnf", done.stderr)
        self.assertIn("does not sum", done.stderr)
        self.assertIn("remaining", done.stderr)

    def test_errors_come_before_the_work(self):
        rows = simulated_rows()

        def refuses(fragment, rows=None, out="out", **flags):
            self.refuses(self.words(out, rows, steps=10**12, **flags),
                         fragment)

        refuses("line 2", [{**rows[0], "yes": -1}] + rows[1:])
        refuses("line 2", [{**rows[0], "no": ""}] + rows[1:])
        refuses("no list 'L2'", [r for r in rows if r["list"] == "L1"])
        refuses("no list 'L1'", [r for r in rows if r["list"] == "L2"])
        refuses("output folder", out="data.csv/out")
        refuses("same list", test="l1")
        refuses("klingon", languages="dnf,klingon")
        refuses("Boolean languages only", languages="fol", space="enumerate")
        refuses("telepathy", learner="extended", extensions="telepathy")
        refuses("--spaces", spaces=self.folder)

    def test_names_stay_text_in_tables_and_report(self):
        name = '=<script>$\\x$, "NA"'
        rows = renamed(blue=name, round="'" + name, either="hg03")
        self.compare("out", rows, languages="full-boolean,nand", samples=8)
        self.assertIn("'" + name, {
            row["concept"] for row in self.table("out", "predictions.csv")})
        for row in self.table("out", "parameters.csv"):
            self.assertLessEqual(float(row["lower"]), float(row["upper"]))
            self.assertTrue(row["divergences"].isdigit())
        self.succeed(sys.executable, "-B", ROOT / "examples/report",
                     self.folder / "out")
        page = (self.folder / "out/report.html").read_text()
        self.assertEqual(page.count("<h3>=&lt;script&gt;"), 1)
        self.assertEqual(page.count("<h3>&#x27;=&lt;script&gt;"), 1)
        self.assertIn("<h3>hg03</h3>", page)
        self.assertIn("effective sample size is below 400", page)
        self.assertIn("rich Boolean basis", page)
        self.assertNotIn("<script", page)
        self.assertNotIn("Simulated data", page)
        self.assertEqual(page.count('src="data:'), 7 + 2 * 3)

    def test_a_name_with_a_comma_can_be_selected(self):
        def selected(rows, concepts):
            self.compare("out", rows, languages="exemplar", concepts=concepts)
            return [row["concept"]
                    for row in self.table("out", "concepts.csv")]

        self.assertEqual(selected(renamed(blue="a,b"), "round, A,b,either"),
                         ["round", "a,b", "either"])
        rows = renamed(blue="a,b", round="a", either="b")
        self.assertEqual(selected(rows, "a,b"), ["a", "b"])
        self.assertEqual(selected(rows, 'b,"a,b"'), ["b", "a,b"])

    def test_the_papers_names_need_the_papers_labels(self):
        self.compare("out", renamed(blue="hg03", round="hg05"),
                     languages="exemplar")
        self.assertEqual(
            {row["concept"]: row["meaning"]
             for row in self.table("out", "concepts.csv")},
            {"hg03": "blue", "hg05": "", "either": ""})

    def test_too_few_concepts_leave_a_statistic_empty(self):
        two = self.compare("out", concepts="blue,round")[-1]
        self.assertEqual(two["r2_mean"], "")
        self.assertLess(float(two["difference_lower"]), 0)
        one = self.json(*self.words("one", concepts="blue"))["comparison"][-1]
        self.assertIsNone(one["difference_lower"])
        self.assertEqual(
            self.table("one", "comparison.csv")[-1]["difference_upper"], "")

    def test_simulated_data_are_marked(self):
        self.mentalese("compare", "--out", self.folder / "out", "--concepts",
                       "hg03", "--languages", "exemplar")
        self.succeed(sys.executable, "-B", ROOT / "examples/report",
                     self.folder / "out")
        self.assertIn("Simulated data",
                      (self.folder / "out/report.html").read_text())

    @needs_data
    def test_the_published_files_give_the_same_table(self):
        published = EXPERIMENT.parent / "published"
        flags = {"steps": 50, "languages": "nor", "max_evaluations": 10}
        self.compare("a", data=EXPERIMENT, **flags)
        self.compare("b", data=published / "data.txt",
                     held_out_counts=published / "HELD-OUT-ag.txt", **flags)
        self.assert_same("a", "b")
        self.assertEqual(len(self.table("b", "concepts.csv")), 34)


if __name__ == "__main__":
    unittest.main()
