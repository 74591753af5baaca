"""A tiny BERT. `python tests/tiny_bert.py FOLDER` makes FOLDER/heads, a tagger to fetch."""

import sys
from pathlib import Path

import torch

from helpers import FIXTURES, TREEBANK, recipe, stage
from jiexi_export.bundle import export
from jiexi_training.fitting.loop import train


def write_encoder(folder, *, width=64, more_pieces=()):
    """A randomly initialised BERT that takes 32 positions."""
    import transformers

    chars = sorted({char for char in TREEBANK.read_text("utf-8") if char > "\x7f"})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *chars, "play", "##ing", "19", "##98"]
    pieces = list(dict.fromkeys([*pieces, *more_pieces]))
    (folder / "vocab.txt").write_text("\n".join([*pieces, "ᄒ", "##ᅡ", "##ᆫ"]), "utf-8")
    torch.manual_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces) + 3,
        hidden_size=width,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=32,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def bert_settings(encoder):
    widths = {"reduced_width": 32, "lstm_width": 32, "dropout": 0.1}
    return {"encoder": encoder, "encoder_layers": 2, **widths}


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "encoder").mkdir(parents=True)
    network = {**bert_settings(write_encoder(folder / "encoder")), "orders": [1]}
    train(recipe(cut=stage("bilstm", network=network)), [FIXTURES], folder / "run")
    export(folder / "run", folder / "heads", with_encoder=False)
