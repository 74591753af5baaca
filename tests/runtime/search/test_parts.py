"""Search mode."""

import numpy as np
import pytest

import jiexi
from helpers import odd_texts
from jiexi.search.parts import search
from jiexi.text.batch import Batch
from jiexi.text.dictionary import Dictionary
from jiexi.text.entries import EntryReader


class Known:
    """A lexicon of the given words."""

    def __init__(self, words):
        self.words = words

    def knows(self, codes, starts, ends):
        spans = zip(starts, ends, strict=True)
        return np.array(["".join(map(chr, codes[a:b])) in self.words for a, b in spans], bool)


def parts(marked, known="", entries=()):
    """Search a text whose words are parted by `|`, and whose fine words also by `+`."""
    text = marked.replace("|", "").replace("+", "")
    batch, dictionary = Batch([text], 1), Dictionary()
    dictionary.add(EntryReader(()).read(entries, "utf-8"))
    boundaries, fine = np.ones((2, len(batch.codes)), bool)
    for array, words in (boundaries, marked.replace("+", "")), (fine, marked.replace("+", "|")):
        array[1:-1] = [not i for word in words.split("|") for i in range(len(word))]
    fine = fine if "+" in marked else None
    found = search(batch, boundaries, fine, Known(known.split()), dictionary, [0])[0]
    assert all(text[start:end] == word for word, start, end in found)
    return " ".join(word for word, _, _ in found)


@pytest.mark.parametrize(
    ("marked", "known", "expected"),
    [
        ("去|图书馆", "图书 图书馆", "去 图书 图书馆"),
        ("中国科学院", "中国 科学 学院 科学院", "中国 科学 学院 科学院 中国科学院"),
        ("知识+产权|法", "知识 产权", "知识 产权 知识产权 法"),
        ("新+能源", "能源 新能源", "新 能源 新能源"),
        ("岱山县", "岱山县", "岱山 山县 岱山县"),
        ("岱山县", "", "岱山 山县 岱山县"),
        ("机器视觉", "机器 视觉", "机器 视觉 机器视觉"),
        ("扫地僧", "扫地", "扫地 地僧 扫地僧"),
        ("种草|文章", "文章", "种 草 种草 文章"),
        ("玛丽·居里", "玛丽 居里", "玛丽 居里 玛丽·居里"),
        ("玛丽+·+居里", "玛丽 居里", "玛丽 居里 玛丽·居里"),
        ("1998年|3.5万", "", "1998 1998年 3 5 3.5 3.5万"),
        ("atp_360|mp3-x", "", "atp 360 atp_360 3 x mp mp3 mp3-x"),
        ("cafe\u0301|❤\ufe0f", "", "cafe\u0301 ❤\ufe0f"),
    ],
)
def test_the_parts_of_each_kind_of_word(marked, known, expected):
    assert parts(marked, known) == expected


def test_a_dictionary_adds_and_forbids_parts():
    assert parts("种草|岱山县", "", ["种草", "山县 0"]) == "种草 岱山 岱山县"
    assert parts("图书馆", "图书 图书馆", ["图书 0", "书馆"]) == "书馆 图书馆"


@pytest.mark.parametrize("model", ["zh", "zh-ud"])
def test_words_follow_their_parts_in_any_text_and_batch(model):
    nlp = jiexi.load(model, user_dict=["a b", "自然语言", "北京 0"], threads=1)
    texts = odd_texts(150)
    for text, found in zip(texts, nlp.search_batch(texts), strict=True):
        assert found == nlp.search(text)
        assert len(set(found)) == len(found)
        assert all(text[start:end] == word == word.strip() != "" for word, start, end in found)
        words = []
        for span in reversed(found):
            if not words or span[2] <= words[-1][1]:
                words.append(span)
            assert words[-1][1] <= span[1] < span[2] <= words[-1][2]
        assert [word for word, _, _ in reversed(words)] == nlp.cut(text)
