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

    def best(self, *words: str) -> list[str]:
        output = self.output("--steps", "60000", "--seconds", "600", *words)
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

    def test_ctrl_c_prints_the_best_so_far(self) -> None:
        output = self.interrupted("--seconds", "100000")
        self.assertEqual(len(tables(output)[0]), 6)

    def test_bad_tables(self) -> None:
        for text, cause in [
                ("x,y\n1,2\n2,oops\n", "line 3, column 2 (y): 'oops' is not"),
                ("x,y\n1,2\n,3\n", "line 3, column 1 (x): an empty cell"),
                ("t,y\n1,2\n", "lacks the column x; it has 't', 'y'"),
                ("x,y\n", "no rows follow the header"),
                ("x,y\n1,2\n3,2\n", "the output is 2 in every row")]:
            self.fails(["--data", self.table(text)], cause)
        self.fails(["--data", self.table("x,y\n1,2\n"), "--inputs", "x,Y"],
                   "'Y' is the output")


if __name__ == "__main__":
    unittest.main()
