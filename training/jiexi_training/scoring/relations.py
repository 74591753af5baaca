"""The official SemEval-2010 Task 8 measure, and micro-F1. Both leave the null label out."""

from collections import Counter
from collections.abc import Sequence

from jiexi.relations.examples import relation_type
from jiexi_training.scoring.metrics import percent


def label_table(
    gold: Sequence[str], found: Sequence[str], null_label: str | None
) -> dict[str, tuple[int, int, int]]:
    """For each relation, both directions together: how many are right, found and expected.

    A relation found in the wrong direction is wrong.
    """
    right = Counter(relation_type(a) for a, b in zip(gold, found, strict=True) if a == b)
    n_found, n_gold = Counter(map(relation_type, found)), Counter(map(relation_type, gold))
    names = sorted((n_gold.keys() | n_found.keys()) - {null_label})
    return {name: (right[name], n_found[name], n_gold[name]) for name in names}


def summarise(table: dict[str, tuple[int, int, int]]) -> dict[str, float]:
    right, found, gold = (sum(row[i] for row in table.values()) for i in range(3))
    each = [2 * r / (f + g) for r, f, g in table.values() if g]
    return {
        "precision": percent(right, found),
        "recall": percent(right, gold),
        "micro_f1": percent(2 * right, found + gold),
        "macro_f1": percent(sum(each), len(each)),
    }


def format_table(table: dict[str, tuple[int, int, int]]) -> str:
    width = max(map(len, ["label", *table]))
    lines = [f"{'label':<{width}}  precision  recall      F1   count"]
    for name, (right, found, gold) in table.items():
        scores = percent(right, found), percent(right, gold), percent(2 * right, found + gold)
        lines.append(f"{name:<{width}}  {scores[0]:9.2f}{scores[1]:8.2f}{scores[2]:8.2f}{gold:8}")
    return "\n".join(lines)
