"""What the strategies that evolve a graph's shape share."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from snowball.engine.evaluators.base import Evaluator
from snowball.engine.evaluators.graph import Graph, Node
from snowball.errors import SettingError
from snowball.evolution.strategies.base import Context, Strategy, first_objective

# What a generation's games still count for, one generation later. The opponents get stronger.
_FADE = 0.9


class GraphStrategy(Strategy):
    """Its individuals are not arrays, so a run resumes by replaying its fitness."""

    evaluator: Graph

    def start(self, context: Context) -> None:
        assert isinstance(context.evaluator, Graph)
        if context.start_from is not None:
            raise SettingError(f"{self.kind} cannot start from a player: to go on with a run, use --resume")
        super().start(context)
        self.evaluator = context.evaluator
        self._records: dict[Hashable, tuple[float, float]] = {}

    def enter(self, graphs: Sequence[Sequence[Node]]) -> np.ndarray:
        self.graphs, self.candidates = graphs, np.array([self.evaluator.encode(graph) for graph in graphs])
        return self.candidates

    def merits(self, fitness: np.ndarray) -> np.ndarray:
        """How far above the mean each graph has played, over all of its generations. It also sets `best`.

        One generation's winner is mostly lucky. So each record begins with a generation at the mean,
        and a newcomer must do very well to pass a graph that has done well again and again.
        """
        points, keys = first_objective(fitness), [row.tobytes() for row in self.candidates]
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


def check_kinds_fit(strategy: object, evaluator: Evaluator) -> None:
    """Adding noise to a graph's weights would break it. A user's own strategy may know better."""
    if isinstance(strategy, GraphStrategy):
        if not isinstance(evaluator, Graph):
            raise SettingError(
                f"{strategy.kind} evolves graphs: set evaluator.kind to graph, not {evaluator.kind}"
            )
    elif isinstance(strategy, Strategy) and isinstance(evaluator, Graph):
        raise SettingError(f"{strategy.kind} cannot evolve a graph: set strategy.kind to neat or gp")
