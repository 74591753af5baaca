"""What the manual and the errors say of recipes and corpora is complete and current."""

from pathlib import Path

from jiexi_training.corpora.catalogue import catalogue, source_of
from jiexi_training.fitting.reference import page


def test_the_page_of_recipe_keys_is_current():
    saved = (Path(__file__).parents[2] / "docs/recipe-keys.md").read_text("utf-8")
    assert saved == page(), "run: python -m jiexi_training.fitting.reference > docs/recipe-keys.md"


def test_every_corpus_has_a_public_source():
    assert not [corpus.path for corpus in catalogue().values() if not source_of(corpus.path)]


def test_a_missing_corpus_says_where_to_get_it(run, tmp_path):
    status, _, error = run("train", "chen2014", "--data", tmp_path, "-o", tmp_path / "run")
    assert status
    assert "Get it from https://github.com/UniversalDependencies/UD_Chinese-GSDSimp" in error
