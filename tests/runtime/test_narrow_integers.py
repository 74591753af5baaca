"""NumPy 1 on Windows makes 32-bit integers by default. That is imitated here."""

import subprocess
import sys

NARROW = """
import numpy as np, onnxruntime

def is_plain(value):
    return type(value) is int or type(value) in (list, tuple) and all(map(is_plain, value))

def narrowed(make, n_arguments):
    def call(*arguments, **options):
        made = make(*arguments, **options)
        plain = len(arguments) <= n_arguments and is_plain(arguments[-1]) and not options
        fits = plain and made.dtype == np.int64 and (made == made.astype(np.int32)).all()
        return made.astype(np.int32) if fits else made
    return call

np.array, np.full, np.arange = narrowed(np.array, 1), narrowed(np.full, 2), narrowed(np.arange, 3)
assert np.array(1).itemsize == np.arange(2).itemsize == 4
"""
WORK = """
import numpy as np, jiexi
from jiexi.text.batch import code_points
from jiexi.text.trie import Trie
trie = Trie(2)
trie.set(["\\0甲"], [1])  # if the root's keys overflow, it is mistaken for this word's first node
assert not list(trie.find(code_points("甲。"), np.zeros(1, np.intp)))
text = "他在海棠精舍的图书馆学习。小鸟落在树枝上。" * 3
for model in ("zh", "zh-ud", "zh-ud-open"):
    nlp = jiexi.load(model, user_dict=["海棠精舍 nz", "图书馆 0", "小鸟"], threads=1)
    assert "海棠精舍" in nlp.cut(text)
    doc = nlp(text, tasks=[*nlp.tasks])
    print(ascii([doc.to_dict(), nlp.search(text), nlp.from_words([["我", "走"]]).to_dict()]))
print(ascii(jiexi.load(threads=1).keywords_batch([text, "《三体》", text[:9]])))
print(ascii(jiexi.load_relations("zh-relations", threads=1).extract(doc, nouns=True)))
"""


def test_results_do_not_depend_on_the_default_integer():
    wide, narrow = (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
        for code in (WORK, NARROW + WORK)
    )
    assert narrow.stderr == ""
    assert narrow.stdout == wide.stdout != ""
