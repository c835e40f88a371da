"""A forked process that does one share of some work. A pool's workers would outlive a parent that is killed."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value")


class Child(Generic[Item, Value]):
    def __init__(self, work: Callable[[Sequence[Item]], list[Value]], share: Sequence[Item]) -> None:
        self._work = work
        self._share = share
        context = multiprocessing.get_context("fork")
        self._receiver, self._sender = context.Pipe(duplex=False)
        context.Process(target=self._run, daemon=True).start()
        self._sender.close()

    def _run(self) -> None:
        self._receiver.close()
        try:
            self._sender.send(self._work(self._share))
        finally:
            os._exit(0)

    def values(self) -> list[Value]:
        """If the child met any trouble, its share is done again here, where the trouble can be reported."""
        with self._receiver:
            try:
                return list(self._receiver.recv())
            except (EOFError, OSError):
                return self._work(self._share)
