"""The keys of a relation teacher's recipe."""

from jiexi_training.systems.settings import Amount, Chance, Count, Dropout, Settings, Size


class TeacherRecipe(Settings):
    train: str
    """The corpus that the teacher learns from, and that the new examples are made from."""
    dev: str
    """The corpus that the teacher is scored on."""
    encoder: str
    """A pretrained encoder, which stays frozen."""
    encoder_layers: Size = 8
    """How many of the encoder's first layers are used."""
    context: tuple[Count, Count] = (4, 2)
    """How many words are kept before the first span, and after the second."""
    seed: Count = 1
    """The seed of all that is random."""
    n_networks: Size = 3
    """How many networks are trained over the encoder, to be averaged."""
    width: Size = 96
    """The width of each direction of their BiLSTMs."""
    dropout: Dropout = 0.3
    """The dropout on the encoder's vectors and before the output."""
    epochs: Size = 8
    """The number of passes over the training data."""
    batch_size: Size = 48
    """The number of examples in a batch."""
    learning_rate: Amount = 0.002
    """The highest learning rate."""
    n_variants: Size = 30
    """The most new examples that are made from each one."""
    n_examples: Size = 20_000
    """The most that are labelled in all."""
    student: str = ""
    """A relation model. Of the new examples, only the third that it doubts most are labelled."""
    n_neighbours: Size = 20
    """Among how many of the most similar words a replacement is drawn."""
    replace: Chance = 0.4
    """The chance that a word is replaced by a similar one, which is doubled inside a span."""
    exchange: Chance = 0.25
    """The chance that a span is exchanged for one of another example of the same relation."""
