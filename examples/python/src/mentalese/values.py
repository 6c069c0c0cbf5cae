"""How the values of primitives pass to the core, and are checked."""
import copy
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from numbers import Integral, Real
from threading import Lock
from typing import Any

import cloudpickle
import numpy as np

# The core holds these as numbers, in this order. Any other type is an object.
NUMBERS: dict[type, Any] = {bool: (bool, np.bool_), int: Integral, float: Real}
PLAIN = {bool, int, float, str, bytes, type(None)}


def frozen(value: Any, within_object: bool = False) -> Any:
    """A key that equal values share, and that changes if the value does."""
    kind = type(value)
    if kind in PLAIN:
        return value
    if isinstance(value, (list, tuple)):
        return kind, tuple(value if PLAIN.issuperset(map(type, value)) else
                           (frozen(one, within_object) for one in value))
    if isinstance(value, (dict, set)):
        return kind, frozenset(
            frozen(one, within_object) for one in
            (value.items() if isinstance(value, dict) else value))
    if isinstance(value, np.ndarray):
        return kind, value.dtype, frozen(value.tolist(), within_object)
    is_unique = getattr(kind, "__eq__") is object.__eq__
    if isinstance(value, Hashable) and (within_object or not is_unique):
        return value
    if is_unique:
        return value, frozen(dict(getattr(value, "__dict__", {})), True)
    if is_dataclass(value):
        return kind, frozen([getattr(value, one.name) for one in
                             fields(value)], within_object)
    return kind, cloudpickle.dumps(value)


def copied(value: Any) -> Any:
    """A value that a primitive may change. Objects keep their identity."""
    kind = type(value)
    if kind in (list, tuple):
        return kind(value if PLAIN.issuperset(map(type, value)) else
                    map(copied, value))
    if kind is dict:
        return {key: copied(one) for key, one in value.items()}
    return value if isinstance(value, Hashable) else copy.deepcopy(value)


class Objects:
    """Numbers the distinct objects."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = {}
        self.held: list[Any] = []
        self.guard = Lock()

    def number(self, value: Any) -> int:
        """The same for equal values, but for 1, 1.0 and True."""
        if isinstance(value, np.generic):
            value = value.item()
        key = type(value), frozen(value)
        with self.guard:
            if key not in self.numbers:
                self.held.append(copied(value))
                self.numbers[key] = len(self.held) - 1
            return self.numbers[key]

    def __getitem__(self, number: int) -> Any:
        return copied(self.held[number])


def checked(name: str, function: Callable[..., Any], kind: type,
            may_fail: bool) -> Callable[..., Any]:
    """The function, with errors that name its rule."""
    allowed = NUMBERS.get(kind, kind)

    def call(*arguments: Any) -> Any:
        try:
            value = function(*arguments)
        except Exception as error:
            error.add_note(f"in the rule '{name}', given {arguments!r:.300}")
            raise
        if may_fail if value is None else isinstance(value, allowed):
            return value
        raise TypeError(f"the rule '{name}' must give {kind.__name__}, "
                        f"but gave {value!r:.100}")
    return call


def on_arrays(name: str, function: Callable[..., Any], kind: type,
              objects: Objects) -> Callable[..., Any]:
    """The function, as the core calls it: on columns, where none failed."""
    def array(codes: Any, code: int) -> Any:
        if code < len(NUMBERS):
            return codes.astype(list(NUMBERS)[code])
        return np.array([objects[int(number)] for number in codes])

    whole = checked(name, function, np.ndarray, False)

    def call(columns: list[Any], count: int, failure: float) -> Any:
        rows = np.ones(count, bool)
        for codes, _ in columns:
            rows &= ~np.isnan(codes)
        results = np.full(count, failure)
        if rows.any():
            values = whole(*(array(codes[rows], code)
                             for codes, code in columns))
            if (values.shape != (rows.sum(),) or
                    not np.can_cast(values.dtype, kind, "same_kind")):
                raise TypeError(f"the rule '{name}' must give one "
                                f"{kind.__name__} for each row")
            results[rows] = values
        return results
    return call
