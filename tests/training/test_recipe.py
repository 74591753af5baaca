import re

import pytest

from helpers import FIXTURES
from jiexi.bundle.stages import KINDS
from jiexi.errors import InputError
from jiexi_training.corpora.catalogue import Corpus
from jiexi_training.fitting.recipe import Recipe, read_recipe, recipe_names
from jiexi_training.systems.settings import Source
from jiexi_training.systems.table import SYSTEMS

CUT = "[stages.cut]\ntrain = ['tiny.conllu']\ndev = 'tiny.conllu'\n"
PARSE = CUT.replace("cut", "parse") + "kind = 'parser'\n"


@pytest.mark.parametrize("name", recipe_names())
def test_built_in_recipes_are_valid_and_credit_their_data(name):
    recipe = read_recipe(name)
    assert all(recipe.corpora[name].terms != Corpus.terms for name in recipe.training_corpora())
    assert Recipe.from_table(recipe.model_dump(mode="json")).model_dump() == recipe.model_dump()


def test_every_kind_of_stage_has_a_system_that_describes_its_keys():
    assert SYSTEMS.keys() == KINDS.keys()
    stages = [system.settings for system in SYSTEMS.values()]
    networks = [stage.model_fields["network"].annotation for stage in stages]
    for table in [Recipe, Source, *stages, *networks]:
        for key, field in table.model_fields.items():
            assert re.fullmatch(r"[A-Z].*\.", field.description or "", re.DOTALL), (table, key)
    corpus = Recipe.model_json_schema()["$defs"]["Corpus"]["properties"]
    assert all(key["description"] for key in corpus.values())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CUT + "epocs = 3", "unknown key stages.cut.epocs; the keys here are kind, init, train"),
        (CUT + "epochs = 'x'", "stages.cut.epochs must be of type int, not 'x'"),
        (CUT + "epochs = true", "stages.cut.epochs must be of type int"),
        (CUT + "epochs = -1", "stages.cut.epochs must be greater than or equal to 0"),
        (CUT + "learning_rate = nan", "stages.cut.learning_rate must be"),
        (CUT + "loss = 'hinge'", "stages.cut.loss must be one of 'likelihood' or 'perceptron'"),
        (CUT + "min_count = 2", "stages.cut.min_count must be a list"),
        (CUT + "min_count = []", "stages.cut.min_count must have at least one item"),
        (CUT + "epochs = = 3", "line 4"),
        (CUT + "network = 3", "stages.cut.network must be a table"),
        (CUT + "network.widht = 3", "unknown key stages.cut.network.widht; the keys here are out"),
        (CUT + "network.dropout = 1", "stages.cut.network.dropout must be less than 1"),
        (CUT + "kind = 'crf'", "stages.cut.kind must be one of window, cascade"),
        (CUT + "[corpora.a]\npth = 'a'", "unknown key corpora.a.pth; the keys here are path"),
        (CUT + "[corpora.a]\nformat = 'words'", "the key corpora.a.path is missing"),
        ("[stages.cut]\ntrain = [{ share = 2 }]", "the key stages.cut.train.corpus is missing"),
        ("[stages.cuts]", "unknown key stages.cuts; the tasks are cut, tag"),
        ("seed = 2", "the key stages is missing"),
        (CUT + "tag_noise = 0.1", "unknown key stages.cut.tag_noise"),
        (PARSE + "rows_by = 'gain'", "unknown key stages.parse.rows_by"),
        (CUT + "network.templates = ['word']", "stages.cut.network.templates does not apply"),
        (CUT.replace("cut", "tag") + "lexicon_size = 9", "stages.tag.lexicon_size does not apply"),
        (CUT.replace("cut", "parse"), 'cannot be the stage parse: set its kind to "parser"'),
    ],
    ids=lambda value: value.splitlines()[-1][:30],
)
def test_a_bad_key_is_named_before_anything_is_trained(run, tmp_path, text, message):
    (path := tmp_path / "mine.toml").write_text(text)
    status, _, errors = run("train", path, "--data", FIXTURES, "-o", tmp_path / "run")
    assert status == 1
    assert f"{path}: " in errors
    assert message in errors
    assert not (tmp_path / "run").exists()


def test_overrides_and_unknown_names():
    assert read_recipe("zheng2013", ["stages.cut.epochs=9"]).stages["cut"].epochs == 9
    with pytest.raises(InputError, match="chen2014"):
        read_recipe("nope")
