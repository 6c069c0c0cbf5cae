import csv
import io
import math
import random
import unittest

from example import ExampleTest


class CausalFunctions(ExampleTest):
    name = "causal_functions"

    def table(self):
        """Simulated people, who mostly answer stripes * length - spots."""
        chance = random.Random(1)
        eggs = [[chance.randint(1, 4) for _ in range(3)] for _ in range(12)]
        lines = ["participant,trial,stripes,spots,length,label,response"]
        for person in range(10):
            for trial, (stripes, spots, length) in enumerate(eggs, 1):
                right = max(stripes * length - spots, 0)
                said = right if chance.random() < .8 else chance.randint(0, 16)
                cells = f"{right}," if trial <= 6 else f",{said}"
                lines.append(f"p{person},{10 * trial},{stripes},{spots},"
                             f"{length},{cells}")
        return self.write("eggs.csv", "\n".join(lines) + "\n")

    def test_each_answer_has_a_held_out_probability(self):
        rows = list(csv.DictReader(io.StringIO(self.output(
            "--data", self.table(), "--format", "csv"))))
        self.assertEqual(len(rows), 60)
        self.assertEqual({int(row["trial"]) for row in rows},
                         set(range(70, 121, 10)))
        score = sum(math.log(float(row["p_response"])) for row in rows) / 60
        self.assertGreater(score, -1.5)  # chance is below -2.4

    def test_it_needs_a_table(self):
        self.fails([], "--data")


if __name__ == "__main__":
    unittest.main()
