"""Problems of programming by example: read from SyGuS files, or made here."""

import itertools
import random
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Iterator

WORD = "(_ BitVec 64)"
SIGNATURES = {
    WORD: {
        **dict.fromkeys(["bvnot", "smol", "ehad", "arba", "shesh"], "W"),
        "im": "W W W",
        **dict.fromkeys(
            ["bvand", "bvor", "bvxor", "bvadd", "bvsub", "bvmul"], "W W"
        ),
    },
    "String": {
        "str.++": "S S",
        "str.replace": "S S S",
        "str.at": "S I",
        "str.from_int": "I",
        "ite": "B S S",
        "str.substr": "S I I",
    },
    "Int": {
        "+": "I I",
        "-": "I I",
        "str.len": "S",
        "str.to_int": "S",
        "ite-int": "B I I",
        "str.indexof": "S S I",
    },
    "Bool": {
        "not": "B",
        "and": "B B",
        "or": "B B",
        "xor": "B B",
        "=": "I I",
        **dict.fromkeys(
            ["str.prefixof", "str.suffixof", "str.contains"], "S S"
        ),
    },
}
SYMBOLS = {WORD: "W", "String": "S", "Int": "I", "Bool": "B"}
FAMILIES = {WORD: "word", "Bool": "word", "String": "string", "Int": "integer"}
OLD_NAMES = {"int.to.str": "str.from_int", "str.to.int": "str.to_int"}
SHIFTS = {
    "smol": ("bvshl", 1),
    "ehad": ("bvlshr", 1),
    "arba": ("bvlshr", 4),
    "shesh": ("bvlshr", 16),
}


def literal(sort: str, value: Any) -> str:
    if sort == "String":
        return '"' + str(value).replace('"', '""') + '"'
    if sort == "Int":
        return str(value) if value >= 0 else f"(- {-value})"
    return f"#x{value:016x}" if sort == WORD else str(bool(value)).lower()


@dataclass
class Problem:
    name: str
    sort: str
    arguments: list[str]
    constants: list[tuple[str, Any]]
    operators: list[str]
    examples: list[tuple[list[Any], Any]]

    def for_us(self) -> dict[str, Any]:
        rows = []
        for inputs, output in self.examples:
            row: dict[str, Any] = {
                "word": [],
                "string": [],
                "integer": [],
                "output": output,
            }
            for sort, value in [*zip(self.arguments, inputs), *self.constants]:
                row[FAMILIES[sort]].append(value)
            rows.append(row)
        return {
            "sort": self.sort,
            "operators": self.operators,
            "examples": rows,
        }

    def for_cvc5(self) -> str:
        lines = [
            "(set-logic ALL)",
            f"(define-fun im ((a {WORD}) (b {WORD}) (c {WORD})) "
            f"{WORD} (ite (= a {literal(WORD, 1)}) b c))",
        ]
        lines += [
            f"(define-fun {name} ((a {WORD})) {WORD} "
            f"({shift} a {literal(WORD, by)}))"
            for name, (shift, by) in SHIFTS.items()
        ]
        rules = {}
        for sort in sorted(SYMBOLS, key=lambda one: one != self.sort):
            own = [
                f"a{i}" for i, its in enumerate(self.arguments) if its == sort
            ]
            own += [
                literal(sort, value)
                for its, value in self.constants
                if its == sort
            ]
            own += [
                f"({name.removesuffix('-int')} {children})"
                for name, children in SIGNATURES[sort].items()
                if name in self.operators
            ]
            if own:
                rules[f"{SYMBOLS[sort]} {sort}"] = " ".join(own)
        lines += [
            "(synth-fun f (",
            *(f"(a{i} {sort})" for i, sort in enumerate(self.arguments)),
            f") {self.sort} (",
            *(f"({head})" for head in rules),
            ") (",
            *(f"({head} ({body}))" for head, body in rules.items()),
            "))",
        ]
        for inputs, output in self.examples:
            given = " ".join(map(literal, self.arguments, inputs))
            wanted = literal(self.sort, output)
            lines.append(f"(constraint (= (f {given}) {wanted}))")
        return "\n".join([*lines, "(check-synth)\n"])


def forms_in(text: str) -> list[Any]:
    lists: list[list[Any]] = [[]]
    for token in re.findall(r'"(?:[^"]|"")*"|;.*|[()]|[^\s()]+', text):
        if token == "(":
            lists.append([])
        elif token == ")":
            lists[-2].append(lists.pop())
        elif not token.startswith(";"):
            lists[-1].append(token)
    return lists[0]


def value_of(word: str) -> Any:
    if word in ("true", "false"):
        return word == "true"
    if word.startswith('"'):
        return word[1:-1].replace('""', '"')
    return int(word[2:], 16) if word.startswith("#x") else int(word)


def read(path: Path) -> Problem:
    """Raises ValueError unless it has only the operators above."""
    forms = forms_in(path.read_text())
    _, _, parameters, result, *_, grammar = next(
        one for one in forms if one[0] == "synth-fun"
    )

    def sort_of(form: Any) -> str:
        return form if isinstance(form, str) else WORD

    problem = Problem(
        path.stem,
        sort_of(result),
        [sort_of(one[1]) for one in parameters],
        [],
        [],
        [],
    )
    for _, sort, rules in grammar:
        for rule in rules:
            if isinstance(rule, list):
                name = OLD_NAMES.get(rule[0], rule[0])
                problem.operators.append(
                    "ite-int" if (name, sort) == ("ite", "Int") else name
                )
            elif re.match(r'["#\d-]', rule):
                problem.constants.append((sort_of(sort), value_of(rule)))
    known = {name for names in SIGNATURES.values() for name in names}
    if not known.issuperset(problem.operators):
        raise ValueError(f"{path}: the problem has an unusual operator")
    for _, (_, (_, *inputs), output) in (
        one for one in forms if one[0] == "constraint"
    ):
        problem.examples.append(
            ([value_of(one) for one in inputs], value_of(output))
        )
    return problem


def made_here() -> Iterator[Problem]:
    """Words whose output hides their parts, and whole circuits."""
    words: dict[str, Callable[[int, int], int]] = {
        "(x+y)*(x^(y>>1))": lambda x, y: (x + y) * (x ^ y >> 1),
        "(x*y+x)^(y-x)": lambda x, y: (x * y + x) ^ (y - x),
        "((x|y)*x-y)*(x&y)": lambda x, y: ((x | y) * x - y) * (x & y),
        "(x&y)+((x^y)>>1)": lambda x, y: (x & y) + ((x ^ y) >> 1),
        "(x*x+y)*(y*y-(x>>1))": lambda x, y: (x * x + y) * (y * y - (x >> 1)),
    }
    for name, word in words.items():
        draw = random.Random(name)
        pairs = [
            [draw.getrandbits(64), draw.getrandbits(64)] for _ in range(10)
        ]
        yield Problem(
            name,
            WORD,
            [WORD] * 2,
            [(WORD, 1)],
            [
                "bvnot",
                "ehad",
                "bvand",
                "bvor",
                "bvxor",
                "bvadd",
                "bvsub",
                "bvmul",
            ],
            [(pair, word(*pair) % 2**64) for pair in pairs],
        )
    circuits: dict[str, tuple[int, Callable[[list[int]], bool]]] = {
        "parity-6": (6, lambda x: sum(x) % 2 == 1),
        "majority-4": (4, lambda x: sum(x) > 2),
        "two-of-4": (4, lambda x: sum(x) == 2),
        "carry-5": (5, lambda x: x[0] + x[1] + x[4] + 2 * (x[2] + x[3]) > 3),
        "less-6": (6, lambda x: x[:3] < x[3:]),
    }
    for name, (width, circuit) in circuits.items():
        rows = [list(row) for row in itertools.product([0, 1], repeat=width)]
        yield Problem(
            name,
            "Bool",
            ["Bool"] * width,
            [],
            ["not", "and", "or", "xor"],
            [(row, circuit(row)) for row in rows],
        )
