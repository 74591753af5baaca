"""`jiexi cut`, `tag`, `parse`, `entities`, `terms` and `keywords`."""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import jiexi
from jiexi.cli.inputs import Chunk, input_format
from jiexi.cli.stream import hardware_options, load_dictionaries, stream
from jiexi.document import conllu, drawing
from jiexi.document.doc import Doc
from jiexi.errors import InputError
from jiexi.pipeline.pipeline import Pipeline

_PAGE = (
    '<!DOCTYPE html>\n<html lang="zh">\n<meta charset="utf-8">\n<title>jiexi</title>\n'
    "<style>body{font-family:sans-serif;margin:1.5em}"
    "figure{margin:0 0 2em;overflow-x:auto}</style>\n",
    "</html>\n",
)


def run(args: Namespace) -> None:
    reads = input_format(args)
    writes = args.format or (args.default_format if reads == "text" else reads)
    if args.entities and writes != "jsonl":
        raise InputError("--entities needs -f jsonl")
    if args.into and (reads, writes) != ("jsonl", "jsonl"):
        raise InputError("--into is for JSON Lines in and out")
    if reads == "conllu" and args.command == "cut":
        raise InputError("CoNLL-U is cut already: use tag or parse, or --input text")
    if reads == "conllu" and args.command in ("entities", "terms", "keywords"):
        raise InputError(f"{args.command} reads text or JSON Lines, not CoNLL-U")
    nlp = jiexi.load(
        args.model, grain=args.grain, force_dict=args.force_dict, **hardware_options(args)
    )
    tasks = [args.command] + ["entities"] * args.entities
    for task in tasks + ["cut"] * (reads != "conllu"):
        nlp.require("cut" if task in ("terms", "keywords") else task)
    load_dictionaries(nlp, args)
    if args.command == "terms" and args.id:
        if args.files or args.output:
            raise InputError("--id only prints the id: it takes no FILE and no -o")
        print(nlp.terms_id)
        return
    render = _Renderer(
        nlp, tasks, reads, writes, args.field or "text", args.into, vars(args).get("top", 0)
    )
    stream(args, render, blocks=reads == "conllu", frame=_PAGE if writes == "html" else ("", ""))


@dataclass
class _Renderer:
    nlp: Pipeline
    tasks: list[str]
    reads: str
    writes: str
    field: str
    into: str | None
    top: int  # how many keywords

    def __call__(self, chunk: Chunk) -> str:
        if self.reads == "conllu":
            return self._blocks(chunk)
        if self.reads == "text":
            return self._texts(chunk.lines, range(chunk.serial, chunk.serial + len(chunk.lines)))
        records = [(i, chunk.record(i)) for i, line in enumerate(chunk.lines) if line.strip()]
        texts = [self._text_of(chunk, index, record) for index, record in records]
        if self.writes != "jsonl":
            numbers = [chunk.serial + index for index, _ in records]
            return self._texts([text or "" for text in texts], numbers)
        lines = []
        results = self._results([text or "" for text in texts])
        for (index, record), text, result in zip(records, texts, results, strict=True):
            found = {k: v if text is not None else None for k, v in result.items() if k != "text"}
            lines.append(extend_record(chunk, index, record, found, self.into))
        return "".join(lines)

    def _results(self, texts: list[str]) -> Iterator[dict[str, Any]]:
        """What JSON Lines output holds for each text."""
        if self.tasks == ["terms"]:
            found = zip(texts, self.nlp.terms_batch(texts), strict=True)
            return ({"text": text, "terms": terms} for text, terms in found)
        if self.tasks == ["keywords"]:
            ranked = self.nlp.keywords_batch(texts, top=self.top)
            listed = ([{"text": k, "score": round(s, 4)} for k, s in own] for own in ranked)
            return ({"text": t, "keywords": own} for t, own in zip(texts, listed, strict=True))
        if self.tasks == ["entities"]:
            docs = self.nlp.pipe(texts, tasks=self.tasks)
            return ({"text": d.text, "entities": list(map(asdict, d.entities))} for d in docs)
        return map(Doc.to_dict, self.nlp.pipe(texts, tasks=self.tasks))

    def _text_of(self, chunk: Chunk, index: int, record: dict[str, Any]) -> str | None:
        if self.field not in record:
            raise chunk.error(index, f"there is no field {self.field!r}; name one with --field")
        if not isinstance(text := record[self.field], str | None):
            raise chunk.error(index, f"the field {self.field!r} is not a string")
        return text

    def _texts(self, texts: list[str], numbers: Sequence[int]) -> str:
        if self.writes == "jsonl":
            return "".join(json.dumps(r, ensure_ascii=False) + "\n" for r in self._results(texts))
        if self.tasks == ["terms"]:
            return "".join([" ".join(own) + "\n" for own in self.nlp.terms_batch(texts)])
        if self.tasks == ["keywords"]:  # a keyword may hold a space
            ranked = self.nlp.keywords_batch(texts, top=self.top)
            return "".join(["\t".join([phrase for phrase, _ in own]) + "\n" for own in ranked])
        if self.writes == "text" and self.tasks == ["cut"]:
            return "\n".join([*self.nlp.cut_spaced(texts), ""])
        if self.writes == "text" and self.tasks == ["tag"]:
            return "".join(
                [" ".join(map("/".join, own)) + "\n" for own in self.nlp.tag_batch(texts)]
            )
        docs = self.nlp.pipe(texts, tasks=self.tasks)
        return "".join(map(self._doc, docs, numbers))

    def _blocks(self, chunk: Chunk) -> str:
        blocks = list(conllu.read_blocks(chunk.lines, chunk.name, chunk.first))
        tags = None
        if "tag" not in self.nlp.tasks:
            tags = [[row[3] for row in block.words] for block in blocks]
            for block, own in zip(blocks, tags, strict=True):
                if unknown := set(own) - set(self.nlp.tagset):
                    problem = (
                        f"this model needs known UPOS tags, and the sentence has {unknown.pop()!r}"
                    )
                    raise chunk.error(block.line - chunk.first, problem)
        numbers = [chunk.serial + block.line - chunk.first for block in blocks]
        if self.writes == "conllu":
            doc = self.nlp.from_words(
                [block.forms for block in blocks], tags=tags, tasks=self.tasks
            )
            return "".join(map(conllu.format_block, blocks, doc.sentences, numbers))
        docs = (
            self.nlp.from_words([block.forms], tags=tags and [tags[i]], tasks=self.tasks)
            for i, block in enumerate(blocks)
        )
        return "".join(map(self._doc, docs, numbers))

    def _doc(self, doc: Doc, number: int) -> str:
        if self.writes == "jsonl":
            return json.dumps(doc.to_dict(), ensure_ascii=False) + "\n"
        if self.writes == "conllu":
            return doc.to_conllu(id_prefix=f"{number}-")
        if self.writes == "tree":
            return doc.to_tree() + "\n" if len(doc) else ""
        if self.tasks == ["entities"]:
            if self.writes == "html":
                return doc.to_html() + "\n"
            found = (f"{' '.join(e.text.split())}/{e.label}" for e in doc.entities)
            return "\t".join(found) + "\n"  # an entity may hold a space
        if self.writes == "html":
            return "".join(map(drawing.figure, doc.sentences))
        if "parse" in self.tasks:
            return " ".join(f"{t.text}/{t.pos}/{t.head_id}/{t.deprel}" for t in doc) + "\n"
        return " ".join(f"{token.text}/{token.pos}" for token in doc) + "\n"


def extend_record(
    chunk: Chunk, index: int, record: dict[str, Any], found: dict[str, Any], into: str | None
) -> str:
    """A line of JSON with fields added. The user's own are kept as they were written."""
    found = {into: found} if into else found
    if taken := found.keys() & record.keys():
        raise chunk.error(index, f"the field {taken.pop()!r} is taken; name a free one with --into")
    return f"{chunk.lines[index].rstrip()[:-1]}, {json.dumps(found, ensure_ascii=False)[1:]}\n"
