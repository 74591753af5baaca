import lzma

import pytest

from jiexi.errors import InputError
from jiexi_training.corpora.readers import read_corpus
from jiexi_training.corpora.relations import locate, read_relations
from jiexi_training.scoring.relations import label_table, summarise


def row(id, form, tag="_", head="_", misc="_"):
    return "\t".join([id, form, "_", tag, "_", "_", head, "dep", "_", misc]) + "\n"


@pytest.fixture
def save(tmp_path):
    def save(text):
        data = text.replace("\n", "\r\n").encode("utf-8-sig")
        (tmp_path / "corpus.xz").write_bytes(lzma.compress(data))
        return tmp_path / "corpus.xz"

    return save


@pytest.mark.parametrize(
    ("text", "tags"),
    [
        ("我们  1/2\u3000好\n\n", None),
        ("[我们/r 1/2/m]nt 好/a", ["r", "m", "a"]),
        ("我们_r 1/2_m 好_a\n", ["r", "m", "a"]),
        ("\n我\tB\n们\tE\n1 b\n/ I\n2 e\n好\tS\n", None),
        ("我 B-r\n们 E-r\n1/2 S-m\n好 S-a\n", ["r", "m", "a"]),
        (
            "# c\n" + row("1", "我们", "r") + row("2", "1/2", "m") + row("3", "好", "a"),
            ["r", "m", "a"],
        ),
        ("我们\tr\n1/2\tm\n好\ta\n", ["r", "m", "a"]),
    ],
)
def test_every_format_is_recognised(save, text, tags):
    (example,) = read_corpus(save(text))
    assert (example.words, example.tags) == (["我们", "1/2", "好"], tags)


def test_multiword_tokens_and_empty_nodes(save):
    text = row("1-2", "don't") + row("1", "do", head="3") + row("2", "n't", head="3")
    (example,) = read_corpus(save(text + row("2.1", "x") + row("3", "go", head="0")))
    assert (example.text, example.words, example.heads) == (
        "don't go",
        ["do", "n't", "go"],
        [3, 3, 0],
    )


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("我/r 好/a\n他/r 好\n", 2),
        ("我 B\n们 E\n好 E\n", 3),
        ("我 S\n们 B\n\n好 S\n", 2),
        (row("1", "a") + row("2", "b") + "3\tc\n", 3),
        (row("1", "a") + row("3", "b"), 2),
        (row("1", "a").replace("\t", " "), 1),
        (row("1", "a", head="0") + "\n" + row("1", "a", head="2") + row("2", "b", head="1"), 3),
        (row("1", "a", head="5"), 1),
    ],
)
def test_a_malformed_line_is_named(save, text, line):
    with pytest.raises(InputError, match=rf"corpus\.xz, line {line}:"):
        read_corpus(save(text))


@pytest.mark.parametrize(
    "text",
    [
        '1\t"<e1>猫</e1>吃<e2>鱼</e2>"\nEat\nComment: x\n\n',
        "Head\tTail\tLabel\tText\n猫\t鱼\tEat\t猫吃鱼\n\n",
        '{"text": "猫吃鱼", "head": [0, 1], "tail": [2, 3], "label": "Eat"}',
    ],
)
def test_relation_formats(save, text):
    assert read_relations(save(text)) == [(("猫吃鱼", (0, 1), (2, 3)), "Eat", None)]


def test_an_absent_entity_names_its_line(save):
    with pytest.raises(InputError, match="line 2: '狗' does not occur"):
        read_relations(save("猫\t鱼\tEat\t猫吃鱼\n狗\t鱼\tEat\t猫吃鱼"))


def test_a_label_in_two_cases_is_not_taken_for_two_labels(save):
    with pytest.raises(InputError, match="line 2: 'eat' is spelt 'Eat'"):
        read_relations(save("猫\t鱼\tEat\t猫吃鱼\n猫\t鱼\teat\t猫吃鱼"))


def test_the_closest_separate_occurrences_are_taken():
    assert locate("猫睡了，猫吃鱼", "猫", "鱼") == ((4, 5), (6, 7))
    assert locate("母亲的家和母亲", "母亲", "母亲的家") == ((5, 7), (0, 4))
    assert locate("母亲的家", "母亲", "母亲的家") == ((0, 2), (0, 4))


def test_the_semeval_measure_counts_direction_and_leaves_out_other():
    gold = ["A(e1,e2)", "A(e2,e1)", "B(e1,e2)", "Other", "Other"]
    found = ["A(e1,e2)", "A(e1,e2)", "B(e1,e2)", "B(e1,e2)", "Other"]
    table = label_table(gold, found, "Other")
    assert table == {"A": (1, 2, 2), "B": (1, 2, 1)}
    assert summarise(table)["macro_f1"] == round(100 * (1 / 2 + 2 / 3) / 2, 2)
