"""A run owns its folder, and loses no file."""
import json
import shutil
import subprocess
import sys
import time
import unittest

from comparison import ComparisonTest, fill_the_disk, simulated_rows
from program import BUILD, ROOT, run

FORMATS = ROOT / "tests/formats"
SAMPLE = {"languages": "only-features,response-biased", "samples": 4,
          "max_evaluations": 2000, "data": FORMATS / "simulated-answers.csv"}


def other_rows():
    return [{**row, "yes": row["no"], "no": row["yes"]}
            for row in simulated_rows()]


class FolderTest(ComparisonTest):
    def words(self, out, rows=None, **flags):
        return super().words(out, rows, **{"max_evaluations": 3, **flags})

    def files(self, out):
        folder = self.folder / out
        return {str(path.relative_to(folder)): path.read_bytes()
                for path in folder.rglob("*") if path.is_file()}

    def refuses_untouched(self, words, *fragments):
        before = self.files("")
        self.refuses(words, *fragments)
        self.assertEqual(self.files(""), before)

    def record(self, out):
        return json.loads((self.folder / out / "run.json").read_text())

    def report(self, out, *flags):
        return run(sys.executable, "-B", ROOT / "examples/report",
                   self.folder / out, *flags)

    def sample(self, name, out="out"):
        shutil.rmtree(self.folder / out, ignore_errors=True)
        shutil.copytree(FORMATS / name, self.folder / out)
        return self.folder / out


class Ownership(FolderTest):
    def test_no_output_replaces_an_input_or_a_strangers_file(self):
        words = self.words("a")
        for name in ["concepts.csv", "run.json", "fits/dnf.json",
                     "spaces/nand.txt"]:
            path = self.folder / "a" / name
            path.parent.mkdir(exist_ok=True)
            shutil.copy(self.folder / "data.csv", path)
            for flags in [], ["--overwrite"], ["--resume"]:
                self.refuses_untouched(words + flags, name)
            self.refuses_untouched(self.words("a/../a", data=path), name)
            path.unlink()

    def test_an_input_is_known_by_any_path_to_it(self):
        self.words("a")
        data, out = self.folder / "data.csv", self.folder / "a"
        out.mkdir()
        result = out / "repeats.csv"
        for link in result.symlink_to, result.hardlink_to:
            link(data)
            self.refuses_untouched(self.words("a") + ["--overwrite"],
                                   "repeats.csv")
            result.unlink()
        (self.folder / "alias").symlink_to(out)
        inside = shutil.copy(data, out / "concepts.csv")
        self.refuses_untouched(self.words("alias", data=inside), "an input")

    def test_a_file_in_place_of_a_subfolder_is_named(self):
        (self.folder / "a").mkdir()
        mine = self.write("a/fits", "mine")
        self.refuses_untouched(self.words("a"), "a/fits")
        self.assertEqual(list(mine.parent.iterdir()), [mine])

    def test_a_table_that_was_changed_is_kept(self):
        self.compare("a", languages="exemplar")
        words = self.words("a")
        with open(self.folder / "a/comparison.csv", "a") as file:
            file.write("my notes\n")
        self.refuses_untouched(words, "comparison.csv", "--overwrite")
        self.mentalese(*words, "--overwrite")
        data = shutil.copy(self.folder / "data.csv",
                           self.folder / "a/concepts.csv")
        self.refuses_untouched(words + ["--overwrite"], "concepts.csv")
        self.refuses_untouched(self.words("a", data=data), "is an input")

    def test_a_replaced_run_leaves_nothing_and_takes_nothing_else(self):
        self.compare("fresh", other_rows(), languages="nand")
        for name in "run-1-finished", "run-2":
            out = self.sample(name)
            self.assertEqual(self.report("out").returncode, 0)
            for mine in "notes.txt", "spaces/mine.txt", "repeats.csv.partial":
                (out / mine).write_text("mine")
            self.compare("out", other_rows(), languages="nand")
            self.assertEqual(self.files("out"), {
                **self.files("fresh"), "notes.txt": b"mine",
                "spaces/mine.txt": b"mine", "repeats.csv.partial": b"mine"})

    def test_old_results_go_only_once_there_are_new_ones(self):
        out = self.sample("run-2")
        self.assertEqual(self.report("out").returncode, 0)
        self.assertIn("looks ahead", (out / "report.html").read_text())
        figure = out / "report-figures/calibration.svg"
        figure.write_text(figure.read_text().replace("held out", "mine"))
        self.assertIn("has been edited", self.report("out").stderr)
        self.refuses_untouched(self.words("out"), "finished", "--overwrite")
        self.refuses_untouched(
            self.words("out", languages="dnf", space="enumerate", bound=1) +
            ["--overwrite"], "bound")

        before = self.files("out")
        words = self.words("out") + ["--overwrite"]
        done = run(BUILD / "mentalese", *words, preexec_fn=fill_the_disk)
        self.assertIn("cannot write", done.stderr)
        self.assertIn(".replacement/run.json", self.files("out"))
        self.assertLessEqual(before.items(), self.files("out").items())
        self.mentalese(*words, "--resume")
        self.compare("fresh")
        self.assertEqual(self.files("out"), self.files("fresh"))

    def test_a_half_written_file_goes_with_its_run(self):
        self.compare("fresh", languages="exemplar")
        for name in "run-1-finished", "run-2":
            out = self.sample(name)
            (out / "run.json").write_text(
                json.dumps({**self.record("out"), "finished": False}))
            for file in "fits/only-features.json", "repeats.csv":
                (out / file).rename(out / f"{file}.partial")
            words = self.words("out", languages="exemplar")
            self.refuses_untouched(words, "unfinished")
            self.mentalese(*words, "--overwrite")
            self.assertEqual(self.files("out"), self.files("fresh"))

    def test_a_record_cannot_claim_files_elsewhere(self):
        out = self.sample("run-2")
        record = self.record("out")
        record["files"].append({"name": "../data.csv", "sum": ""})
        (out / "run.json").write_text(json.dumps(record))
        self.refuses_untouched(self.words("out") + ["--overwrite"], "run.json")

    def test_a_second_run_is_refused_until_the_first_is_killed(self):
        words = self.words("out", languages="exemplar")
        with subprocess.Popen(
                [BUILD / "mentalese", *self.words("out", steps=10**9)],
                stderr=subprocess.DEVNULL) as first:
            try:
                while (first.poll() is None and
                       not (self.folder / "out/run.json").exists()):
                    time.sleep(.001)
                for flags in [], ["--overwrite"], ["--resume"]:
                    self.refuses(words + flags, "another run")
            finally:
                first.kill()
        self.mentalese(*words)
        self.assertEqual([name for name in self.files("out")
                          if "lock" in name or "partial" in name], [])

    def test_an_empty_name_and_absurd_counts_write_nothing(self):
        words = self.words("out")
        done = run(BUILD / "mentalese", "compare", "--out", "", *words[3:],
                   cwd=self.folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("--out is empty", done.stderr)
        for flag in ["steps", "top", "max_size", "refresh", "max_evaluations",
                     "samples", "folds", "repeats", "threads"]:
            self.refuses(self.words("out", **{flag: 10**12}),
                         "--" + flag.replace("_", "-"))
        self.assertEqual([p.name for p in self.folder.iterdir()], ["data.csv"])


class ReusedSpaces(FolderTest):
    def reuse(self, out="b", **flags):
        return self.words(out, spaces=self.folder / "a", **flags)

    def test_a_flag_may_not_contradict_them(self):
        self.compare("a", search_on="train")
        self.mentalese(*self.reuse(search_on="train", max_size=1000, bound=0))
        self.refuses(self.reuse(search_on="all"), "--search-on", "L1")
        self.refuses(self.reuse(search_on="train", train="L2", test="L1"),
                     "--search-on")
        self.refuses(self.reuse(max_size=5), "--max-size", "1000")
        self.refuses(self.reuse(bound=5), "--bound")

    def test_the_record_says_how_they_were_made(self):
        made = {"search-on": "train", "max-size": 9, "steps": 500, "top": 10}
        self.compare("a", search_on="train", max_size=9, seed=7)
        self.mentalese(*self.reuse(steps=1, top=1))
        record = self.record("b")
        self.assertEqual({key: record["settings"][key] for key in made}, made)
        self.assertEqual(record["spaces_made_by"]["seed"], 7)

        words = self.words("c", other_rows(), spaces=self.folder / "a")
        self.assertRegex(run(BUILD / "mentalese", *words).stderr,
                         "made with --search-on .*train.*, other data")

        self.write("a/spaces/dnf.txt", "true\n(and (blue? x) (circle? x))\n")
        done = run(BUILD / "mentalese", *self.reuse("d"))
        self.assertIn("no run's record says how", done.stderr)
        self.assertIsNone(self.record("d")["settings"]["search-on"])
        self.refuses(self.reuse("e", max_size=2), "dnf.txt", "nodes")

    def test_they_may_not_change_under_a_resumed_run(self):
        self.compare("a")
        self.mentalese(*self.reuse())
        self.mentalese(*self.reuse(), "--resume")
        self.compare("a", seed=2)
        self.refuses_untouched(self.reuse() + ["--resume"], "has changed")

    def test_a_run_may_reuse_those_of_its_own_folder(self):
        first = self.compare("a")
        spaces = self.files("a/spaces")
        self.mentalese(*self.reuse("a", languages="nand"), "--overwrite")
        self.assertEqual(self.files("a/spaces"), spaces)
        self.assertEqual(list(self.files("a/fits")), ["nand.json"])
        self.assertEqual(self.compare("b", spaces=self.folder / "a"), first)

    def test_one_that_an_earlier_run_left_is_refused(self):
        self.compare("old")
        self.sample("run-1", "a")
        shutil.copy(self.folder / "old/spaces/dnf.txt",
                    self.folder / "a/spaces")
        self.mentalese(*self.reuse(languages="only-features"))
        self.assertEqual(self.record("b")["settings"]["steps"], 100000)
        self.refuses(self.reuse(languages="only-features", search_on="train"),
                     "L1, L2")
        self.refuses(self.reuse(languages="dnf"), "dnf.txt", "did not make")


class StoredFiles(FolderTest):
    def resume(self):
        return self.words("out", **SAMPLE) + ["--resume"]

    def test_each_version_resumes_without_fitting_again(self):
        for name in "run-1-finished", "run-2", "run-3":
            self.sample(name)
            before = self.files("out")
            predicted = self.table("out", "predictions.csv")
            for _ in range(2):
                self.mentalese(*self.resume())
            after = self.files("out")
            self.assertEqual(after.keys(), before.keys() | {"curves.csv"})
            for file in before:
                if "/" in file or file == "hypotheses.csv":
                    self.assertEqual(after[file], before[file], file)
            # It has more columns now.
            self.assertEqual(
                [{column: row[column] for column in predicted[0]}
                 for row in self.table("out", "predictions.csv")], predicted)
            self.assertEqual(self.record("out")["format"], 3)

    def test_an_earlier_run_finishes_as_it_began(self):
        # Its priors are flat, its cap is 64, and it has no other's searches.
        out = self.sample("run-2-past")
        flags = {"languages": "biconditional,simple-boolean", "steps": 100,
                 "top": 3, "max_evaluations": 2000, "data": SAMPLE["data"]}
        before = self.table("out", "comparison.csv")
        for name in "fits/biconditional.json", "comparison.csv":
            (out / name).unlink()
        self.refuses_untouched(
            self.words("out", parameter_priors="weak", **flags) + ["--resume"],
            "--parameter-priors was")
        self.mentalese(*self.words("out", **flags), "--resume")
        for then, now in zip(before, self.table("out", "comparison.csv")):
            self.assertEqual(then["hypotheses"], now["hypotheses"])
            self.assertAlmostEqual(float(then["train_ll"]),
                                   float(now["train_ll"]), places=3)

    def test_a_damaged_fit_is_named(self):
        damages = [
            lambda fit: fit["scored"].__setitem__(3, 7),
            lambda fit: fit["train"].pop(),
            lambda fit: fit.pop("converged"),
            lambda fit: fit["parameters"]["alpha"].update(map=7),
            lambda fit: fit["parameters"]["alpha"].pop("r_hat"),
            lambda fit: fit["leaders"].pop(),
            lambda fit: fit.update(json.loads(
                (out / "fits/response-biased.json").read_text())["fit"])]
        for name in "run-1-finished", "run-2":
            for damage in damages:
                out = self.sample(name)
                path = out / "fits/only-features.json"
                document = json.loads(path.read_text())
                damage(document["fit"])
                path.write_text(json.dumps(document))
                self.refuses_untouched(self.resume(), "only-features.json")
            self.mentalese(*self.words("out"), "--overwrite")

    def test_a_damaged_record_is_named(self):
        for name in "run-1-finished", "run-2":
            for change in [{"format": 4}, {"format": 2**32 + 2},
                           {"settings": 1}, {"finished": None}]:
                out = self.sample(name)
                (out / "run.json").write_text(
                    json.dumps({**self.record("out"), **change}))
                self.refuses_untouched(self.resume(), "run.json")

    def test_an_undefined_r_hat_gets_a_warning(self):
        path = self.sample("run-1-finished") / "fits/only-features.json"
        document = json.loads(path.read_text())
        document["fit"]["parameters"]["alpha"]["r_hat"] = None
        path.write_text(json.dumps(document))
        self.assertRegex(run(BUILD / "mentalese", *self.resume()).stderr,
                         "R-hat is undefined.*: only-features\n")

    def test_the_report_names_a_table_that_is_cut_short(self):
        for name, file in [("run-2", "predictions.csv"),
                           ("run-1-finished", "predictions.csv"),
                           ("run-1-finished", "parameters.csv")]:
            path = self.sample(name) / file
            path.write_text("".join(path.read_text().splitlines(True)[:-1]))
            done = self.report("out")
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, f"^report: .*{file}: .*\n$")

    def test_an_impossible_answer_is_flagged_and_reported(self):
        path = self.sample("run-1-finished") / "fits/only-features.json"
        document = json.loads(path.read_text())
        document["fit"]["scored"][:8] = [0, 1] * 4
        path.write_text(json.dumps(document))
        self.assertRegex(run(BUILD / "mentalese", *self.resume()).stderr,
                         "not finite.*: only-features\n")
        done = self.report("out")
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_the_report_replaces_only_a_report(self):
        out = self.sample("run-2")
        before = self.files("out")
        done = self.report("out", "--out", out / "predictions.csv")
        self.assertIn("not a report", done.stderr)
        self.assertEqual(self.files("out"), before)


if __name__ == "__main__":
    unittest.main()
