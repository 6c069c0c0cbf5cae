"""Puts a hypothesis into words, such as "circle and not red"."""
import re
from typing import Any

# The words before, between and after the two parts of a connective.
CONNECTIVES = {
    "and": ("", " and ", ""), "or": ("", " or ", ""),
    "implies": ("if ", " then ", ""), "iff": ("", " just if ", ""),
    "nand": ("not both ", " and ", ""), "nor": ("neither ", " nor ", ""),
    **{sign: ("", f" {sign} ", "") for sign in "+-*/<>="}}
AMOUNTS = {
    "exists": "some object", "forall": "every object",
    "exists-one-or-fewer": "at most one object",
    "exists-exactly-one": "exactly one object",
    "exists-exactly-two": "exactly two objects",
    "exists-exactly-three": "exactly three objects"}
SIGNS = {"<=": "≤", ">=": "≥", "<": "<", ">": ">", "=": "="}
OPPOSITES = {"≤": ">", ">": "≤", "≥": "<", "<": "≥", "=": "≠"}


def parse(text: str) -> Any:
    """An expression as nested lists of words."""
    stack: list[list[Any]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        elif token == ")":
            stack[-2].append(stack.pop())
        else:
            stack[-1].append(token)
    return stack[0][0]


def predicate(name: str, negated: bool = False) -> str:
    """A test of one object, such as red? or size>=3?."""
    parts = re.fullmatch(r"(.+?)(<=|>=|<|>|=)(.+)\?'*", name)
    if not parts:
        return "not " * negated + name.replace("?", "")
    sign = OPPOSITES[SIGNS[parts[2]]] if negated else SIGNS[parts[2]]
    return f"{parts[1].replace('*', '·')} {sign} {parts[3]}"


def is_test_of_x(node: Any) -> bool:
    """Whether it is a predicate of the object that is asked about."""
    return (isinstance(node, list) and len(node) == 2 and node[1] == "x" and
            isinstance(node[0], str))


def part(node: Any, parent: str = "") -> str:
    """In brackets, unless it cannot be misread."""
    is_plain = (isinstance(node, str) or is_test_of_x(node) or
                node[0] == "not" or parent == node[0] in ("and", "or"))
    return phrase(node) if is_plain else f"({phrase(node)})"


def quantified(amount: str, test: Any, domain: Any) -> str:
    """A claim about the objects on view."""
    where = "on view" if domain == "S" else "among the others"
    if isinstance(test, list) and test[0] == "lambda":
        return f"for {amount} {test[1]} {where}, {phrase(test[2])}"
    return f"{amount} {where}: {part(test)}"


def phrase(node: Any) -> str:
    """The words for one node."""
    if isinstance(node, str):
        return predicate(node)
    head, *rest = node
    if not isinstance(head, str):
        return f"{part(head)} of {', '.join(map(part, rest))}"
    if is_test_of_x(node):
        return predicate(head)
    if head == "not" and len(rest) == 1:
        return (predicate(rest[0][0], True) if is_test_of_x(rest[0]) else
                f"not {part(rest[0])}")
    if head in CONNECTIVES and len(rest) == 2:
        before, between, after = CONNECTIVES[head]
        return before + between.join(part(one, head) for one in rest) + after
    if head in AMOUNTS and len(rest) == 2:
        return quantified(AMOUNTS[head], *rest)
    if head == "lambda":
        return f"{phrase(rest[0])} such that {phrase(rest[1])}"
    if head.startswith("equal-") and len(rest) == 2:
        return f"{part(rest[0])} has the {head[6:-1]} of {part(rest[1])}"
    if head.endswith("?") and len(rest) == 1:
        return f"{part(rest[0])} is {predicate(head)}"
    return f"{predicate(head)}({', '.join(map(phrase, rest))})"


def option_of(expression: str) -> tuple[str, str]:
    """The category whose rule it is, if each has its own, and the rule."""
    named = re.fullmatch(r"(.*?): (\(.*\)|\S+)", expression, re.DOTALL)
    return (named[1], named[2]) if named else ("", expression)


def in_words(expression: str, yes: str = "", no: str = "") -> str:
    """A rule, with the answer that it picks out if that has a name."""
    option, rule = option_of(expression)
    node, answer = parse(rule), option or yes
    if isinstance(node, list) and node[0] == "all-but":
        node, answer = node[1], no or "no"
    elif answer.lower() in ("yes", "true"):
        answer = ""
    if answer and node in ("true", "false"):
        return f"{'always' if node == 'true' else 'never'} {answer}"
    return f"{answer} if " * bool(answer) + phrase(node)
