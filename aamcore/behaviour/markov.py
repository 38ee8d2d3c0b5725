"""A variable-length Markov model (Ron, Singer and Tishby 1996), stored as a pruned tree of contexts."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from aamcore.support.arrays import Floats

Context = tuple[int, ...]
"""The latest symbols, oldest first. Its parent in the tree is the same without the oldest."""

DEPTH = 6
_FEWEST_OCCURRENCES = 4
_CHANCE = 0.05
"""That luck alone gets any context of a given length into the tree."""


@dataclass(frozen=True, eq=False)
class MarkovTree:
    counts: Mapping[Context, Floats]
    """How often each symbol followed each context. The root is `()`."""

    @classmethod
    def learn(cls, symbols: Sequence[int], alphabet: int, depth: int = DEPTH) -> MarkovTree:
        """From symbols in `range(alphabet)`, read as a loop, so that there is a way on from every context.

        Contexts of one symbol are all kept. A longer one is kept if it is not rare and tells more than its parent
        does, or if it leads to one that is kept.
        """
        length = len(symbols)
        looped = [int(symbols[place % length]) for place in range(-depth, length)]
        seen: dict[Context, Floats] = defaultdict(lambda: np.zeros(alphabet))
        for order in range(depth + 1):
            words = [tuple(looped[end - order : end + 1]) for end in range(depth, depth + length)]
            occurrences = Counter(word[:-1] for word in words)
            for word, count in Counter(words).items():
                if order < 2 or occurrences[word[:-1]] >= _FEWEST_OCCURRENCES:
                    seen[word[:-1]][word[-1]] = count
        rivals = Counter(map(len, seen))
        telling = [
            context
            for context, counts in seen.items()
            if len(context) < 2 or _tells_more(counts, seen[context[1:]], _CHANCE / rivals[len(context)])
        ]
        kept = {context[start:] for context in telling for start in range(len(context) + 1)}
        return cls({context: seen[context] for context in sorted(kept, key=lambda context: context[::-1])})

    @property
    def depth(self) -> int:
        return max(map(len, self.counts))

    def contexts(self, history: Sequence[int]) -> Iterator[Context]:
        """The nodes that match the end of the history, from the root down."""
        for order in range(len(history) + 1):
            if (context := tuple(history[len(history) - order :])) not in self.counts:
                return
            yield context

    def continuation(self, history: Sequence[int], random: np.random.Generator) -> Iterator[int]:
        """Symbols without end, each one of those that really followed the longest matching context.

        A context deals its successors like a shuffled pack, and shuffles again when they run out. The chances are
        those of independent draws, but a short run keeps much closer to the real proportions.
        """
        latest = deque(history, self.depth)
        shuffled: dict[Context, list[int]] = {}
        while True:
            *_, context = self.contexts(tuple(latest))
            if not shuffled.get(context):
                counts = self.counts[context].astype(int)
                shuffled[context] = random.permutation(np.arange(len(counts)).repeat(counts)).tolist()
            symbol = shuffled[context].pop()
            latest.append(symbol)
            yield symbol

    def predict(self, history: Sequence[int]) -> Floats:
        """Each symbol's chance of being next. A context leaves some to its parent (Witten-Bell), so none is 0."""
        chances = np.full(len(self.counts[()]), 1 / len(self.counts[()]))
        for context in self.contexts(history):
            counts = self.counts[context]
            kinds = np.count_nonzero(counts)
            chances = (counts + kinds * chances) / (counts.sum() + kinds)
        return chances

    def surprise(self, symbols: Sequence[int]) -> float:
        """The mean number of bits that it takes to predict each symbol from those before it."""
        depth = self.depth
        chances = [self.predict(symbols[max(0, at - depth) : at])[symbol] for at, symbol in enumerate(symbols)]
        return float(-np.log2(chances).mean())


def _tells_more(counts: Floats, parent: Floats, chance: float) -> bool:
    """Four times the occurrences times Matusita's distance is Freeman and Tukey's statistic, which is about χ²."""
    from scipy.special import chdtri

    distance = 2 - 2 * np.sqrt(counts / counts.sum() * parent / parent.sum()).sum()
    return bool(4 * counts.sum() * distance > chdtri(max(np.count_nonzero(parent) - 1, 1), chance))
