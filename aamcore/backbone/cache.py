"""The one cache of what is computed from images: features, heatmaps and proposals."""

from __future__ import annotations

import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

import numpy as np

from aamcore.support.arrays import Array
from aamcore.support.once import KeyLocks

Value = TypeVar("Value")


class BoundedCache:
    """Values by key, of at most `limit` bytes in all. The least recently used go first. Any thread may use it."""

    def __init__(self, limit: int) -> None:
        self.limit, self.size = limit, 0
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock, self._computing = threading.Lock(), KeyLocks()

    def get(self, key: Hashable) -> Any:
        """The value, or None."""
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def put(self, key: Hashable, value: object, size: int) -> None:
        with self._lock:
            self.size += size - self._entries.pop(key, (None, 0))[1]
            self._entries[key] = value, size
            while self.size > self.limit:
                self.size -= self._entries.popitem(last=False)[1][1]

    def computed(self, key: Hashable, compute: Callable[[], Value], size: Callable[[Value], int]) -> Value:
        """The value, which is computed if it is not there. A second thread that asks meanwhile waits for the first."""
        with self._computing.held(key):
            if (value := self.get(key)) is None:
                value = compute()
                self.put(key, value, size(value))
            return cast(Value, value)

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
            self.size = 0


CACHE = BoundedCache(192 << 20)


def content_key(array: Array) -> tuple[Hashable, ...]:
    """A key that is equal for equal arrays. It takes about a millisecond for each 2 MB."""
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    half = len(data) // 2  # two checksums make 64 bits, at the cost of one
    return array.shape, array.dtype.str, zlib.crc32(data[:half].data), zlib.crc32(data[half:].data)
