"""Each mistake in a grammar gives one compile error, which names its place."""
import re
import unittest

from program import CXX, ROOT, ProgramTest, run

SOURCE = """
#include <mentalese/evaluate/fixed.hpp>
using namespace mentalese;
struct Bool : nonterminal<bool> {};
struct Orphan : nonterminal<bool> {};
struct Language {
  using start = Bool;
  static constexpr auto rules = mentalese::rules(
      rule<"true", Bool()>([] { return true; }),
      %s);
};
bool use(const Expression& e) { return evaluate<Language>(e); }
%s
"""
NOT = "([](bool a) { return !a; })"
GOOD = 'rule<"culprit", Bool(Bool)>' + NOT

MISTAKES = [
    ('rule<"culprit", Bool(Bool, Bool)>' + NOT, "cannot be called", "culprit"),
    ('rule<"culprit", Bool(lazy<Bool>)>' + NOT, "as auto", "culprit"),
    ('rule<"culprit", Bool(bool)>' + NOT, "made of nonterminals", "culprit"),
    ('rule<"culprit", Bool()>([] {})', "does not return", "culprit"),
    ('rule<"cul prit", Bool(Bool)>' + NOT, "one word", "cul prit"),
    ('rule<"not", Bool(Orphan)>' + NOT, "has no rule", "Orphan"),
    ('rule<"not", Orphan(Orphan)>' + NOT, "no way to end", "Orphan"),
    ("unit<Orphan, Bool>(), let<Orphan, Bool>()", "variable<>", "Orphan"),
    (GOOD + ", " + GOOD, "same rule twice", "Bool"),
]


class Messages(ProgramTest):
    def compile(self, rule, more=""):
        source = self.write("grammar.cpp", SOURCE % (rule, more))
        return run(CXX, "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include",
                   source).stderr

    def check(self, output, cause, place):
        errors = re.findall(r"error: .*", output)
        self.assertEqual(len(errors), 1, output)
        self.assertIn(cause, errors[0])
        self.assertIn(place, output)
        self.assertLess(len(output.splitlines()), 25, output)

    def test_a_sound_grammar_compiles(self):
        self.assertEqual(self.compile(
            GOOD, 'bool b = Fixed<Language, "(culprit true)">{}();'), "")

    def test_mistakes(self):
        for rule, cause, place in MISTAKES:
            with self.subTest(cause):
                self.check(self.compile(rule), cause, place)

    def test_weights(self):
        for weight in "0", "-1", '__builtin_nan("")':
            output = self.compile(GOOD[:-1] + ", weight{%s})" % weight)
            self.assertIn("a_weight_must_be_positive_and_finite", output)
            self.assertIn("culprit", output)

    def test_a_fixed_expression_that_does_not_parse(self):
        output = self.compile(
            GOOD, 'bool b = Fixed<Language, "(culprit maybe)">{}();')
        self.check(output, "does not parse", "10")


if __name__ == "__main__":
    unittest.main()
