"""What the word lists say of each n-gram, as the one byte that the cascade's network reads."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from jiexi.features.hashing import Hasher
from jiexi.tagging.cascade import BEGINS_LONGER, ENDS_LONGER, IN_DICTIONARY
from jiexi.text.batch import Batch
from jiexi_training.corpora.word_lists import Listed

_COMMON = 8  # the frequency code from which a word is worth a row whatever the text says of it


class WordCodes:
    def __init__(self, listed: Iterable[Listed], hasher: Hasher, orders: Sequence[int]) -> None:
        longest, frequencies, flags = max(orders), dict[str, int](), defaultdict[str, int](int)
        for item in listed:
            if len(word := item.word) <= longest:
                frequency = min(round(4 * item.zipf), IN_DICTIONARY - 1)
                frequencies[word] = max(frequencies.get(word, 0), frequency)
                flags[word] |= IN_DICTIONARY * item.vouched
            elif item.vouched:
                flags[word[:longest]] |= BEGINS_LONGER
                flags[word[-longest:]] |= ENDS_LONGER
        batch, lengths = Batch(list(flags), 1), np.array(list(map(len, flags)), np.int64)
        keys = hasher.ngram_keys(batch.codes, orders)
        keys = keys[batch.offsets[:-1] + (lengths - 1) // 2, lengths - 1]
        codes = np.array([own + frequencies.get(word, 0) for word, own in flags.items()], np.uint8)
        # The key 0 makes sure that there is one, and no row has it.
        self._keys, firsts = np.unique(np.append(np.uint32(0), keys), return_index=True)
        self._codes = np.append(np.uint8(0), codes)[firsts]

    def of(self, keys: np.ndarray) -> np.ndarray:
        places = np.minimum(self._keys.searchsorted(keys), len(self._keys) - 1)
        return self._codes[places] * (self._keys[places] == keys)

    def are_words(self, keys: np.ndarray) -> np.ndarray:
        codes = self.of(keys)
        return (codes & IN_DICTIONARY > 0) | (codes % IN_DICTIONARY >= _COMMON)
