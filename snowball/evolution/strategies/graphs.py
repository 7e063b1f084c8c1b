"""What the strategies that evolve a graph's shape share."""

import hashlib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
import numpy as np

from snowball.engine.evaluators.graph import Graph, Node
from snowball.errors import FileError, SettingError
from snowball.evolution.strategies.base import Context, State, Strategy, first_objective
from snowball.players.genomes import Genome, Weights

# What a generation's games still count for, one generation later. The opponents get stronger.
_FADE = 0.9


class GraphStrategy(Strategy):
    evaluator: Graph

    def check(self, genome: Genome) -> None:
        if not (isinstance(genome, Weights) and isinstance(genome.evaluator, Graph)):
            kind = genome.description()["kind"]
            raise SettingError(f"{self.kind} evolves graphs: set evaluator.kind to graph, not {kind}")
        self.check_room(genome.evaluator)

    @abstractmethod
    def check_room(self, evaluator: Graph) -> None:
        """Refuse settings that do not fit each other or the graph."""

    def start(self, context: Context) -> None:
        assert isinstance(context.evaluator, Graph)
        if context.start_from is not None:
            raise SettingError(f"{self.kind} cannot start from a player: to go on with a run, use --resume")
        super().start(context)
        self.evaluator = context.evaluator
        self._records: dict[str, tuple[float, float]] = {}

    def enter(self, graphs: Sequence[Sequence[Node]]) -> np.ndarray:
        self.graphs, self.candidates = graphs, np.array([self.evaluator.encode(graph) for graph in graphs])
        return self.candidates

    def merits(self, fitness: np.ndarray) -> np.ndarray:
        """How far above the mean each graph has played, over all of its generations. It also sets `best`.

        One generation's winner is mostly lucky. So each record begins with a generation at the mean,
        and a newcomer must do very well to pass a graph that has done well again and again.
        """
        points = first_objective(fitness)
        keys = [hashlib.sha256(row.tobytes()).hexdigest()[:16] for row in self.candidates]
        records = {key: (_FADE * lead, _FADE * count) for key, (lead, count) in self._records.items()}
        for key, ahead in zip(keys, (points - points.mean()).tolist(), strict=True):
            lead, count = records.get(key, (0, 0))
            records[key] = lead + ahead, count + 1
        self._records = {key: records[key] for key in keys}
        merits = np.array([lead / (count + 1) for lead, count in map(records.__getitem__, keys)])
        self.best = self.candidates[merits.argmax()]
        return merits

    def figures(self) -> dict[str, Any]:
        """The weights' spread means nothing here, so count the shapes that differ."""
        shapes = {
            tuple((node.operation, *(source for source, _ in node.links)) for node in graph)
            for graph in self.graphs
        }
        return {"diversity": None, "shapes": len(shapes)}

    @abstractmethod
    def population_as_data(self) -> Any:
        """All that it knows of its individuals, in JSON's types."""

    @abstractmethod
    def take_population(self, data: Any) -> None: ...

    def state(self) -> State:
        data = msgspec.json.encode([self._records, self.population_as_data()])
        return {"best": self.best, "individuals": np.frombuffer(data, np.uint8)}

    def restore(self, state: Mapping[str, np.ndarray]) -> None:
        super().restore(state)
        try:
            self._records, population = msgspec.json.decode(state["individuals"].tobytes())
            self.take_population(population)
        except (KeyError, TypeError, ValueError, msgspec.DecodeError):
            raise FileError("the checkpoint's individuals do not fit the recipe in run.json") from None
