"""The systems, by the `kind` that names each in a recipe and in a manifest."""

from collections.abc import Callable
from typing import Any, NamedTuple

from jiexi_training.systems.bilstm.network import BilstmNetwork
from jiexi_training.systems.bilstm.settings import BilstmSettings
from jiexi_training.systems.bilstm.trainer import BilstmTrainer
from jiexi_training.systems.cascade.network import CascadeNetwork
from jiexi_training.systems.cascade.settings import CascadeSettings
from jiexi_training.systems.cascade.trainer import CascadeTrainer
from jiexi_training.systems.facts.network import FactNetwork
from jiexi_training.systems.facts.settings import FactSettings
from jiexi_training.systems.facts.trainer import FactTrainer
from jiexi_training.systems.joiner.stage import JoinerNetwork, JoinerSettings, JoinerTrainer
from jiexi_training.systems.keywords.network import KeywordNetwork
from jiexi_training.systems.keywords.settings import KeywordSettings
from jiexi_training.systems.keywords.trainer import KeywordTrainer
from jiexi_training.systems.model import Network
from jiexi_training.systems.names.network import NamesNetwork
from jiexi_training.systems.names.settings import NamesSettings
from jiexi_training.systems.names.trainer import NamesTrainer
from jiexi_training.systems.parser.network import network_for
from jiexi_training.systems.parser.settings import ParserSettings
from jiexi_training.systems.parser.trainer import ParserTrainer
from jiexi_training.systems.relations.network import RelationNetwork
from jiexi_training.systems.relations.settings import RelationSettings
from jiexi_training.systems.relations.trainer import RelationTrainer
from jiexi_training.systems.settings import StageSettings
from jiexi_training.systems.trainer import Trainer
from jiexi_training.systems.window.network import WindowNetwork
from jiexi_training.systems.window.settings import WindowSettings
from jiexi_training.systems.window.trainer import WindowTrainer


class System(NamedTuple):
    settings: type[StageSettings]
    network: Callable[[Any], Network]  # from the runtime's configuration for this kind
    trainer: type[Trainer]


SYSTEMS = {
    "window": System(WindowSettings, WindowNetwork, WindowTrainer),
    "cascade": System(CascadeSettings, CascadeNetwork, CascadeTrainer),
    "joiner": System(JoinerSettings, JoinerNetwork, JoinerTrainer),
    "bilstm": System(BilstmSettings, BilstmNetwork, BilstmTrainer),
    "parser": System(ParserSettings, network_for, ParserTrainer),
    "names": System(NamesSettings, NamesNetwork, NamesTrainer),
    "relations": System(RelationSettings, RelationNetwork, RelationTrainer),
    "keywords": System(KeywordSettings, KeywordNetwork, KeywordTrainer),
    "facts": System(FactSettings, FactNetwork, FactTrainer),
}
