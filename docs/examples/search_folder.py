"""Search the .txt and .md files under a folder, and print the best line of each file found."""

import sqlite3
import sys
from argparse import ArgumentParser
from pathlib import Path

from reading import read_articles

import jiexi


def build_index(nlp: jiexi.Pipeline, articles: dict[str, str]) -> sqlite3.Connection:
    """A table of SQLite's full-text search, with each article's terms joined by spaces."""
    index = sqlite3.connect(":memory:")
    index.execute("CREATE VIRTUAL TABLE pages USING fts5(name UNINDEXED, terms, tokenize=ascii)")
    terms = map(" ".join, nlp.terms_batch(articles.values()))
    index.executemany("INSERT INTO pages VALUES (?, ?)", zip(articles, terms, strict=True))
    return index


def search(index: sqlite3.Connection, terms: list[str], top: int) -> list[str]:
    """The names of the articles that match best. Terms never hold SQLite's query syntax."""
    query = "SELECT name FROM pages WHERE terms MATCH ? ORDER BY rank LIMIT ?"
    return [name for (name,) in index.execute(query, [" OR ".join(terms) or '""', top])]


def best_line(nlp: jiexi.Pipeline, text: str, terms: list[str]) -> tuple[int, str]:
    """The line that shares the most terms with the query, and its number."""
    lines = text.split("\n")
    shared = [len(set(own) & set(terms)) for own in nlp.terms_batch(lines)]
    best = shared.index(max(shared))
    return best + 1, lines[best].strip()


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("queries", nargs="*", help="default: each line of standard input")
    parser.add_argument("--top", type=int, default=3, help="files for each query; default: 3")
    args = parser.parse_args()
    if args.top < 1:
        parser.error("--top must be 1 or more")
    nlp, articles = jiexi.load("zh"), read_articles(args.folder)
    index = build_index(nlp, articles)
    for query in args.queries or sys.stdin:
        terms = nlp.terms(query)
        if not (names := search(index, terms, args.top)):
            print(f"Nothing matches {query.strip()!r}.")
        for name in names:
            number, line = best_line(nlp, articles[name], terms)
            print(f"{name}:{number}: {line}", flush=True)


if __name__ == "__main__":
    main()
