"""A bar that appears once work has taken two seconds."""
import atexit
import time
import warnings
from threading import Event
from typing import Any, Self


class Progress:
    """The core calls it with the share that is done."""

    def __init__(self, task: str, seconds: float = float("inf")) -> None:
        self.task, self.seconds, self.start = task, seconds, time.monotonic()
        self.bar: Any = None
        self.interrupted = False
        self.exiting, self.ended = False, Event()

    def __call__(self, share: float) -> None:
        if self.exiting:
            raise SystemExit
        elapsed = time.monotonic() - self.start
        if elapsed < 2:
            return
        if self.bar is None:
            from tqdm.auto import tqdm
            self.bar = tqdm(total=1, desc=self.task, leave=False, miniters=0,
                            bar_format="{l_bar}{bar}| {elapsed}")
        self.bar.update(min(1, max(share, elapsed / self.seconds)) -
                        self.bar.n)

    def _end(self) -> None:
        # Python would kill a daemon thread in the middle of the core's work.
        self.exiting = True
        self.ended.wait()

    def __enter__(self) -> Self:
        atexit.register(self._end)
        return self

    def __exit__(self, kind: type | None, *_: object) -> None:
        atexit.unregister(self._end)
        self.ended.set()
        if self.bar is not None:
            self.bar.close()
        if self.interrupted and kind is None:
            warnings.warn("interrupted: this is the best so far", stacklevel=3)
