"""How the values of primitives pass to the core, and are checked."""
import pickle
from collections.abc import Callable
from numbers import Integral, Real
from threading import Lock
from typing import Any

import numpy as np

# The core holds these as numbers, in this order. Any other type is an object.
NUMBERS: dict[type, Any] = {bool: (bool, np.bool_), int: Integral, float: Real}


class Objects:
    """Numbers the distinct objects. One that could be changed is copied."""

    def __init__(self) -> None:
        self.numbers: dict[tuple[Any, Any], int] = {}
        self.held: list[tuple[Any, bool]] = []
        self.guard = Lock()

    def number(self, value: Any) -> int:
        """The same for equal values."""
        key: tuple[Any, Any]
        try:
            hash(value)
            key = type(value), value
        except TypeError:
            try:
                key = pickle, pickle.dumps(value)
            except (pickle.PicklingError, AttributeError, TypeError):
                key = id, id(value)
        with self.guard:
            number = self.numbers.setdefault(key, len(self.held))
            if number == len(self.held):
                is_packed = key[0] is pickle
                self.held.append((key[1] if is_packed else value, is_packed))
        return number

    def __getitem__(self, number: int) -> Any:
        value, is_packed = self.held[number]
        return pickle.loads(value) if is_packed else value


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
