"""The parsers beside spaCy and UDPipe. `chen2014` must be exported to runs/chen2014-bundle."""

from functools import partial
from pathlib import Path

import jiexi
import peers
from cells.parse import TASK
from jiexi.text.files import read_lines
from jiexi_training.corpora.readers import read_corpus
from measure import fastest, in_new_process, table

CHEN = Path("runs/chen2014-bundle")


def run(data: Path) -> None:
    path = next(data.glob("ud-zh-gsdsimp/*test*"))
    gold, treebank = read_corpus(path), "\n".join(read_lines(path))
    texts, n_words = [example.text for example in gold], sum(len(e.words) for e in gold)
    shorts = [text[:30] for text in texts if len(text) >= 30][:100]
    peers.train_udpipe(data)
    calls = TASK.ours(None) | TASK.peers(None)
    names = {"zh-ud": ("pipe", "single")}
    names |= {name: (name, f"{name}, single") for name in ("spaCy", "UDPipe") if name in calls}
    batches = {name: partial(calls[own[0]], texts) for name, own in names.items()}
    whole = fastest(batches, 2)
    single = fastest({name: partial(calls[own[1]], shorts) for name, own in names.items()})
    load = f"import jiexi; texts = {texts!r}; nlp = jiexi.load('zh-ud', threads=1)\n"
    peak = {"zh-ud": in_new_process(load + "for doc in nlp.pipe(texts * 4): pass", 1)[1]}
    rows = (
        [name, sum(map(len, texts)) / whole[name], single[name] / len(shorts) * 1e3, peak.get(name)]
        for name in batches
    )
    table("Parsing raw text", ["", "characters/s", "30 characters, ms", "peak MB"], rows)

    given = {"UDPipe": partial(peers.udpipe("conllu"), treebank)}
    if CHEN.exists():
        chen = jiexi.load(CHEN, threads=1)
        words, tags = [e.words for e in gold], [e.tags or [] for e in gold]
        given["chen2014"] = lambda: chen.from_words(words, tags=tags)
    rows = ([name, n_words / time] for name, time in fastest(given, 2).items())
    table("Parsing given words and tags", ["", "words/s"], rows)
