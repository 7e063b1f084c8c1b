"""the graph evaluator against neat-python's activate, on grown genomes: values/s by CPU time; 7 turns"""

import time

import neat
import numpy as np
from numba import float32, int64

from benchmarks.measuring import ratios, spread
from snowball.checkers import GAME
from snowball.engine.arena.openings import random_openings
from snowball.engine.compiled.kernel import kernel
from snowball.engine.compiled.memory import address_of
from snowball.engine.evaluators.graph import Graph
from snowball.engine.game.encoding import input_bits
from snowball.engine.game.position import Position, call_value, position_at
from snowball.evolution.strategies.base import Context
from snowball.evolution.strategies.neat import Neat, graph_of
from snowball.players.genomes import Weights

POSITIONS, REPEATS, TURNS = 500, 50, 7


def grown(inputs: str, generations: int = 40, population: int = 16) -> Neat:
    """With no games: the larger graph is the fitter."""
    context = Context(Weights(Graph(GAME, inputs)), seed=1)
    strategy = Neat(population=population, species=2, sigma=0.2, add_node=0.5, add_link=0.9).started(context)
    for generation in range(1, generations + 1):
        context.go_to(generation)
        with context.seeded("tell"):
            strategy.tell(np.count_nonzero(strategy.ask(), axis=1).astype(float))
    return strategy


@kernel(float32(int64, int64, int64, int64))
def total_value(value: int, memory: int, positions: int, count: int) -> np.float32:
    total = np.float32(0)
    for index in range(count):
        total += call_value(value, (position_at(positions, index), memory))
    return total


def compare(inputs: str) -> None:
    """The kernel reads its inputs from the position, and `activate` gets them ready-made."""
    strategy, positions = grown(inputs), np.zeros((POSITIONS, 4), np.int64)
    evaluator, genome = strategy.evaluator, next(iter(strategy.before.values()))
    positions[:, :3] = random_openings(GAME, POSITIONS, 20, np.random.default_rng(1))
    if inputs == "board":
        bits = input_bits(GAME, positions[:, :3])
        rows = np.column_stack([bits @ GAME.material, bits]).tolist()
    else:
        measures = [measure.function for measure in GAME.measures.values()]
        rows = [[float(measure(Position(*row[:3]))) for measure in measures] for row in positions.tolist()]
    graph, network = (
        graph_of(genome, strategy.config),
        neat.nn.FeedForwardNetwork.create(genome, strategy.config),
    )
    memory = evaluator.layout.template.copy()
    memory[evaluator.layout.places] += evaluator.encode(graph)
    job = evaluator.value.address, address_of(memory), address_of(positions), POSITIONS
    total_value.compile()
    ours, theirs = [], []
    for _ in range(TURNS):
        began = time.process_time()
        expected = sum(network.activate(row)[0] for row in rows)
        between = time.process_time()
        totals = [total_value(*job) for _ in range(REPEATS)]
        ours.append(REPEATS * POSITIONS / (time.process_time() - between))
        theirs.append(POSITIONS / (between - began))
        if abs(totals[0] - expected) > 1e-4 * POSITIONS:
            raise SystemExit("the graph's values are not neat-python's")
    print(f"  {inputs}, {len(graph)} nodes, {sum(len(node.links) for node in graph)} links")
    print(f"    activate  {spread(theirs, ',.0f')}")
    print(f"    graph     {spread(ours, ',.0f')}, {ratios(ours, theirs)} × activate")


def main() -> None:
    compare("measures")
    compare("board")
