"""a user's copy of piece-square against the built-in: 4-ply games/s on one thread, by CPU time; 7 turns"""

import time

import numpy as np

import snowball
from benchmarks.measuring import ratios, spread
from snowball.checkers.measures import foe_kings, foe_men, kings, men
from snowball.kit import evaluator, lowest_bit

PLAYERS, ROUNDS, TURNS = 50, 2, 7


def total(squares, worth, weights, start):
    value = 0.0
    while squares:
        value += worth + weights[start + lowest_bit(squares)]
        squares &= squares - 1
    return value


@evaluator(weights=128)
def own_piece_square(position, weights):
    return (
        total(men(position), 1.0, weights, 0)
        + total(kings(position), 1.5, weights, 32)
        + total(foe_men(position), -1.0, weights, 64)
        + total(foe_kings(position), -1.5, weights, 96)
    )


def play(kind: object, population: np.ndarray) -> tuple[float, np.ndarray]:
    began = time.process_time()
    fitness = snowball.evaluate(population, kind, rounds=ROUNDS, depth=4, seed=1, threads=1)
    return 2 * ROUNDS * len(population) / (time.process_time() - began), fitness


def main() -> None:
    # Sums of these are exact in any order, so both evaluators play the very same games.
    population = np.random.default_rng(1).integers(-200, 200, (PLAYERS, 128)) / 1024
    kinds = (own_piece_square, "piece-square")
    if not np.array_equal(*(play(kind, population)[1] for kind in kinds)):
        raise SystemExit("the copy does not play as the built-in does")
    own, built_in = zip(*([play(kind, population)[0] for kind in kinds] for _ in range(TURNS)), strict=True)
    print(f"  built-in  {spread(built_in, ',.0f')} games/s")
    print(f"  own copy  {spread(own, ',.0f')} games/s, {ratios(own, built_in)} × the built-in")
