import json
import os
import resource
import shutil
import subprocess
import time
import unittest

from comparison import OUTPUTS, ComparisonTest, fill_the_disk, simulated_rows
from program import BUILD, ROOT, run

ROWS = {"languages": "full-boolean,dnf,uniform,nand,exemplar", "refresh": 1}
needs_mpi = unittest.skipUnless(shutil.which("mpirun"), "Open MPI is absent")
MPIRUN = ["mpirun", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl",
          "self,vader"] + ["--allow-run-as-root"] * (os.geteuid() == 0)
# Rank 1 fails where no other rank is listening.
DESERTER = r"""
#include <iostream>
#include <mentalese/support/mpi.hpp>
int main(int argc, char**) try {
  const mentalese::MpiSession session;
  if (session.world().rank() == 1) {
    if (argc > 1) session.abort();
    throw mentalese::Error("out of luck");
  }
  session.world().on_each([] {});
} catch (const std::exception& error) {
  std::cout << std::string(error.what()) + '\n';
}
"""


class LongRuns(ComparisonTest):
    plain_tables = {}

    def assert_plain(self, out):
        """Its tables are those of one unbroken run of ROWS on one thread."""
        if not self.plain_tables:
            self.compare("plain", threads=1, **ROWS)
            self.plain_tables.update(self.tables("plain"))
        self.assertEqual(self.tables(out), self.plain_tables)

    def tables(self, out):
        return {name: (self.folder / out / name).read_bytes()
                for name in OUTPUTS}

    def test_running_out_of_memory_is_said_plainly(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_DATA, (60 << 20, 60 << 20))

        done = run(BUILD / "mentalese", "compare", "--languages", "dnf",
                   "--threads", 1, "--out", self.folder / "out",
                   preexec_fn=limit)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("mentalese: there is not enough memory", done.stderr)

    def test_threads_do_not_matter(self):
        self.compare("three", threads=3, **ROWS)
        self.assert_plain("three")
        for threads in 1, 3:
            self.compare(f"enumerated{threads}", space="enumerate", bound=12,
                         threads=threads)
        self.assert_same("enumerated1", "enumerated3")

    @needs_mpi
    def test_ranks_do_not_matter(self):
        for ranks in 1, 2, 3:
            out = self.succeed(*MPIRUN, "-n", ranks, BUILD / "mentalese",
                               *self.words(f"ranks{ranks}", **ROWS))
            self.assertEqual(out.count("held_out_ll"), 1)
            self.assert_plain(f"ranks{ranks}")
        done = run(*MPIRUN, "-n", 2, BUILD / "mentalese",
                   *self.words("data.csv/out"), timeout=60)
        self.assertNotEqual(done.returncode, 0)
        self.assertEqual(done.stderr.count("output folder"), 1)

    @needs_mpi
    def test_a_rank_that_fails_alone_ends_the_job(self):
        program = self.folder / "deserter"
        self.succeed("mpicxx", "-std=c++20", "-DOMPI_SKIP_MPICXX",
                     "-I", ROOT / "include", "-o", program,
                     self.write("deserter.cpp", DESERTER))
        out = self.succeed(*MPIRUN, "-n", 2, program, timeout=60)
        self.assertEqual(sorted(out.splitlines()),
                         ["out of luck", "rank 1 stopped before the others"])
        done = run(*MPIRUN, "-n", 2, program, "abort", timeout=60)
        self.assertEqual(done.returncode, 1)

    @needs_mpi
    def test_a_rank_of_another_launcher_does_not_run_alone(self):
        done = run(BUILD / "mentalese", *self.words("out"), timeout=60,
                   env={**os.environ, "PMI_RANK": "1", "PMI_SIZE": "2"})
        self.assertIn("MPI cannot reach them", done.stderr)
        self.assertFalse((self.folder / "out").exists())

    def test_resume_after_a_kill(self):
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
            self.assert_plain(f"cut{number}")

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

    def test_resume_keeps_the_settings_of_the_search(self):
        self.compare("out", steps=123, top=7, bound=9)
        table = (self.folder / "out/comparison.csv").read_text()
        (self.folder / "out/fits/dnf.json").unlink()
        words = [word for word in self.words("out")
                 if not str(word).startswith(("--steps", "--top"))]
        self.mentalese(*words, "--resume")
        self.assertEqual((self.folder / "out/comparison.csv").read_text(),
                         table)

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
