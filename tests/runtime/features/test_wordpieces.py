import numpy as np
import pytest
from tokenizers import Tokenizer

from helpers import odd_texts
from jiexi_training.features.encoder import Encoder


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return Encoder(tiny_encoder, 1)


def test_each_character_reads_its_own_piece(encoder):
    pieces, reads = encoder.pieces.encode("我𠮷 Playing １９98\x00 한 學[SEP]")
    tokenizer = Tokenizer.from_str(encoder.tokenizer_json)
    assert [tokenizer.id_to_token(piece) for piece in pieces[reads]] == [
        *["我", "[UNK]", "[UNK]", *["play"] * 4, *["##ing"] * 4, "19", "19", *["##98"] * 4],
        *["ᄒ", "ᄒ", "学", *["[UNK]"] * 5],
    ]


def test_windows_fit_the_encoder_and_read_every_character_once(encoder):
    for text in odd_texts(60, longest=120):
        windows = list(encoder.pieces.windows(text))
        assert sum(len(reads) for _, reads in windows) == len(text)
        assert all(len(pieces) <= 32 for pieces, _ in windows)
    text = "我们学习中文" * 30
    read = np.concatenate([pieces[reads] for pieces, reads in encoder.pieces.windows(text)])
    assert read.tolist() == encoder.pieces.encode(text)[0][1:-1].tolist()
