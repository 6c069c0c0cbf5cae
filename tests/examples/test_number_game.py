import unittest

from example import ExampleTest, tables
from program import SHARED

HUMAN = SHARED / "data/number-game/human-data.txt"


class NumberGame(ExampleTest):
    name = "number_game"

    def results(self, *words):
        title, scores, values = tables(self.output(*words))
        return (title[0][0], {row[0]: row[1:] for row in scores[1:]},
                {name: float(value) for value, name in values[1:]})

    def data(self, rows):
        lines = ["\t".join(map(str, row)) + "\n" for row in rows]
        text = "target\tset\tyes\tno\n" + "".join(lines)
        return "--data", self.write("data.txt", text)

    def check_fitted_beats_equal(self, scores):
        self.assertEqual([row[3] for row in scores.values()], ["yes", "yes"])
        for column in range(3):
            self.assertGreater(float(scores["fitted"][column]),
                               float(scores["equal"][column]))

    def test_recovers_the_simulated_parameters(self):
        title, scores, values = self.results()
        self.assertIn("simulated", title)
        self.check_fitted_beats_equal(scores)
        truths = {"alpha": 0.9, "attention": 0.8, "base rate": 0.3}
        for name, truth in truths.items():
            self.assertAlmostEqual(values[name], truth, delta=0.05)
        ratio = (values["Concept -> (multiple-of Digit)"]
                 / values["Concept -> (ends-in Digit)"])
        self.assertAlmostEqual(ratio, 20, delta=6)

    @unittest.skipUnless(HUMAN.exists(), f"{HUMAN} is absent")
    def test_fitted_weights_predict_people_better(self):
        title, scores, _ = self.results("--data", HUMAN)
        self.assertIn("127 example sets fitted, 127 held out", title)
        self.check_fitted_beats_equal(scores)

    def test_held_out_sets_do_not_reach_the_fit(self):
        def results(yes):
            return self.results(*self.data(
                [(4, "2,8", 8, 2), (5, "8,2", 1, 9), (7, "9", yes, 3)]))
        (title, scores, values), (_, others, same) = results(1), results(9)
        self.assertIn("1 example sets fitted, 1 held out", title)
        self.assertEqual(values, same)
        self.assertNotEqual(scores["fitted"][1], others["fitted"][1])

    def test_bad_data(self):
        for examples in ["2,101", "0", "2;4", "2,,4", "2.5", "two", "2 4"]:
            self.fails(self.data([(1, examples, 1, 1)]), "line 2, column 2")
        self.fails(self.data([(101, "2", 1, 1)]), "is not from 1 to 100")
        self.fails(self.data([(1, "2", -1, 1)]), "is negative")
        self.fails(self.data([(1, "2", 1, 1)]), "two example sets")
        self.fails(["--data", self.folder / "absent"], "absent")

    def test_ctrl_c_prints_the_best_so_far(self):
        rows = [(a * b % 100 + 1, f"{a},{b}", a % 7, b % 5 + 1)
                for a in range(1, 101) for b in range(1, a)]
        _, scores, values = tables(self.interrupted(*self.data(rows)))
        self.assertEqual(scores[2][-1], "no")
        self.assertIn("alpha", [row[1] for row in values])


if __name__ == "__main__":
    unittest.main()
