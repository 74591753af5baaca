"""Teach a sentence with other names in the places of its own, or only a part of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise
from random import Random

from jiexi.document.tagsets import NAME_OF_TAG
from jiexi_training.systems.names.lessons import NO_NAME, Lesson, Targets, overlaps

_SWAPPED = ("PER", "LOC", "ORG", "WORK")
_COMPANY = re.compile("(?:股份)?有限(?:责任)?公司$|集团$|公司$")
_HAN = re.compile("[\u4e00-\u9fff]+")
_AMOUNT = re.compile(r"(\d+(?:\.\d+)?万?)[美欧日]?元")
_DAY = re.compile(r"(\d{4})年(\d\d?)月(\d\d?)日")
_BEFORE_NOUN = re.compile("^|[的了和、，是用吃有]")
_PAUSE = re.compile("[，。；：！？]|$")


def cropped(lesson: Lesson, rng: Random) -> Lesson:
    """One clause without its mark, or now and then one name, as headlines and queries have them."""
    if rng.random() < 0.1:
        spans = [name[:2] for name in lesson.names if name[1] - name[0] > 1 and name[2] != "WORK"]
    else:
        pauses = map(re.Match.start, _PAUSE.finditer(lesson.text))
        ends = [end for end in pauses if not overlaps(end, end + 1, lesson.names)]
        spans = [(a + 1, b) for a, b in pairwise([-1, *ends]) if lesson.text[a + 1 : b].strip()]
    start, end = rng.choice(spans or [(0, len(lesson.text))])
    names = [(a - start, b - start, label) for a, b, label in lesson.names if start <= a < end]
    return Lesson(lesson.text[start:end], lesson.targets[start:end], names)


def _in_symbols(name: str, rng: Random) -> str:
    """Sometimes an amount or a day as the web writes it and the corpora do not: ¥45, 2024-03-15."""
    if (amount := _AMOUNT.fullmatch(name)) and rng.random() < 0.4:
        return rng.choice("¥￥¥￥$€£") + amount[1]
    if (day := _DAY.fullmatch(name)) and rng.random() < 0.6:
        width = rng.choice([1, 2, 2])
        return rng.choice("--/.").join(part.zfill(width) for part in day.groups())
    return ""


class Things:
    """Listed common nouns that sound foreign, as 布洛芬 does. Prose has too few to learn from."""

    def __init__(self, words: Mapping[str, list[str]]) -> None:
        foreign = "".join(word for word, labels in words.items() if "nr foreign" in labels)
        sounds = {char for char, _ in Counter(foreign).most_common(400)}
        self._things = [
            word
            for word, labels in words.items()
            if 2 < len(word) < 7
            and 2 * sum(char in sounds for char in word) >= len(word)
            and all(label.partition(" ")[0] in ("", "n") for label in labels)
        ]

    def planted(self, lesson: Lesson, rng: Random) -> Lesson:
        """The lesson with one of them put in, as no name. It is taught as it is, not varied."""
        ends = map(re.Match.end, _BEFORE_NOUN.finditer(lesson.text))
        places = [at for at in ends if not overlaps(at - 1, at + 1, lesson.names)]
        if not (places and self._things):
            return lesson
        at, thing = rng.choice(places), rng.choice(self._things)
        if rng.random() < 0.25:  # an IP address, or it would be taken for a day such as 2024.3.15
            thing = ".".join(str(rng.randrange(rng.choice([10, 100, 256]))) for _ in range(4))
        return lesson.spliced(at, at, thing, NO_NAME * len(thing))


class Variation:
    """New names come from the corpora, from the word lists, or are put together from parts."""

    def __init__(
        self, lessons: Iterable[Lesson], words: Mapping[str, list[str]], targets: Targets
    ) -> None:
        self._targets = targets
        counts = Counter((label, own.text[a:b]) for own in lessons for a, b, label in own.names)
        self._seen: dict[str, list[str]] = defaultdict(list)
        for (label, name), count in counts.items():
            if len(name) > 1:  # a common name comes up more often, but far less than in the text
                self._seen[label] += [name] * round(count**0.5)
        self._listed: dict[str, list[str]] = defaultdict(list)
        self._brands = []
        for word, labels in words.items():
            kinds = {NAME_OF_TAG.get(own[:2]) for own in labels if not own.startswith("nz")}
            if len(word) > 1 and len(kinds) == 1 and (kind := next(iter(kinds))):
                self._listed[kind].append(word)
            # A dictionary's companies are the famous ones, so they come up more often.
            if 1 < len(word) <= 4 and kinds <= {"ORG"} and "company" in labels[0]:
                self._brands += [word] * (3 if "glossed" in labels[0] else 1)
        people = [name for name in self._seen["PER"] if len(name) == 3 and _HAN.fullmatch(name)]
        surnames = {char for char, _ in Counter(name[0] for name in people).most_common(120)}
        self._people = [name for name in people if name[0] in surnames]
        usual = {c for c, _ in Counter("".join(n[1:] for n in self._people)).most_common(250)}
        # Given names that are ordinary words too, such as 建国.
        self._given = [word for word in words if len(word) == 2 and usual.issuperset(word)]
        self._towns = [name for name in self._seen["LOC"] if len(name) == 2] or ["中国"]

    def __call__(self, lesson: Lesson, rng: Random) -> Lesson:
        text, targets, done = "", "", 0
        for start, end, label in lesson.names:
            if spelling := _in_symbols(lesson.text[start:end], rng):
                text += lesson.text[done:start] + spelling
                targets += lesson.targets[done:start] + self._targets.name(label, len(spelling))
                done = end
            if spelling or label not in _SWAPPED or end - start < 2 or not self._seen[label]:
                continue
            between = lesson.text[done:start]
            if between != "、" or label == "WORK" or rng.random() < 0.6:  # a list may lack marks
                text, targets = text + between, targets + lesson.targets[done:start]
            n_names = 1 if label not in ("PER", "LOC") or rng.random() < 0.96 else rng.randint(2, 3)
            for _ in range(n_names):
                name = self._name(label, rng) if n_names == 1 else self._short_name(label, rng)
                text, targets = text + name, targets + self._targets.name(label, len(name))
            done = end
        return Lesson(text + lesson.text[done:], targets + lesson.targets[done:])

    def crowded(self, lesson: Lesson, rng: Random) -> Lesson | None:
        """The lesson with a roll of people in the place of one, with no mark between them."""
        people = [(a, b) for a, b, label in lesson.names if label == "PER" and b - a > 1]
        if not people:
            return None
        start, end = rng.choice(people)
        roll = [self._short_name("PER", rng) for _ in range(rng.choice([2, 2, 3, 5, 10, 30]))]
        roll = [rng.choice([name, rng.choice(self._people or [name])]) for name in roll]
        targets = "".join(self._targets.name("PER", len(name)) for name in roll)
        return lesson.spliced(start, end, "".join(roll), targets)

    def _name(self, label: str, rng: Random) -> str:
        draw = rng.random()
        if label == "PER" and draw < 0.35:
            return self._short_name(label, rng)
        if label == "ORG" and draw < 0.08:
            return self._company(rng)
        if label == "ORG" and draw < 0.25 and self._brands:
            return rng.choice(self._brands)
        listed = draw > 0.7 and self._listed[label]
        return rng.choice(listed or self._seen[label])

    def _short_name(self, label: str, rng: Random) -> str:
        if label == "LOC":
            return rng.choice(self._towns)
        if not self._people:
            return rng.choice(self._seen[label])
        surname, first, second = (rng.choice(self._people)[i] for i in range(3))
        return surname + rng.choice([second, first + second, rng.choice(self._given or [first])])

    def _company(self, rng: Random) -> str:
        """A company's registered name, which often has a place or 集团 in brackets."""
        names = (rng.choice(self._listed["ORG"] or self._seen["ORG"]) for _ in range(20))
        stem = next((_COMPANY.sub("", name) for name in names if _COMPANY.search(name)), "")
        if len(stem) < 4 or not self._people:
            return rng.choice(self._seen["ORG"])
        if rng.random() < 0.5:  # a made-up brand, before the trade
            stem = rng.choice(self._people)[1] + rng.choice(self._people)[2] + stem[-2:]
        place = rng.choice([2, len(stem), len(stem)])
        inside = rng.choice(["集团", rng.choice(self._towns), rng.choice(self._towns)])
        ending = rng.choice(["有限公司", "有限公司", "股份有限公司", "有限责任公司"])
        return f"{stem[:place]}（{inside}）{stem[place:]}{ending}"
