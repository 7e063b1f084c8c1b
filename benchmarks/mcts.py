"""`mcts` against OpenSpiel's C++ MCTSBot in Connect Four, with the same playouts and settings"""

import time

import numpy as np
import pyspiel

import snowball
from benchmarks.measuring import ratios, spread
from experiments.games import connect4
from snowball.engine.search.mcts import EXPLORATION

PLAYOUTS, GAMES, TURNS = 1000, 400, 5
THEIR_GAME = pyspiel.load_game("connect_four")


def their_bot(seed: int) -> pyspiel.MCTSBot:
    """One playout from each new node, and its solver on."""
    return pyspiel.MCTSBot(
        THEIR_GAME, pyspiel.RandomRolloutEvaluator(1, seed), EXPLORATION, PLAYOUTS, 1000, True, seed, False
    )


def play(player: snowball.Player, our_turn: int, seed: int) -> tuple[float, list]:
    """Our score in one game from the empty board, and each position in both forms."""
    board, state, bot, positions = player.game.board(), THEIR_GAME.new_initial_state(), their_bot(seed), []
    while not board.outcome:
        positions.append((board, state.clone()))
        column = player.choose(board, seed).code if board.turn == our_turn else bot.step(state)
        board = board.play(board.move_with_code(column))
        state.apply_action(column)
    assert state.is_terminal()
    return (1 + state.returns()[our_turn]) / 2, positions


def main() -> None:
    player = snowball.load_player(f"mcts:{PLAYOUTS}n", game=connect4.GAME)
    scores, games = zip(*(play(player, seed % 2, seed) for seed in range(GAMES)), strict=True)
    print(f"  our score in {GAMES} games: {np.mean(scores):.1%} ± {1.96 * np.std(scores) / GAMES**0.5:.1%}")
    positions, bot = [each for game in games[:8] for each in game], their_bot(0)
    ours, theirs = [], []
    for _ in range(TURNS):
        # Ours counts setting up a search from Python for each move, which a batch of games does not do.
        for speeds, search in (
            (ours, lambda board, _: player.analyse(board).nodes),
            (theirs, lambda _, state: bot.mcts_search(state).explore_count),
        ):
            began = time.process_time()
            speeds.append(sum(search(*position) for position in positions) / (time.process_time() - began))
    print(f"  playouts a second: {spread(ours, ',.0f')} against {spread(theirs, ',.0f')}")
    print(f"  ours over theirs: {ratios(ours, theirs)}")
