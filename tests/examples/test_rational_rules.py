import unittest

from example import ExampleTest, tables

# Sums over every formula of the grammar, with no size cap.
LOG_EVIDENCE = -8.146427
ACCEPTED = [.9757, .9131, .5762, .4749, .9834, .9255, .5540, .4665,
            .5762, .4749, .1630, .0545, .5540, .4665, .1146, .0259]


class RationalRules(ExampleTest):
    name = "rational_rules"

    def test_matches_the_exact_predictive_and_evidence(self):
        rules, objects, evidence = tables(self.output())
        self.assertEqual({rules[1][1], rules[2][1]}, {"(not f1)", "(not f3)"})
        self.assertEqual([int(row[0], 2) for row in objects[1:]],
                         list(range(16)))
        for row, exact in zip(objects[1:], ACCEPTED):
            self.assertAlmostEqual(float(row[1]), exact, delta=0.004)
        self.assertAlmostEqual(float(evidence[0][1]), LOG_EVIDENCE, delta=0.03)

    def test_ctrl_c_prints_the_best_so_far(self):
        rules, objects = tables(self.interrupted("--steps", str(10**15)))
        self.assertIn(rules[1][1], ["(not f1)", "(not f3)"])
        self.assertEqual(len(objects), 17)

    def test_bad_options(self):
        self.fails(["--steps", "-1"], "--steps needs a whole number, not '-1'")
        self.fails(["--steps", "0"], "no step was taken")
        self.fails(["--steps"], "--steps needs a value")
        self.fails(["--step", "1"], "no option '--step'")
        self.assertIn("[--seed 1]", self.output("--help"))


if __name__ == "__main__":
    unittest.main()
