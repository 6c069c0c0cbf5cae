import unittest

from program import BUILD, ROOT, ProgramTest


class Quickstart(ProgramTest):
    def test_is_short_and_learns_its_concept(self):
        source = (ROOT / "examples/quickstart.cpp").read_text()
        self.assertLessEqual(len(source.splitlines()), 40)
        best = self.succeed(BUILD / "quickstart").splitlines()[:2]
        self.assertEqual({line.split("\t")[1] for line in best},
                         {"(and red (not biped))", "(and (not biped) red)"})


if __name__ == "__main__":
    unittest.main()
