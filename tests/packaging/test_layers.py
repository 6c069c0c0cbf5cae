import re
import unittest

from program import ROOT

INCLUDE = ROOT / "include/mentalese"
LAYERS = ["support", "grammar", "expression", "evaluate", "model", "inference",
          "analysis", "io"]
MODELS = ["wudsy", "hlot"]


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_those_above_it(self):
        headers = list(INCLUDE.glob("*/**/*.hpp"))
        self.assertTrue(headers)
        for header in headers:
            own = header.relative_to(INCLUDE).parts[0]
            above = LAYERS if own in MODELS else LAYERS[:LAYERS.index(own)]
            used = re.findall(r"#include <mentalese/(\w+)/",
                              header.read_text())
            self.assertLessEqual(set(used), {own, *above}, header)


if __name__ == "__main__":
    unittest.main()
