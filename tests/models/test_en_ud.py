"""en-ud on sentences that were written and labelled for this test."""

import pytest

import jiexi
from helpers import check_doc, odd_texts
from jiexi_training.corpora.examples import Example
from jiexi_training.scoring.metrics import score

# Each word has its tag, head and relation. A word that ends in ~ has no space after it.
TREES = """
The/DET/3/det old/ADJ/3/amod ferry/NOUN/4/nsubj leaves/VERB/0/root the/DET/6/det harbor/NOUN/4/obj
at/ADP/8/case noon~/NOUN/4/obl ./PUNCT/4/punct

I/PRON/4/nsubj do~/AUX/4/aux n't/PART/4/advmod think/VERB/0/root that/SCONJ/8/mark she/PRON/8/nsubj
has/AUX/8/aux seen/VERB/4/ccomp my/PRON/10/nmod letter~/NOUN/8/obj ./PUNCT/4/punct

Maria~/PROPN/3/nmod 's/PART/1/case brother/NOUN/4/nsubj wants/VERB/0/root to/PART/6/mark
open/VERB/4/xcomp a/DET/8/det bakery/NOUN/6/obj in/ADP/10/case Lisbon~/PROPN/6/obl ./PUNCT/4/punct

Can/AUX/3/aux you/PRON/3/nsubj book/VERB/0/root a/DET/5/det table/NOUN/3/obj and/CCONJ/7/cc
call/VERB/3/conj the/DET/9/det driver~/NOUN/7/obj ?/PUNCT/3/punct

The/DET/2/det book/NOUN/8/nsubj that/PRON/5/obj we/PRON/5/nsubj ordered/VERB/2/acl was/AUX/8/cop
too/ADV/8/advmod heavy~/ADJ/0/root ./PUNCT/8/punct

When/ADV/4/advmod the/DET/3/det storm/NOUN/4/nsubj ended~/VERB/8/advcl ,/PUNCT/4/punct
the/DET/7/det farmers/NOUN/8/nsubj repaired/VERB/0/root three/NUM/10/nummod fences~/NOUN/8/obj
./PUNCT/8/punct

Prices/NOUN/2/nsubj rose/VERB/0/root by/ADP/5/case 4~/NUM/5/nummod %/SYM/2/obl in/ADP/7/case
March~/PROPN/2/obl ./PUNCT/2/punct

They~/PRON/3/nsubj 're/AUX/3/aux building/VERB/0/root a/DET/8/det well~/ADV/7/advmod
-~/PUNCT/5/punct designed/VERB/8/amod bridge~/NOUN/3/obj ./PUNCT/3/punct

The/DET/2/det samples/NOUN/5/nsubj were/AUX/5/aux carefully/ADV/5/advmod weighed/VERB/0/root
by/ADP/9/case two/NUM/9/nummod young/ADJ/9/amod chemists~/NOUN/5/obl ./PUNCT/5/punct

Please/INTJ/2/discourse send/VERB/0/root me/PRON/2/iobj an/DET/5/det e-mail/NOUN/2/obj
if/SCONJ/9/mark the/DET/8/det printer/NOUN/9/nsubj breaks~/VERB/2/advcl !!!/PUNCT/2/punct

There/PRON/2/expl is/VERB/0/root no/DET/4/det milk/NOUN/2/nsubj in/ADP/8/case the/DET/8/det
office/NOUN/8/compound fridge~/NOUN/2/obl ./PUNCT/2/punct

He/PRON/2/nsubj gave/VERB/0/root up/ADP/2/compound his/PRON/5/nmod job~/NOUN/2/obj ,/PUNCT/10/punct
but/CCONJ/10/cc nobody/PRON/10/nsubj was/AUX/10/cop happy~/ADJ/2/conj ./PUNCT/2/punct
"""


def examples():
    for block in TREES.strip().split("\n\n"):
        words, tags, heads, deprels = zip(*(row.split("/") for row in block.split()), strict=True)
        spaces = [not word.endswith("~") for word in words]
        words = [word.rstrip("~") for word in words]
        yield Example(words, list(tags), spaces, list(map(int, heads)), list(deprels))


@pytest.fixture(scope="module")
def nlp():
    return jiexi.load("en-ud", threads=1)


def test_words_tags_and_trees_from_running_text(nlp):
    scores = score(nlp, list(examples()), joined=True)
    assert scores["word_f1"] == 100
    assert scores["tag_f1"] >= 95
    assert scores["las"] >= 90


@pytest.mark.parametrize(
    "marked",
    [
        "I ca|n't|, and she wo|n’t|. We|'ll see O'Brien|'s dogs|' toys|.",
        "You can|not go|, I|m gon|na stay and I do|nt mind",
        "Dr. Lee met J. K. Smith of Acme Inc. in the U.S. on Sept. 3|, e.g. at No. 5|.",
        "They left the U.S|. The rest stayed at Acme Inc|.",
        "It costs $|1,250.50|, up 3.5|% since the 1990s or the 70's|, on the 4th|.",
        "A long|-|term plan for COVID-19 and|/|or co-workers",
        "See https://a-b.example.com/it's-5%/Mr.?q=1|, or write to jo-ann@my-mail.org|.",
        "Thanks @maria for #rust|... :)",
        "Come at 10|am with the mp3 player and H2O",
        "Café 北京大学 👍🏽",
    ],
)
def test_words(nlp, marked):
    assert nlp.cut(marked.replace("|", "")) == marked.replace("|", " ").split()


@pytest.mark.parametrize(
    "marked",
    [
        "Mr. Ross came at 5 p.m. on Monday. |He left at 6 p.m. |Then it rained! |Why? |Who knows.",
        '"Is it far?" she asked. |"No." |They walked on... and on.',
        "He said, “Stop.” |Sen. Cole (see Fig. 2) did not.",
        "the food was great. |we will be back. |Add 2 lbs. of flour.",
        "Steps: 1. Open the lid. |2. Pour 3.5 cups.",
        "A heading\r\n|The text\u2028|and more",
        "It was 1999. |2000 came next.",
    ],
)
@pytest.mark.parametrize("tasks", [["cut"], None])
def test_sentences(nlp, marked, tasks):
    doc = nlp(marked.replace("|", ""), tasks=tasks)
    assert [s.text for s in doc.sentences] == [part.strip() for part in marked.split("|")]


def test_typeset_marks_read_as_typed_ones(nlp):
    typed = '"It\'s late," he said - "don\'t wait."'
    typeset = "“It’s late,” he said — “don’t wait.”"
    one, other = ([(t.start, t.pos, t.head_id) for t in nlp(text)] for text in (typed, typeset))
    assert one == other


def test_capitals_tell_names_from_other_words(nlp):
    tags = [nlp.tag(f"We saw the {word} there.")[3][1] for word in ("Zorblat", "zorblat")]
    assert tags == ["PROPN", "NOUN"]


def test_a_long_line_breaks_between_sentences(nlp):
    sentence = "Sen. Cole didn't say why the small boats had left the harbor so early."
    doc = nlp(" ".join([sentence] * 1000), tasks=["cut"])
    assert {s.text for s in doc.sentences} == {sentence}


def test_entries_join_words_and_hold_sentences_together():
    nlp = jiexi.load("en-ud", threads=1, user_dict=["New York\t\tPROPN", "Yahoo! Japan", "don't"])
    doc = nlp("I don't work for Yahoo! Japan in New York.")
    assert [t.text for t in doc] == [
        "I",
        "don't",
        "work",
        "for",
        "Yahoo! Japan",
        "in",
        "New York",
        ".",
    ]
    assert len(doc.sentences) == 1


def test_other_models_keep_contractions_whole(zh):
    assert zh.cut("I don't know") == ["I", "don't", "know"]


def test_odd_english_does_not_depend_on_its_batch(nlp):
    bits = [
        "n't",
        "'s",
        "Mr.",
        "U.S.",
        " The ",
        "dont",
        "1. ",
        "?! ",
        "5kg",
        "a-b",
        "www.a.b",
        " #",
    ]
    texts = odd_texts(200, seed=3, longest=12, extra=bits * 8)
    docs = list(nlp.pipe(texts))
    for doc in docs:
        check_doc(doc)
    assert [doc.to_dict() for doc in docs] == [nlp(text).to_dict() for text in texts]
