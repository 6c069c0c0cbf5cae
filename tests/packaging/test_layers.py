import re
import unittest

from program import ROOT

LAYERS = ["support", "grammar", "expression", "evaluate", "model", "inference",
          "analysis", "io"]
MODELS = ["wudsy", "hlot"]


class Layers(unittest.TestCase):
    def test_a_folder_includes_only_those_above_it(self):
        headers = list((ROOT / "include/mentalese").glob("*/*.hpp"))
        self.assertTrue(headers)
        for header in headers:
            own = header.parent.name
            above = LAYERS if own in MODELS else LAYERS[:LAYERS.index(own)]
            used = re.findall(r"#include <mentalese/(\w+)/",
                              header.read_text())
            self.assertLessEqual(set(used), {own, *above}, header)


if __name__ == "__main__":
    unittest.main()
