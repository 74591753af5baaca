"""The `join` stage, which gives a second grain to a model that segments and tags at once."""

from pydantic import Field

from jiexi.bundle.stages import JoinerStage
from jiexi_training.systems.joiner.lessons import lessons_from
from jiexi_training.systems.joiner.lexicon import joiner_arrays
from jiexi_training.systems.model import GraphSpec, Model, Network
from jiexi_training.systems.settings import NetworkSettings, StageSettings
from jiexi_training.systems.trainer import Job, Trainer


class JoinerSettings(StageSettings):
    word_lists: tuple[str, ...] = ()
    """The lists whose entries make coarse words, in order of authority."""
    network: NetworkSettings = Field(default_factory=NetworkSettings)
    """This stage has no network."""

    @classmethod
    def idle_keys(cls, task: str) -> set[str]:
        return set(StageSettings.model_fields) - {"kind", "init", "train", "dev"}

    def corpora(self) -> list[str]:
        return [*super().corpora(), *self.word_lists]


class JoinerNetwork(Network):
    """It has no weights: the stage is all in its arrays."""

    def __init__(self, stage: JoinerStage) -> None:
        super().__init__(stage, NetworkSettings())

    def graphs(self) -> dict[str, GraphSpec]:
        return {}


class JoinerTrainer(Trainer):
    job: Job[JoinerSettings]

    def __init__(self, job: Job[JoinerSettings]) -> None:
        super().__init__(job)
        if not ("cut" in job.earlier and (tags := job.earlier["cut"].config.tags)):
            raise job.fail("a cut stage that also tags must come before it")
        corpora = [source.corpus for source in job.recipe.train]
        lessons = lessons_from(job.data, corpora, job.recipe.word_lists)
        folds = job.earlier["cut"].arrays["folds"]
        arrays = joiner_arrays(lessons.entries, lessons.surnames, folds, tags)
        stage = JoinerStage(n_rows=len(arrays["keys"]), network={}, tags=tags)
        self.model = Model(JoinerNetwork(stage), arrays)
