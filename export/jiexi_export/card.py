"""Write a bundle's model card from its manifest."""

from jiexi.bundle.manifest import Manifest

_MEASURES = {
    "precision": "precision",
    "recall": "recall",
    "word_f1": "word F1",
    "crossing": "crossing errors per 1,000 words",
    "oov_recall": "OOV recall",
    "tag_f1": "word+tag F1",
    "coarse_word_f1": "coarse word F1",
    "coarse_crossing": "coarse crossing errors",
    "coarse_tag_f1": "coarse word+tag F1",
    "uas": "UAS",
    "las": "LAS",
    "name_f1": "name F1",
    "keyword_f1": "keyword F1 at 5",
    "macro_f1": "macro-F1",
    "micro_f1": "micro-F1",
}


def model_card(manifest: Manifest) -> str:
    lines = [
        f"# {manifest.name}",
        "",
        manifest.description,
        "",
        f"Stages: {', '.join(manifest.stages)}. Weights: {manifest.precision}. "
        f"Seed: {manifest.recipe.get('seed')}. The whole recipe is in `manifest.json`.",
        "",
        "## Data and terms",
        "",
        "jiexi's code is under Apache-2.0. **These weights are not:** they were learnt from the",
        "data below, directly or through a teacher, and its terms apply to them.",
        "",
        *_table(["data", "terms"], [[item.credit, item.terms] for item in manifest.data]),
    ]
    scores = dict(manifest.scores)
    scores |= {f"{name}, before quantization": s for name, s in manifest.float_scores.items()}
    if scores:
        measures = [key for key in _MEASURES if any(key in own for own in scores.values())]
        rows = [
            [name, *(str(own.get(key, "")) for key in measures)] for name, own in scores.items()
        ]
        lines += ["", "## Scores", "", "This bundle, run through the runtime.", ""]
        lines += _table(["corpus", *(_MEASURES[key] for key in measures)], rows)
    lines += ["", "## Labels", ""]
    for task, config in manifest.stages.items():
        for key in ("relations", "labels", "tags"):
            if labels := getattr(config, key, ()):
                lines.append(f"- {task}: {' '.join(f'`{label}`' for label in labels)}")
                break
    return "\n".join(lines) + "\n"


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    return [f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]]
