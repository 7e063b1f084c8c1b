"""Agreement with an independent library. SNOWBALL_ORACLE_GAMES sets how many games are compared."""

import os
import random

import draughts

from snowball.checkers import Board
from tests.twins.checkers import read_fen

GAMES = int(os.environ.get("SNOWBALL_ORACLE_GAMES", "20"))


def squares_of(move):
    return tuple(map(int, str(move).replace("x", "-").split("-")))


def test_random_games_agree_with_pydraughts():
    for seed in range(GAMES):
        rng, board, oracle = random.Random(seed), Board(), draughts.Board(variant="english")
        while True:
            assert read_fen(board.fen()) == read_fen(oracle.fen), f"game {seed}"
            theirs = {tuple(move.steps_move): move for move in oracle.legal_moves()}
            assert sorted(map(squares_of, board.legal_moves)) == sorted(theirs), board
            if board.outcome:
                break
            move = rng.choice(board.legal_moves)
            board = board.play(move)
            oracle.push(theirs[squares_of(move)])
