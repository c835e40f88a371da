"""A forked process that does one share of some work. A pool's workers would outlive a parent that is killed."""

import os
import pickle
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Generic, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


class Child(Generic[Item, Value]):
    def __init__(self, work: Callable[[Sequence[Item]], list[Value]], share: Sequence[Item]) -> None:
        self._work = work
        self._share = share
        self._answers, answering = os.pipe()
        self._process = os.fork()
        if not self._process:
            self._run(answering)
        os.close(answering)

    def _run(self, answering: int) -> None:
        try:
            os.close(self._answers)
            with open(answering, "wb") as pipe:
                pipe.write(pickle.dumps(self._work(self._share)))
        finally:
            os._exit(0)

    def values(self) -> list[Value]:
        """If the child met any trouble, its share is done again here, where the trouble can be reported."""
        with open(self._answers, "rb") as pipe:
            answer = pipe.read()
        with suppress(ChildProcessError):  # it is already gone where SIGCHLD is ignored
            os.waitpid(self._process, 0)
        try:
            return list(pickle.loads(answer))
        except (EOFError, pickle.UnpicklingError):
            return self._work(self._share)
