"""Load the first layers of a pretrained BERT-like encoder."""

import hashlib

import numpy as np
import torch
from torch import Tensor, nn

from jiexi.bundle.stages import EncoderFacts
from jiexi.errors import ModelError
from jiexi.features.wordpieces import NO_PIECE, WordPieces
from jiexi_training.features.folding import script_folds


class Encoder(nn.Module):
    """An encoder from a Hugging Face name or a folder, with its tokenizer."""

    def __init__(self, name: str, n_layers: int) -> None:
        super().__init__()
        import transformers

        transformers.logging.set_verbosity_error()  # the unused layers are left out on purpose
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name)
            if n_layers > config.num_hidden_layers:
                raise ValueError(f"it has {config.num_hidden_layers} layers, not {n_layers}")
            config.num_hidden_layers = n_layers
            self.model = transformers.AutoModel.from_pretrained(
                name, config=config, attn_implementation="eager"
            )
            tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise ModelError(f"cannot load the encoder {name!r}: {error}") from error
        self.model.pooler = None
        self.name = name
        self.width: int = config.hidden_size
        # Two positions hold the special pieces, and RoBERTa's kin reserve two more.
        self.max_chars: int = config.max_position_embeddings - 4
        self.tokenizer_json: str = tokenizer.backend_tokenizer.to_str()
        self.pieces = WordPieces(self.tokenizer_json, script_folds(), self.max_chars)
        self.eval()

    def checksum(self) -> str:
        """A digest of the weights that does not depend on their names or file format."""
        digests = [
            hashlib.sha256(np.ascontiguousarray(weight.detach().cpu().numpy()).data).digest()
            for weight in self.parameters()
        ]
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()

    def require_checksum(self, expected: str) -> None:
        if self.checksum() != expected:
            raise ModelError(f"the encoder {self.name!r} is not the one this model was trained on")

    def facts(self) -> EncoderFacts:
        return EncoderFacts(
            name=self.name,
            n_layers=self.model.config.num_hidden_layers,
            checksum=self.checksum(),
            width=self.width,
            max_chars=self.max_chars,
        )

    @torch.no_grad()
    def run(self, pieces: np.ndarray) -> list[np.ndarray]:
        """The encoder as a graph for the runtime."""
        return [self.masked(torch.as_tensor(pieces, device=self.model.device)).cpu().numpy()]

    def masked(self, pieces: Tensor) -> Tensor:
        """For rows that are padded at their ends with `NO_PIECE`."""
        real = (pieces != NO_PIECE).long()
        return self(pieces * real, real)

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        """[batch, n_pieces] ids -> [batch, n_pieces, width]"""
        return self.model(input_ids=pieces, attention_mask=mask).last_hidden_state
