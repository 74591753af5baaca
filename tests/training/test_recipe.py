import pytest

from helpers import FIXTURES
from jiexi.errors import InputError
from jiexi_training.fitting.recipe import read_recipe, recipe_names


@pytest.mark.parametrize("name", recipe_names())
def test_built_in_recipes_are_valid_and_credit_their_data(name):
    recipe = read_recipe(name)
    assert all(recipe.corpora[corpus].terms != "not stated" for corpus in recipe.training_corpora())


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("epocs = 3", "unknown key stages.cut.epocs"),
        ("epochs = 'x'", "stages.cut.epochs must be of type int"),
        ("loss = 'hinge'", "stages.cut.loss must be one of"),
        ("epochs = = 3", "line 4"),
        ("network.widht = 3", "unknown key stages.cut.network.widht"),
    ],
)
def test_a_bad_key_is_named(run, tmp_path, line, message):
    text = f"[stages.cut]\ntrain = ['tiny.conllu']\ndev = 'tiny.conllu'\n{line}"
    (tmp_path / "mine.toml").write_text(text)
    status, _, errors = run(
        "train", tmp_path / "mine.toml", "--data", FIXTURES, "-o", tmp_path / "run"
    )
    assert status == 1
    assert message in errors


def test_overrides_and_unknown_names():
    assert read_recipe("zheng2013", ["stages.cut.epochs=9"]).stages["cut"].epochs == 9
    with pytest.raises(InputError, match="chen2014"):
        read_recipe("nope")
