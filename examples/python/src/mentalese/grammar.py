"""Declaring a grammar, with ordinary functions as its primitives."""
import inspect
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import NoneType, SimpleNamespace, UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

import cloudpickle

from . import _core
from .hypothesis import AnyGrammar
from .values import NUMBERS, Objects, checked, on_arrays

Input = Annotated[Any, "the input"]
"""As an argument of a rule: the input that a hypothesis is called on."""
Primitive = TypeVar("Primitive", bound=Callable[..., Any])

# In the order of Operation, in primitives.hpp.
OPERATIONS = ("call unit variable integers reals quantifier exists forall and "
              "or implies iff not if + - * / < = square sqrt exp log sin cos"
              ).split()


@dataclass(frozen=True)
class Nonterminal:
    """One with a name of its own. A plain type is its own nonterminal."""

    name: str
    type: type = object


@dataclass(frozen=True)
class Function:
    """As an argument of a rule: a lambda, which binds these variables."""

    variables: Sequence[Any]
    body: Any


@dataclass
class Declared:
    """One rule, as it was given."""

    name: str
    operation: str
    result: Nonterminal
    arguments: list[Any]
    function: Any
    weight: float
    may_fail: bool = False
    takes_arrays: bool = False


def nonterminal(given: Any, rule: str) -> Nonterminal:
    """What a type, or a Nonterminal, stands for."""
    kind = get_origin(given) or given
    if isinstance(kind, type) and kind not in (UnionType, Annotated, Any):
        name = given.__name__ if kind is given else str(given).replace(" ", "")
        given = Nonterminal(name, kind)
    if isinstance(given, Nonterminal) and isinstance(given.type, type):
        return given
    raise TypeError(f"the rule '{rule}' needs a type or a Nonterminal, "
                    f"where it has {given!r}")


class Grammar(AnyGrammar):
    """Rules, by the nonterminal that they give. Hypotheses give `start`."""

    def __init__(self, start: Any) -> None:
        self._start = nonterminal(start, "start")
        self._rules: list[Declared] = []
        self._built: _core.Language | None = None

    def add(self, name: str, result: Any, arguments: Sequence[Any],
            function: Callable[..., Any], weight: float = 1, *,
            may_fail: bool = False, arrays: bool = False) -> None:
        """A primitive of your own. It must have no side effects.

        With may_fail, it may return None. With arrays, it takes and gives a
        NumPy array for each value, and is called once for a whole column.
        """
        if not callable(function):
            raise TypeError(f"the rule '{name}' needs a function")
        self._add(name, "call", result, arguments, weight, function)
        self._rules[-1].may_fail = may_fail
        self._rules[-1].takes_arrays = arrays

    def rule(self, weight: float = 1,
             name: str = "") -> Callable[[Primitive], Primitive]:
        """Adds a function by its annotations. `| None` lets it fail."""
        def declare(function: Primitive) -> Primitive:
            signature = inspect.signature(function, eval_str=True)
            own = name or function.__name__
            types = [one.annotation for one in signature.parameters.values()]
            result = signature.return_annotation
            if signature.empty in (*types, result):
                raise TypeError(f"the rule '{own}' needs every annotation")
            may_fail = (get_origin(result) in (Union, UnionType) and
                        get_args(result)[1:] == (NoneType,))
            self.add(own, get_args(result)[0] if may_fail else result, types,
                     function, weight, may_fail=may_fail)
            return function
        return declare

    def value(self, name: str, result: Any, value: Any,
              weight: float = 1) -> None:
        """A terminal that has one value."""
        self.add(name, result, [], lambda: value, weight)

    def argument(self, name: str, result: Any, weight: float = 1) -> None:
        """A terminal that is the input itself."""
        self.add(name, result, [Input], lambda given: given, weight)

    def unit(self, result: Any, child: Any, weight: float = 1) -> None:
        """The rule result -> child, which prints nothing."""
        self._add("", "unit", result, [child], weight)

    def variable(self, result: Any, prefix: str = "x",
                 weight: float = 1) -> None:
        """Any of the variables of that nonterminal that are in scope."""
        self._add(prefix, "variable", result, [], weight)

    def integers(self, result: Any, least: int, most: int,
                 weight: float = 1) -> None:
        """A constant, with each of these values equally likely."""
        if not -2 ** 30 < least <= most < 2 ** 30:
            raise ValueError("the rule 'integer' needs least <= most < 2**30")
        self._add("integer", "integers", result, [], weight, (least, most))

    def reals(self, result: Any = float, mean: float = 0, sd: float = 1,
              weight: float = 1) -> None:
        """A constant with a normal prior, which the search fits."""
        self._add("real", "reals", result, [], weight, (mean, sd))

    def stock(self, names: str, result: Any = None, weight: float = 1, *,
              arguments: Sequence[Any] = ()) -> None:
        """Primitives that run at full speed, named between spaces.

        They are and, or, not, implies, iff, if, +, -, *, /, <, =, square,
        sqrt, exp, log, sin and cos. By default the result is the start, and
        so is each argument but the condition of an if.
        """
        result = result or self._start
        for name in names.split():
            if name not in OPERATIONS[8:]:
                raise ValueError(f"there is no stock rule '{name}'; they are "
                                 + " ".join(OPERATIONS[8:]))
            unary = name == "not" or name in OPERATIONS[20:]
            usual = [bool] * (name == "if") + [result] * (1 if unary else 2)
            if len(arguments or usual) != len(usual):
                raise TypeError(f"the rule '{name}' takes {len(usual)}")
            self._add(name, name, result, arguments or usual, weight)

    def quantifier(self, name: str, member: Any, domain: Any,
                   decide: Callable[[int, int], bool] | None = None, *,
                   result: Any = bool, weight: float = 1) -> None:
        """(name (lambda x1 BODY) DOMAIN), whose domain is an iterable.

        decide(passing, all) gives its value. exists and forall need none.
        """
        if decide is None and name not in ("exists", "forall"):
            raise TypeError(f"the rule '{name}' needs decide(passing, all)")
        self._add(name, "quantifier" if decide else name, result,
                  [Function([member], result), domain], weight, decide)

    def _add(self, name: str, operation: str, result: Any,
             arguments: Sequence[Any], weight: float,
             function: Any = None) -> None:
        if operation != "unit" and not re.fullmatch(r"(?!lambda$)[^\s()]+",
                                                    name):
            raise ValueError(f"the rule '{name}' must be named by one word")
        if not 0 <= weight < math.inf or len(arguments) > 8:
            raise ValueError(f"the rule '{name}' needs a finite weight of at "
                             "least 0, and at most 8 arguments")
        rule = Declared(name, operation, nonterminal(result, name), [
            Function(tuple(nonterminal(one, name) for one in given.variables),
                     nonterminal(given.body, name))
            if isinstance(given, Function) else
            None if given is Input else nonterminal(given, name)
            for given in arguments], function, weight)
        if not has_right_types(rule):
            raise TypeError(f"the rule '{name or 'unit'}' cannot have those "
                            "types")
        if any((old.result, old.name, old.arguments) == (
                rule.result, name, rule.arguments) or (
                old.result == rule.result and old.operation == operation ==
                "variable") for old in self._rules):
            raise ValueError(f"the rule '{name}' is given twice")
        self._rules.append(rule)
        self._built = None

    @property
    def _language(self) -> _core.Language:
        self._built = self._built or _core.Language(
            for_the_core(self._start, self._rules))
        return self._built

    def _gives(self, value: Any) -> bool:
        kind = self._start.type
        return isinstance(value, NUMBERS.get(kind, kind))

    def __getstate__(self) -> bytes:
        return bytes(cloudpickle.dumps((self._start, self._rules)))

    def __setstate__(self, state: bytes) -> None:
        self._start, self._rules = cloudpickle.loads(state)
        self._built = None


def has_right_types(rule: Declared) -> bool:
    """Whether the core can run it."""
    name, result = rule.operation, rule.result.type
    if name in ("call", "variable"):
        return all(1 <= len(one.variables) <= 4 for one in rule.arguments
                   if isinstance(one, Function))
    if name in OPERATIONS[5:8]:
        return result is bool and rule.arguments[1] is not None and (
            rule.arguments[1].type not in NUMBERS)
    types = [getattr(one, "type", None) for one in rule.arguments]
    if name in ("<", "="):
        return result is bool and None not in types and (
            {*types} <= {int, float} or name == "=" and types[0] is types[1])
    allowed: list[type] = [float]
    if name in OPERATIONS[8:13]:
        allowed = [bool]
    elif name in ("unit", "if"):
        allowed = [result]
    elif name in "integers + - * square".split():
        allowed = [int, float]
    return result in allowed and types == [bool] * (name == "if") + [
        result] * (len(types) - (name == "if"))


def children_of(rule: Declared) -> list[Function]:
    """Each child, with the variables that are bound around it."""
    return [one if isinstance(one, Function) else Function((), one)
            for one in rule.arguments if one is not None]


def check_complete(symbols: list[Nonterminal], rules: list[Declared],
                   prefixes: dict[Nonterminal, str]) -> None:
    """Raises an error unless every nonterminal can be expanded."""
    if len(rules) > 512 or len(prefixes) > 4:
        raise ValueError("a grammar may have 512 rules, and 4 of variables")
    if len({one.name for one in symbols}) < len(symbols):
        raise ValueError("two nonterminals have one name")
    given = {rule.result for rule in rules}
    for rule in rules:
        for child in children_of(rule):
            unbound = {*child.variables} - {*prefixes}
            for lack in unbound | {child.body} - given:
                raise ValueError(f"the rule '{rule.name}' uses {lack.name}, "
                                 "which has no rule, or no variable")
    ending: set[Nonterminal] = set()
    for _ in symbols:
        ending |= {rule.result for rule in rules if
                   all(child.body in ending for child in children_of(rule))}
    for symbol in reversed([one for one in symbols if one not in ending]):
        raise ValueError(f"{symbol.name} has no way to end: give it a rule "
                         "that does not lead back to it")


def for_the_core(start: Nonterminal, rules: list[Declared]) -> SimpleNamespace:
    """The rules, with numbers for nonterminals and checks on their values."""
    symbols = list(dict.fromkeys([start] + [rule.result for rule in rules]))
    prefixes = {rule.result: rule.name for rule in rules
                if rule.operation == "variable"}
    check_complete(symbols, rules, prefixes)
    objects, kinds = Objects(), [*NUMBERS, object]

    def numbered(rule: Declared) -> SimpleNamespace:
        function, kind = rule.function, rule.result.type
        if rule.takes_arrays and (kind not in NUMBERS or any(
                child.variables for child in children_of(rule))):
            raise TypeError(f"the rule '{rule.name}' takes arrays, so it must "
                            "give numbers or bool, and take no Function")
        if rule.takes_arrays:
            function = on_arrays(rule.name, function, kind, objects)
        elif callable(function):
            function = checked(rule.name, function, kind, rule.may_fail)
        places = iter(range(8))
        return SimpleNamespace(
            name=rule.name, operation=OPERATIONS.index(rule.operation),
            function=function, result=symbols.index(rule.result),
            weight=rule.weight, takes_arrays=rule.takes_arrays,
            arguments=[next(places) if one else -1 for one in rule.arguments],
            children=[(symbols.index(child.body),
                       [symbols.index(one) for one in child.variables])
                      for child in children_of(rule)])

    return SimpleNamespace(
        objects=objects, can_fail=any(rule.may_fail for rule in rules),
        rules=[numbered(rule) for rule in rules], nonterminals=[
            (one.name, kinds.index(one.type if one.type in kinds else object),
             prefixes.get(one, "")) for one in symbols])
