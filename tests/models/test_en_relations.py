"""en-relations from raw text, on sentences that were written and labelled for this test."""

import pytest

import jiexi
from jiexi.relations.nouns import linked_pairs

FACTS = {
    "The delay was caused by a strike.": ("delay", "Cause-Effect(e2,e1)", "strike"),
    "Smoking causes cancer.": ("Smoking", "Cause-Effect(e1,e2)", "cancer"),
    "The handle of the door was loose.": ("handle", "Component-Whole(e1,e2)", "door"),
    "The coins were kept in a wooden box.": ("coins", "Content-Container(e1,e2)", "box"),
    "She poured the soup into a bowl.": ("soup", "Entity-Destination(e1,e2)", "bowl"),
    "This oil is extracted from seeds.": ("oil", "Entity-Origin(e1,e2)", "seeds"),
    "The carpenter uses a chisel.": ("carpenter", "Instrument-Agency(e2,e1)", "chisel"),
    "We watched a flock of geese.": ("flock", "Member-Collection(e2,e1)", "geese"),
    "The lecture discussed modern poverty.": ("lecture", "Message-Topic(e1,e2)", "poverty"),
    "The factory manufactures bicycles.": ("factory", "Product-Producer(e2,e1)", "bicycles"),
}


@pytest.fixture(scope="module")
def rel():
    return jiexi.load_relations("en-relations", threads=1)


@pytest.fixture(scope="module")
def nlp():
    return jiexi.load("en-ud", threads=1)


def test_relations_from_running_text(rel):
    found = rel.extract(text := " ".join(FACTS))
    assert all(text[slice(*r.head)] == r.head_text for r in found)
    triples = {(r.head_text, r.label, r.tail_text) for r in found}
    assert len(triples & set(FACTS.values())) >= 8
    assert len(triples - set(FACTS.values())) <= 3


def test_strings_docs_and_batches_agree(rel, nlp):
    texts = [*FACTS, "", "It rained.", "小鸟落在树枝上。"]
    alone = [rel.extract(text) for text in texts[:-1]]
    assert rel.extract_batch(texts) == rel.extract_batch(nlp.pipe(texts)) == [*alone, []]
    assert rel.extract(nlp(texts[0], tasks=["tag"])) == alone[0] != []


def test_only_nouns_that_the_tree_links_are_paired(nlp):
    doc = nlp("The owner of the flower shop bought apples and pears. The dog slept.")
    pairs = [tuple(p.text[a:b] for a, b in p[1:]) for _, p in linked_pairs(doc)]
    assert pairs == [("owner", "shop"), ("owner", "apples"), ("owner", "pears")]
