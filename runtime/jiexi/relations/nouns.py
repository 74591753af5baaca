"""Choose the pairs of nouns that an English sentence may relate, by reading its tree."""

from collections.abc import Iterator

from jiexi.document.doc import Doc
from jiexi.document.tokens import Token
from jiexi.relations.candidates import candidate_pairs
from jiexi.relations.examples import Pair

ENGLISH_READER = "en-ud"
_LONGEST_PATH = 2  # in arcs
_NOMINAL = ("NOUN", "PROPN")
_MOST_CONJUNCTS = 4  # a chain of more is followed no further


def linked_pairs(doc: Doc) -> Iterator[tuple[int, Pair]]:
    """`candidate_pairs` for the common nouns of a parsed Doc, as far as their tree links them.

    A classifier that learnt from chosen pairs gives a sentence's relation to any two of its nouns,
    so it is asked only about these. A noun that only modifies the next, as in "power lines", is
    left out.
    """
    nouns = (token for token in doc if token.upos == "NOUN" and token.deprel != "compound")
    ways = {(token.start, token.end): _way_up(token) for token in nouns}
    for shift, pair in candidate_pairs(doc, list(ways)):
        if _are_linked(*(ways[start + shift, end + shift] for start, end in pair[1:])):
            yield shift, pair


def _are_linked(one: list[Token], other: list[Token]) -> bool:
    """Whether two ways up a tree meet soon, with no other noun on the path that they make."""
    meeting = next((token for token in one if token in other), None)
    if meeting is None:
        return False
    path = one[: one.index(meeting) + 1] + other[: other.index(meeting)][::-1]
    # The nouns of one list start from the same token, and so have a path without arcs.
    return 1 < len(path) <= _LONGEST_PATH + 1 and all(t.upos not in _NOMINAL for t in path[1:-1])


def _way_up(token: Token) -> list[Token]:
    """The token, or the first noun of its list, and the nearest heads above that."""
    for _ in range(_MOST_CONJUNCTS):
        if token.deprel in ("conj", "appos") and token.head and token.head.upos in _NOMINAL:
            token = token.head
    way = [token]
    while len(way) <= _LONGEST_PATH and (head := way[-1].head):
        way.append(head)
    return way
