import json
import os
import resource
import shutil
import signal
import subprocess
import time
import unittest

from comparison import ComparisonTest, simulated_rows
from program import BUILD, ROOT, run

ROWS = {"languages": "full-boolean,dnf,uniform,nand,exemplar", "refresh": 1}


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (12000, 12000))


class LongRuns(ComparisonTest):
    def test_threads_do_not_matter(self):
        self.compare("one", threads=1, **ROWS)
        self.compare("three", threads=3, **ROWS)
        self.assert_same("one", "three")
        for threads in 1, 3:
            self.compare(f"enumerated{threads}", space="enumerate", bound=12,
                         threads=threads)
        self.assert_same("enumerated1", "enumerated3")

    @unittest.skipUnless(shutil.which("mpirun"), "Open MPI is absent")
    def test_ranks_do_not_matter(self):
        self.compare("alone", **ROWS)
        launch = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1",
                  "--mca", "btl", "self,vader"]
        launch += ["--allow-run-as-root"] * (os.geteuid() == 0)
        for ranks in 1, 2, 3:
            out = self.succeed(*launch, "-n", ranks, BUILD / "mentalese",
                               *self.words(f"ranks{ranks}", **ROWS))
            self.assertEqual(out.count("held_out_ll"), 1)
            self.assert_same("alone", f"ranks{ranks}")
        done = run(*launch, "-n", 2, BUILD / "mentalese",
                   *self.words("data.csv/out"), timeout=60)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(done.stderr.count("output folder"), 1)

    def test_resume_after_a_kill(self):
        self.compare("whole", **ROWS)
        for number, sign in enumerate(["run.json", "spaces/dnf.txt",
                                       "fits/uniform.json"]):
            words = self.words(f"cut{number}", **ROWS)
            with subprocess.Popen([BUILD / "mentalese", *words],
                                  stdout=subprocess.DEVNULL,
                                  stderr=subprocess.DEVNULL) as process:
                while (process.poll() is None and
                       not (self.folder / f"cut{number}" / sign).exists()):
                    time.sleep(.001)
                process.kill()
            self.mentalese(*words, "--resume")
            self.assert_same("whole", f"cut{number}")

    def test_resume_after_a_full_disk(self):
        words = self.words("cut", languages="exemplar,only-features,dnf")
        done = run(BUILD / "mentalese", *words, preexec_fn=fill_the_disk)
        self.assertEqual(done.returncode, 1)
        self.assertIn("cannot write", done.stderr)
        self.assertEqual(list(self.folder.glob("**/*.partial")), [])
        finished = self.folder / "cut/fits/exemplar.json"
        written = finished.stat().st_mtime_ns

        self.refuses(words, "unfinished", "--resume")
        self.mentalese(*words, "--resume")
        self.assertEqual(finished.stat().st_mtime_ns, written)
        self.compare("whole", languages="exemplar,only-features,dnf")
        self.assert_same("whole", "cut")

    def test_resume_refuses_other_settings_or_data(self):
        self.compare("out")
        self.refuses(self.words("out", seed=2) + ["--resume"],
                     "--seed was 1, and is now 2")
        rows = simulated_rows()
        rows[0]["yes"] += 1
        self.refuses(self.words("out", rows) + ["--resume"], "data differ")

    def test_a_run_of_version_1_resumes(self):
        shutil.copytree(ROOT / "tests/formats/run-1", self.folder / "out")
        saved = self.folder / "out/fits/only-features.json"
        fit = json.loads(saved.read_text())["fit"]
        written = saved.stat().st_mtime_ns
        self.mentalese("compare", "--data", self.folder / "out/simulated.csv",
                       "--languages", "only-features,response-biased",
                       "--out", self.folder / "out", "--resume")
        self.assertEqual(saved.stat().st_mtime_ns, written)
        self.assertEqual(
            [float(row["p_yes"])
             for row in self.table("out", "predictions.csv")
             if row["language"] == "only-features"],
            fit["train"] + fit["scored"])


if __name__ == "__main__":
    unittest.main()
