import sys
import unittest

from example import ExampleTest, tables
from program import ROOT


class OwnComparison(ExampleTest):
    name = "own_comparison"

    def test_disjunction_wins_and_the_report_can_be_made(self):
        out = self.folder / "birds"
        rows = tables(self.output("--out", out))[0][2:]
        self.assertEqual([row[0] for row in rows], ["and-or", "conjunctions"])
        self.succeed(sys.executable, "-B", ROOT / "examples/report", out)
        page = (out / "report.html").read_text()
        self.assertIn("Simulated data", page)
        self.assertIn("<h3>striped or long-tailed</h3>", page)
        self.assertEqual(page.count('src="data:'), 7 + 2 * 4)


if __name__ == "__main__":
    unittest.main()
