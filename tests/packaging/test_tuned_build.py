"""The headers alone, tuned to this processor, give the portable answers."""
import unittest

from program import BUILD, CXX, ROOT, ProgramTest


class TunedBuild(ProgramTest):
    def test_the_tutorial_prints_the_same(self):
        # It shows a chain's exact visits, its diagnostics, and a fit.
        tuned = self.folder / "tuned"
        self.succeed(CXX, "-std=c++20", "-O2", "-march=native",
                     "-ffp-contract=off", f"-I{ROOT}/include",
                     "-isystem", "/usr/include/eigen3",
                     ROOT / "examples/tutorial.cpp", "-o", tuned)
        self.assertEqual(self.succeed(tuned), self.succeed(BUILD / "tutorial"))


if __name__ == "__main__":
    unittest.main()
