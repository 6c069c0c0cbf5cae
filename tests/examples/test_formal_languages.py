import re
import unittest

from interrupted import run_interrupted
from program import BUILD, ProgramTest


def distribution(text, depth=6):
    """The outputs of a printed program whose calls nest at most so deep."""
    tokens = re.findall(r"[a-z]+|F", text)

    def read(rest, called):
        word = next(rest)
        if word == "join":
            left, right = read(rest, called), read(rest, called)
            return [(x + y, p * q) for x, p in left for y, q in right]
        if word == "if":
            next(rest)
            both = read(rest, called) + read(rest, called)
            return [(x, p / 2) for x, p in both]
        return called if word == "F" else [(word.replace("empty", ""), 1)]

    outputs = []
    for _ in range(depth):
        outputs = read(iter(tokens), outputs)
    return sorted(outputs)


class FormalLanguages(ProgramTest):
    def test_learns_both_languages(self):
        out = self.succeed(BUILD / "formal_languages")
        nested, repeated = re.findall(r"simulated strings\n.*F = (.*)", out)
        self.assertEqual(distribution(nested), sorted(
            ("a" * n + "b" * n, .5 ** (n + 1)) for n in range(6)))
        self.assertEqual(distribution(repeated), sorted(
            ("ab" * n, .5 ** (n + 1)) for n in range(6)))

    def test_interrupt_prints_the_best_so_far(self):
        done = run_interrupted(BUILD / "formal_languages")
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("Interrupted", done.stderr)
        self.assertIn("F = ", done.stdout)


if __name__ == "__main__":
    unittest.main()
