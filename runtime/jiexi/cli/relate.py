"""`jiexi relate`"""

import dataclasses
import json
import re
from argparse import Namespace
from typing import Any

import jiexi
from jiexi.cli.analyse import extend_record
from jiexi.cli.inputs import Chunk, input_format
from jiexi.cli.stream import hardware_options, load_dictionaries, stream
from jiexi.errors import InputError
from jiexi.pipeline.pipeline import Pipeline
from jiexi.relations import examples
from jiexi.relations.candidates import is_chinese
from jiexi.relations.classifier import RelationClassifier
from jiexi.relations.nouns import ENGLISH_READER
from jiexi.relations.relation import Relation

_JSON_START = re.compile(r'\s*\{\s*["}]')


def run(args: Namespace) -> None:
    reads = input_format(args)
    if reads == "conllu":
        raise InputError("relate reads lines of text or JSON Lines, not CoNLL-U")
    if args.into and (reads != "jsonl" or args.format == "text"):
        raise InputError("--into is for JSON Lines in and out: pass --input jsonl")
    if not 0 <= args.threshold <= 1:
        raise InputError("--threshold must be between 0 and 1")
    rel = jiexi.load_relations(args.model, **hardware_options(args))
    options = {"force_dict": args.force_dict, **hardware_options(args)}
    has_reader = rel.segmenter or rel.reader == ENGLISH_READER
    nlp = jiexi.load(rel.reader, **options) if has_reader else None
    if nlp is None and (args.user_dict or args.force_dict or args.nouns):
        does = "finds its own spans" if rel.finds_spans else "only reads marked spans"
        raise InputError(f"{args.model} {does}: --user-dict and --nouns do nothing")
    if nlp:
        load_dictionaries(nlp, args)
    stream(args, _Renderer(rel, nlp, reads, args))


@dataclasses.dataclass
class _Renderer:
    rel: RelationClassifier
    nlp: Pipeline | None
    reads: str
    args: Namespace

    def __call__(self, chunk: Chunk) -> str:
        pairs: dict[int, examples.Pair] = {}
        plain: dict[int, str] = {}
        records: dict[int, dict[str, Any]] = {}
        nulls: set[int] = set()
        field = self.args.field or "text"
        for index, line in enumerate(chunk.lines):
            if not line.strip():
                continue
            # A pipe has no suffix to tell JSON Lines by.
            is_json = self.reads == "jsonl" or (not self.args.input and _JSON_START.match(line))
            if is_json:
                records[index] = chunk.record(index)
                if records[index].get(field, "") is None:
                    nulls.add(index)
                    continue
            try:
                item = (
                    self._read_record(records[index], field) if is_json else self._read_text(line)
                )
            except (TypeError, ValueError) as error:
                raise chunk.error(index, error) from None
            if isinstance(item, str):
                plain[index] = item
            else:
                pairs[index] = item
        classified = self.rel.classify_batch(pairs.values())
        found = {index: [relation] for index, relation in zip(pairs, classified, strict=True)}
        is_english = self.rel.reader == ENGLISH_READER
        opens = is_english and chunk.first == 1 and plain and not pairs
        if opens and all(map(is_chinese, plain.values())):  # most likely -m was forgotten
            problem = f"{self.rel.name} does not read Chinese: pass -m zh-facts or -m zh-relations"
            raise chunk.error(min(plain), problem)
        tasks = ["parse"] if is_english else ["entities"] + ["tag"] * self.args.nouns
        texts = self.nlp.pipe(plain.values(), tasks=tasks) if self.nlp else plain.values()
        options = {"nouns": self.args.nouns, "threshold": self.args.threshold}
        found |= zip(plain, self.rel.extract_batch(texts, **options), strict=True)
        lines = []
        for index, line in enumerate(chunk.lines):
            relations = found.get(index, [])
            writes = self.args.format or ("jsonl" if index in records else self.reads)
            if writes == "text":
                lines.append("\t".join(map(_describe, relations)) + "\n")
                continue
            result = {"relations": None if index in nulls else list(map(vars, relations))}
            if index in records:
                lines.append(extend_record(chunk, index, records[index], result, self.args.into))
            elif self.reads == "text":
                text = pairs[index].text if index in pairs else line
                lines.append(json.dumps({"text": text, **result}, ensure_ascii=False) + "\n")
        return "".join(lines)

    def _read_text(self, text: str) -> examples.Pair | str:
        extracts = self.nlp or self.rel.finds_spans
        return text if extracts and not examples.has_markers(text) else examples.from_markers(text)

    def _read_record(self, record: dict[str, Any], field: str) -> examples.Pair | str:
        if "head" in record or "tail" in record or not isinstance(record.get(field), str):
            return examples.from_record(record, field)
        return self._read_text(record[field])


def _describe(relation: Relation) -> str:
    head, tail = (" ".join(text.split()) for text in (relation.head_text, relation.tail_text))
    return f"{relation.label}\t{relation.score:.3f}\t{head}\t{tail}"
