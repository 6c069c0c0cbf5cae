"""A lab's own table, with a row for each answer."""
import base64
import itertools
import math
import random
import re
import sys
import unittest
from xml.etree import ElementTree

from comparison import ComparisonTest, simulated_rows
from program import BUILD, ROOT, SHARED, run

SHJ = SHARED / "data/shj/lewandowsky-2011.csv"
BIRDS = list(itertools.product(["red", "grey"], ["long", "short"], [0, 1]))
CONCEPTS = {"红色": lambda bird: bird[0] == "red",
            "odd": lambda bird: (bird[0] == "red") ^ (bird[1] == "long")
            ^ (bird[2] == 1)}


def simulated_answers():
    """Six people in four orders, who improve, and skip a few answers."""
    chance = random.Random(1)
    rows = []
    for concept, person in itertools.product(CONCEPTS, range(6)):
        order = random.Random(person % 4).sample(BIRDS * 2, 16)
        for trial, bird in enumerate(order, 1):
            label = CONCEPTS[concept](bird)
            said = label ^ (chance.random() < .5 - trial / 40)
            rows.append(dict(
                participant=f"p{person}", concept=concept, trial=trial,
                color=bird[0], beak=bird[1], crest=bird[2], label="BA"[label],
                response="BA"[said] * (chance.random() > .05)))
    return rows


class OwnExperiment(ComparisonTest):
    def words(self, out, rows=None, **flags):
        return super().words(out, rows or simulated_answers(), **{
            "features": "color,beak,crest", "languages": "dnf,exemplar",
            "max_evaluations": 20, **flags})

    def test_each_answer_is_scored_once_by_a_fit_that_never_saw_it(self):
        rows = simulated_answers()
        flags = {"hold_out": "participants", "folds": 3}
        scores = self.compare("a", rows, **flags)
        trials = self.table("a", "trials.csv")
        for row in scores:
            own = [float(trial["p_response"]) for trial in trials
                   if trial["language"] == row["language"]]
            self.assertEqual(len(own), sum(r["response"] != "" for r in rows))
            self.assertAlmostEqual(sum(map(math.log, own)),
                                   float(row["held_out_ll"]))
        swap = str.maketrans("AB", "BA")
        self.compare("b", [{**row, "response": row["response"].translate(swap)}
                           if row["participant"] == "p0" else row
                           for row in rows], **flags)

        def p_yes(out):
            return {(t["language"], t["participant"], t["concept"], t["set"]):
                    abs(float(t["p_response"]) - (t["response"] == "false"))
                    for t in self.table(out, "trials.csv")}

        before, after = p_yes("a"), p_yes("b")
        self.assertEqual({key[1] for key in before
                          if abs(before[key] - after[key]) > 1e-12},
                         {"p1", "p2", "p4", "p5"})

    def test_a_list_or_concepts_can_be_held_out(self):
        rows = [{**row, "list": "xy"[row["participant"] > "p3"]}
                for row in simulated_answers()]
        self.compare("a", rows, train="x", test="y")
        self.assertEqual(
            {row["participant"] for row in self.table("a", "trials.csv")},
            {"p4", "p5"})
        self.compare("b", rows, hold_out="concepts", space="search", steps=20,
                     languages="fol")
        self.assertEqual(len(self.table("b", "trials.csv")),
                         sum(row["response"] != "" for row in rows))
        self.refuses(self.words("c", hold_out="list"), "no column 'list'")
        self.refuses(self.words("c", hold_out="participants", folds=7),
                     "--folds", "participants, which is 6")
        self.refuses(self.words("c", simulated_rows(), features="size",
                                hold_out="participants"), "only counts")

    def test_no_concept_is_left_out_of_a_space_unannounced(self):
        done = run(BUILD / "mentalese", *self.words("a"))
        self.assertNotIn("no hypothesis", done.stderr)
        self.assertRegex(done.stdout, r"\npeople +\S+ [\d.]+, \S+ [\d.]+\n")
        self.assertRegex(done.stdout, r"\ndnf +红色 [\d.]+, odd [\d.]+\n")
        done = run(BUILD / "mentalese",
                   *self.words("b", space="enumerate", bound=12))
        self.assertRegex(done.stderr, "no hypothesis of dnf .*: odd\n")

    def test_score_and_learn_take_it(self):
        self.words("a")
        flags = ["--data", self.folder / "data.csv", "--features",
                 "color,beak,crest", "--concept", "红色", "--language", "fol"]
        best = self.json("learn", *flags, "--steps", 3000)["hypotheses"][0]
        self.assertEqual(best["expression"], "(red? x)")
        file = self.write("space.txt", "(crest1? x)\n")
        scored = self.json("score", *flags, "--list", "p5", "--hypotheses",
                           file)["hypotheses"][0]
        self.assertEqual(scored["extension"], "".join(
            str(row["crest"]) for row in simulated_answers()[80:96]))

    def test_a_participant_s_list_ends_where_they_stopped(self):
        data = self.write("early.csv", (
            "subject,trial,color,label,response\n"
            "p1,1,red,A,B\np1,2,grey,B,A\np1,3,red,A,A\np2,1,red,A,A\n"))
        for name, extension in ("p1", "101"), ("p2", "1"), ("L1", "101"):
            scored = self.json(
                "score", "--data", data, "--features", "color", "--list", name,
                "--language", "only-features", "--concept", "concept",
                "--hypotheses", self.write("space.txt", "(red? x)\n"))
            self.assertEqual(scored["hypotheses"][0]["extension"], extension)

    def test_the_names_of_the_labels_change_nothing(self):
        def scores(out, name, **flags):
            rename = str.maketrans("A", name)
            rows = [{**row, "label": row["label"].translate(rename),
                     "response": row["response"].translate(rename)}
                    for row in simulated_answers()]
            return {row["language"]: float(row["held_out_ll"]) for row in
                    self.compare(out, rows, languages="dnf,horn", folds=2,
                                 hold_out="participants", **flags)}
        for space in "shortest", "search":
            flags = {"space": space, "max_evaluations": 2000}
            before = scores(f"a-{space}", "A", **flags)
            after = scores(f"z-{space}", "Z", **flags)
            for language, score in before.items():
                self.assertAlmostEqual(score, after[language], delta=.01)

    def test_exported_files_read_with_the_general_flags(self):
        rows = simulated_answers()
        files = [self.write(f"p{person}.csv", "".join(
            ["task,concept,trial,color,beak,crest,label,button\n"] +
            [f"{task},{r['concept']},{2 * r['trial'] + step},{r['color']},"
             f"{r['beak']},{r['crest']},{r['label']},"
             f"{dict(A=0, B=1).get(r['response'], -9) if step else ''}\n"
             for r in rows if r["participant"] == f"p{person}"
             for step, task in enumerate(["fixation", "answer"])]))
            for person in range(6)]
        words = ["compare", "--data", *files, "--out", self.folder / "b",
                 "--languages", "dnf", "--max-evaluations", 20]
        for more, advice in [
                ([], "Without --features"),
                (["--features", "color,beak,crest"], "--columns response="),
                (["--columns", "response=button"], "out with --where"),
                (["--where", "task=answer"], "with --recode response:"),
                (["--recode", "response:0=A,1=B"], "in --missing")]:
            words += more
            self.refuses(words, advice)
        done = run(BUILD / "mentalese", *words, "--missing", "-9")
        self.assertTrue(done.stderr.startswith(
            "The design: 6 participants, 2 concepts, 8 lists, 8 stimuli"),
            done.stderr)
        self.assertEqual(self.table("b", "comparison.csv"),
                         self.compare("a", languages="dnf"))
        self.refuses(self.words("c", rows[:16]), "one participant")

    def test_the_report_has_vector_figures_and_keeps_any_script(self):
        self.compare("out")
        out = self.folder / "out"
        done = run(sys.executable, "-B", ROOT / "examples/report", out,
                   "--participant", "p3")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        page = (out / "report.html").read_text()
        for text in ["Space: exact", "over participants", "Participant p3",
                     "Order of difficulty", "Errors on odd"]:
            self.assertIn(text, page)
        figures = [base64.b64decode(text) for text in
                   re.findall(r'svg\+xml;base64,([^"]*)', page)]
        self.assertCountEqual(figures, [
            file.read_bytes() for file in (out / "report-figures").iterdir()])
        self.assertFalse(any(b"<image" in figure for figure in figures))
        self.assertIn("红色", {text.strip() for figure in figures for text in
                             ElementTree.fromstring(figure).itertext()})

    def test_responses_replace_the_counts_and_can_be_excluded(self):
        rows = simulated_rows()
        file = self.write("answers.csv", "".join(
            ["subject,concept,list,set,object,response\n"] +
            [f"{who},{r['concept']},{r['list']},{r['set']},{r['object']},T\n"
             for r in rows for who in "ab" if who == "a" or r["set"] < 5]))
        for exclude, people in ("none", {"a", "b"}), ("paper", {"a"}):
            self.mentalese(*ComparisonTest.words(
                self, "out", rows, responses=file, exclude=exclude,
                languages="gcm", concepts="blue", max_evaluations=2),
                "--overwrite")
            self.assertEqual({row["participant"] for row in
                              self.table("out", "trials.csv")}, people)

    @unittest.skipUnless(SHJ.exists(), f"{SHJ} is absent (see docs/data.md)")
    def test_the_six_types_have_their_published_errors(self):
        self.compare("out", data=SHJ, features="d1,d2,d3", folds=2,
                     hold_out="participants", languages="response-biased",
                     max_evaluations=1)
        self.assertEqual([round(float(row["errors"]), 1)
                          for row in self.table("out", "concepts.csv")],
                         [7.1, 22.5, 23.9, 26.5, 30.2, 38.9])


if __name__ == "__main__":
    unittest.main()
