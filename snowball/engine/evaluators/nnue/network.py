"""The `nnue` evaluator: its shape, its first weights, and where each goes."""

from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from snowball.engine.compiled.integers import SHORT_BYTES, SHORTS
from snowball.engine.compiled.memory import CACHE_LINE, FLOAT_BYTES
from snowball.engine.compiled.vectors import LANES
from snowball.engine.evaluators.base import Evaluator, Gradient, Layout, padded
from snowball.engine.evaluators.layers import affine, weight_count
from snowball.engine.evaluators.nnue.gradient import backward, forward
from snowball.engine.evaluators.nnue.layout import NETWORK, head_at, row_at
from snowball.engine.evaluators.nnue.play import nnue_value, quantise, short_row_bytes
from snowball.engine.game.interface import Game
from snowball.engine.game.position import MAX_INPUTS
from snowball.support.settings import between

MAX_WIDTH, MAX_HEAD = 1024, 64
_Hidden = Annotated[
    tuple[Annotated[int, between(1, MAX_WIDTH)], Annotated[int, between(1, MAX_HEAD)]],
    Meta(description=f"two sizes, of at most {MAX_WIDTH} and {MAX_HEAD}, such as [128, 16]"),
]


class Nnue(Evaluator):
    """Weights, in order: the first layer's matrix (a row for each input) and its biases; then for each phase,
    a weight for each input, the head's matrix and biases, and the output unit's weights and bias."""

    kind = "nnue"
    value, load = nnue_value, quantise
    gradient = Gradient(forward, backward)
    costly = True

    def __init__(self, game: Game, hidden: _Hidden = (128, 16)) -> None:
        super().__init__(game)
        self.width, self.head = hidden
        inputs = len(game.material)
        shapes: dict[str, Any] = affine("accumulator", inputs, self.width)
        for phase in range(game.phases):
            shapes[f"phase{phase}.table"] = (inputs,)
            shapes |= affine(f"phase{phase}.hidden", self.width, self.head)
            shapes |= affine(f"phase{phase}.output", self.head, 1)
        self.shapes, self.size = shapes, weight_count(shapes)

    def description(self) -> dict[str, Any]:
        return {"kind": self.kind, "hidden": [self.width, self.head]}

    def initial_weights(self, random: np.random.Generator) -> np.ndarray:
        """The output weights are zero, so a new network plays as `material` does."""
        inputs = len(self.game.material)
        parts = [random.normal(0, 0.08, inputs * self.width), np.full(self.width, 0.2)]
        # The phases start alike, so that values agree where they meet.
        matrix = random.normal(0, self.width**-0.5, self.width * self.head)
        head = [np.zeros(inputs), matrix, np.full(self.head, 0.4), np.zeros(self.head + 1)]
        parts += head * self.game.phases
        return np.concatenate(parts).astype(np.float32)

    def _header(self) -> tuple[Any, int]:
        """The `Network`'s fields, and the floats that it takes in all."""
        game, width, head = self.game, padded(self.width, SHORTS), padded(self.head, LANES)
        network: Any = SimpleNamespace(
            inputs=game.inputs.address, phase=game.phase.address, phases=game.phases
        )
        network.input_count, network.width, network.head = len(game.material), width, head
        network.rows = padded(NETWORK.itemsize, CACHE_LINE) // FLOAT_BYTES
        network.heads = row_at(network, 1 + MAX_INPUTS)
        network.activations = head_at(network, game.phases)
        network.errors = network.activations + width + head
        network.short_rows = (network.errors + width) * FLOAT_BYTES
        network.short_heads = network.short_rows + (1 + MAX_INPUTS) * short_row_bytes(width)
        network.accumulators = network.short_heads + game.phases * width * head * SHORT_BYTES
        network.clipped = network.accumulators + 2 * short_row_bytes(width)
        return network, (network.clipped + width * SHORT_BYTES) // FLOAT_BYTES

    def lay_out(self) -> Layout:
        network, size = self._header()
        width, phases = network.width, self.game.phases
        rows = row_at(network, 1) + (width + LANES) * np.arange(network.input_count)
        places = [(rows[:, None] + np.arange(self.width)).ravel(), row_at(network, 0) + np.arange(self.width)]
        block, lane = np.divmod(np.arange(self.head), LANES)
        for phase in range(phases):
            biases = head_at(network, phase) + block * (width + 2) * LANES + lane
            matrix = biases + LANES * np.arange(1, self.width + 1)[:, None]
            last = np.array([head_at(network, phase + 1) - LANES])
            places += [rows + width + phase, matrix.ravel(), biases, biases + (1 + width) * LANES, last]
        layout = Layout.blank(size, np.concatenate(places))
        layout.set_header(NETWORK, vars(network))
        layout.template[rows[:, None] + width + np.arange(phases)] = self.game.material[:, None]
        return layout
