"""How sentences with names are reconciled and varied before they are taught."""

from random import Random

from jiexi_training.systems.names import conventions, lessons
from jiexi_training.systems.names.lessons import Targets
from jiexi_training.systems.names.variation import Things, Variation, cropped

TARGETS = Targets(["DATE", "LOC", "MONEY", "WORK"])
OUTSIDE = TARGETS.outside(TARGETS.labels)


def lesson(text, **names):
    spans = [(text.index(name), text.index(name) + len(name), k) for k, name in names.items()]
    return lessons.from_names(text, spans, TARGETS, OUTSIDE, None)


def test_a_lax_corpus_says_nothing_of_a_name_that_others_always_mark():
    careful = [lesson("他去法国", LOC="法国"), lesson("在长江边", LOC="长江"), lesson("长江后浪")]
    usual = conventions.usual_names(careful * 3)
    excused = conventions.excused(lesson("法国和长江"), usual, TARGETS)
    assert excused.targets == TARGETS.anything * 2 + OUTSIDE * 3
    marked = lesson("在法国南部", LOC="法国南部")
    assert conventions.excused(marked, usual, TARGETS) == marked
    assert conventions.excused(marked, conventions.usual_names([]), TARGETS) == marked


def test_cropping_gives_a_clause_or_a_name_and_cuts_no_name():
    whole = lesson("他到了上海，看《你好，春天》。", LOC="上海", WORK="你好，春天")
    found = {own.text: own for own in (cropped(whole, Random(seed)) for seed in range(100))}
    assert found == {
        "他到了上海": lesson("他到了上海", LOC="上海"),
        "看《你好，春天》": lesson("看《你好，春天》", WORK="你好，春天"),
        "上海": lesson("上海", LOC="上海"),
    }


def test_amounts_and_days_are_also_taught_in_symbols():
    whole = lesson("在2024年3月5日付了45元。", DATE="2024年3月5日", MONEY="45元")
    vary = Variation([whole], {}, TARGETS)
    found = {own.text: own.targets for own in (vary(whole, Random(seed)) for seed in range(300))}
    expected = lesson("在2024-03-05付了¥45。", DATE="2024-03-05", MONEY="¥45")
    assert found[expected.text] == expected.targets
    assert found[whole.text] == whole.targets


def test_a_foreign_sounding_noun_is_planted_outside_names():
    words = {"布洛克": ["nr foreign"], "布洛芬": ["n term"], "洛克镇": ["ns"], "图书馆": ["n"]}
    whole, things = lesson("买了药的《我的家》", WORK="我的家"), Things(words)
    found = {things.planted(whole, Random(seed))[:2] for seed in range(50)}
    addresses = {own for own in found if own[0].count(".") == 3}
    assert addresses
    found -= addresses
    texts = ["布洛芬买了药的《我的家》", "买了布洛芬药的《我的家》", "买了药的布洛芬《我的家》"]
    assert {text for text, _ in found} == set(texts)
    assert all(t[text.index("布") :].startswith(lessons.NO_NAME * 3) for text, t in found)
    assert all(t[-4:-1] == TARGETS.name("WORK", 3) for _, t in found)


def test_a_roll_of_people_takes_the_place_of_one():
    targets = Targets(["PER"])
    outside = targets.outside(["PER"])
    whole = lessons.from_names("请李小红发言", [(1, 4, "PER")], targets, outside, None)
    vary = Variation([whole], {}, targets)
    for seed in range(20):
        roll = vary.crowded(whole, Random(seed))
        people = ["李" + given for given in roll.text[1:-2].split("李")[1:]]
        assert len(people) > 1
        spelt = "".join(targets.name("PER", len(name)) for name in people)
        assert roll.targets == outside + spelt + outside * 2
    assert vary.crowded(lesson("在上海", LOC="上海"), Random(0)) is None
