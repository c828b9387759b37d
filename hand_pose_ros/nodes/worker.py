"""A thread that works on the newest item only, so that a slow machine builds up no delay."""

from collections.abc import Callable
from threading import Condition, Thread

_LAST_ITEM_PATIENCE = 0.5


class NewestOnly[Item]:
    def __init__(self, work: Callable[[Item], None]) -> None:
        self.dropped = 0
        """How many items a newer one replaced before their turn."""
        self._work = work
        self._changed = Condition()
        self._next: Item | None = None
        self._closed = False
        self._failure: Exception | None = None
        self._thread = Thread(target=self._run, daemon=True)
        self._thread.start()

    def offer(self, item: Item) -> None:
        """Raises what ended the thread, if anything has."""
        if self._failure:
            raise self._failure
        with self._changed:
            self.dropped += self._next is not None
            self._next = item
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(_LAST_ITEM_PATIENCE)

    def _run(self) -> None:
        try:
            while (item := self._take()) is not None:
                self._work(item)
        except Exception as failure:
            self._failure = failure

    def _take(self) -> Item | None:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._next is not None)
            item, self._next = self._next, None
            return None if self._closed else item
