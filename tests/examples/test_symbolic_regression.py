import math
import operator
import random
import tempfile
import unittest
from pathlib import Path
from typing import Any, Callable

from example import ExampleTest, tables

FUNCTIONS: dict[str, Callable[..., float]] = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "/": operator.truediv, "square": lambda a: a * a, "sqrt": math.sqrt,
    "exp": math.exp, "log": math.log, "sin": math.sin, "cos": math.cos}


def value(formula: str, **inputs: float) -> float:
    """What a printed formula comes to."""
    stack: list[list[Any]] = [[]]
    for word in formula.replace("(", "( ").replace(")", " )").split():
        if word == "(":
            stack.append([])
        elif word == ")":
            function, *arguments = stack.pop()
            stack[-1].append(function(*arguments))
        elif word in FUNCTIONS:
            stack[-1].append(FUNCTIONS[word])
        else:
            stack[-1].append(inputs[word] if word in inputs else float(word))
    return float(stack[0][0])


class SymbolicRegression(ExampleTest):
    name = "symbolic_regression"

    def table(self, text: str) -> str:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = Path(folder.name) / "table.csv"
        path.write_text(text)
        return str(path)

    def best(self, *words: str, steps: int = 60000) -> list[str]:
        output = self.output("--steps", steps, "--seconds", "600", *words)
        return list(tables(output)[0][1])

    def test_recovers_the_simulated_curve(self) -> None:
        _, error, formula = self.best()
        self.assertAlmostEqual(float(error), 0.005, delta=0.001)
        for x in [0.5, 2, 7]:
            self.assertAlmostEqual(value(formula, x=x),
                                   0.15 + 0.8 * math.exp(-0.6 * x),
                                   delta=0.005)

    def test_a_formula_from_a_table_holds_far_outside_it(self) -> None:
        draw = random.Random(1)
        rows = ["Note;Speed;Mass;Energy"]
        for _ in range(50):
            m, v = draw.uniform(1, 5), draw.uniform(1, 5)
            rows.append(f"a;{v};{m};{0.37 * m * v * v + draw.gauss(0, 0.1)}")
        formula = self.best("--data", self.table("\n".join(rows)), "--inputs",
                            "mass,speed", "--output", "energy")[2]
        self.assertAlmostEqual(value(formula, mass=100, speed=100) / 1e6,
                               0.37, delta=0.003)

    def test_a_long_table_is_fitted_in_all_its_rows(self) -> None:
        # The first 250 rows alone would show a line, and 250 at random would
        # leave the constant ten times as uncertain.
        draw = random.Random(1)
        xs = [5 * (i + 1) / 30000 for i in range(30000)]
        ys = [0.37 * x * x + draw.gauss(0, 0.5) for x in xs]
        text = "x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(xs, ys))
        _, error, formula = self.best("--data", self.table(text), steps=15000)
        least_squares = (sum(x * x * y for x, y in zip(xs, ys))
                         / sum(x ** 4 for x in xs))
        self.assertAlmostEqual(value(formula, x=100) / 1e4, least_squares,
                               delta=1e-4)
        self.assertAlmostEqual(float(error), 0.5, delta=0.01)

    def check_line(self, x0: float, dx: float, y0: float, dy: float) -> None:
        """A line, with these origins and units, holds far outside its data."""
        draw = random.Random(1)
        steps = [draw.uniform(0, 10) for _ in range(40)]
        text = "x,y\n" + "".join(
            f"{x0 + dx * t},{y0 + dy * (3 - 0.7 * t + draw.gauss(0, 0.01))}\n"
            for t in steps)
        _, error, formula = self.best("--data", self.table(text), steps=15000)
        self.assertAlmostEqual(float(error) / dy, 0.01, delta=0.003)
        self.assertAlmostEqual((value(formula, x=x0 + dx * 1000) - y0) / dy,
                               -697, delta=2)

    def test_constants_and_noise_follow_the_scale_and_the_offset(self) -> None:
        self.check_line(2460000, 3, 0, 1)
        self.check_line(0, 1, 0, 1e-170)
        self.check_line(0, 1e-9, 0, 1e200)
        self.check_line(-1.7e9, 1e4, 5e8, 1)

    def test_a_law_needs_no_constant_in_the_tables_own_units(self) -> None:
        text = "x,y\n" + "".join(f"{x},{x * x}\n" for x in range(900, 990, 7))
        self.assertEqual(self.best("--data", self.table(text), steps=3000)[2],
                         "(square x)")

    def test_headings_and_numbers_as_people_write_them(self) -> None:
        rows = "1,125;4;4,5\n2,5;3;7,5\n7;2;14\n3;1,5;4,5\n5;5;25\n"
        for header, inputs, output, words in [
                ("t;x;T", "t,x", "T", ["t", "x"]),
                ("Mass (kg);top speed;E [J]", "mass, top speed", "e",
                 ["mass", "top_speed"]),
                ("Mass (kg, dry);lambda;y", "Mass (kg, dry),lambda", "y",
                 ["Mass_kg,_dry", "lambda_"]),
                ("2;exp;y", "2,exp", "y", ["_2", "exp_"])]:
            formula = self.best("--data", self.table(f"{header}\n{rows}"),
                                "--inputs", inputs, "--output", output,
                                steps=3000)[2]
            self.assertEqual(value(formula, **dict(zip(words, [7, 9]))), 63)

    def test_totals_and_means_are_refused(self) -> None:
        rows = ["a,1,1", "b,2,4", "c,4,16", "d,5,25"]
        for place, row in [(4, "Total,12,46"), (4, ",12,46"), (0, ",12,46"),
                           (2, "Subtotal,3,5"), (3, "Mean,2.33,7"),
                           (4, "SD,1.8,11.1")]:
            text = "\n".join(["name,x,y", *rows[:place], row, *rows[place:]])
            self.fails(["--data", self.table(text)],
                       f"line {place + 2}, column 3 (y)")

    def test_data_that_only_resemble_totals_are_read(self) -> None:
        for rows in ["".join(f"a,{2 ** i},{3 * 2 ** i}\n" for i in range(12)),
                     "a,1,3\na,2,6\na,3,9\na,6,18\na,7,21\n",
                     "sum,1,3\nmean,3,9\nsum,5,15\nmean,3,9\n"]:
            formula = self.best("--data", self.table("name,x,y\n" + rows),
                                steps=3000)[2]
            self.assertAlmostEqual(value(formula, x=10), 30, places=3)

    def test_ctrl_c_prints_the_best_so_far(self) -> None:
        output = self.interrupted("--seconds", "100000")
        self.assertEqual(len(tables(output)[0]), 6)

    def test_bad_tables(self) -> None:
        for text, cause in [
                ("x,y\n1,2\n2,oops\n", "line 3, column 2 (y): 'oops' is not"),
                ("x,y\n1,2\n,3\n", "line 3, column 1 (x): an empty cell"),
                ("t,y\n1,2\n", "lacks the column x; it has 't', 'y'"),
                ("x;y\n1;6.265\n2,07;362\n", "'6.265' is ambiguous"),
                ("x,y\n", "no rows follow the header"),
                ("x,y\n1,2\n3,2\n", "the output is 2 in every row")]:
            self.fails(["--data", self.table(text)], cause)
        self.fails(["--data", self.table("x,y\n1,2\n"), "--inputs", "x,Y"],
                   "'Y' is the output")
        self.fails(["--data", self.table("x,y\n1,2\n"), "--inputs", "x,X"],
                   "'X' is the column of an earlier input")


if __name__ == "__main__":
    unittest.main()
