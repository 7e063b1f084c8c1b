"""What is written is read back equal, by us and by an independent library."""

import random

import draughts
import pytest
from draughts.PDN import PDNReader, PDNWriter
from hypothesis import given
from hypothesis import strategies as st

from snowball.checkers import Board, parse_pdn, read_pdn, write_pdn
from snowball.engine.game.transcript import RESULTS, Transcript
from tests.twins.checkers import random_fen, read_fen

TEXT = st.text(st.sampled_from('{}[]()"\\%;&#1 \n\r\t*-“\u00a0\ufeff\ud800') | st.characters(), max_size=200)


def random_game(seed, fen=None, plies=60):
    rng, board, moves = random.Random(seed), Board(fen), []
    while len(moves) < plies and board.legal_moves:
        moves.append(rng.choice(board.legal_moves))
        board = board.play(moves[-1])
    return Transcript(Board(fen), moves, {"Event": f"Game {seed}"}, rng.choice(RESULTS), {len(moves): "End"})


def test_random_games_from_random_positions(tmp_path):
    rng = random.Random(1)
    games = [random_game(seed, random_fen(rng), 30) for seed in range(200)]
    write_pdn(tmp_path / "games.pdn", iter(games))
    read = list(read_pdn(tmp_path / "games.pdn"))
    assert read == games
    assert [[move.code for move in game.moves] for game in read] == [[m.code for m in g.moves] for g in games]
    assert not any(game.errors or game.warnings for game in read)


@given(TEXT, TEXT.filter(bool))
def test_any_text_stays_text(tag, comment):
    game = random_game(1, plies=2)
    game.tags, game.comments = {"Event": tag}, {1: comment}
    (read,) = parse_pdn(str(game).encode().decode())
    assert (read.tags["Event"], read.comments, read.moves) == (tag, {1: comment}, game.moves)


@pytest.mark.parametrize("fen", [None, "W:W18,21-27,K30:B1-8,K14"])
def test_pydraughts_reads_our_games(tmp_path, fen):
    games = [random_game(seed, fen) for seed in range(4)]
    write_pdn(tmp_path / "games.pdn", games)
    for game, read in zip(games, PDNReader(filename=str(tmp_path / "games.pdn")).games, strict=True):
        assert (read.moves, read.game_ending, read.variant) == (game.moves, game.result, "english")
        assert read.tags["Event"] == game.tags["Event"]
        oracle = draughts.Board("english", read.tags.get("FEN", "startpos"))
        for move in read.moves:
            steps = list(map(int, move.replace("x", "-").split("-")))
            oracle.push(next(legal for legal in oracle.legal_moves() if legal.steps_move == steps))
        assert read_fen(oracle.fen) == read_fen(game.end.fen())


def test_we_read_the_games_of_pydraughts(tmp_path):
    ends = []
    for seed in range(3):
        rng, oracle = random.Random(seed), draughts.Board("english")
        while len(oracle.move_stack) < 50 and oracle.legal_moves():
            oracle.push(rng.choice(oracle.legal_moves()))
        PDNWriter(str(tmp_path / "games.pdn"), board=oracle)
        ends.append(read_fen(oracle.fen))
    assert [read_fen(game.end.fen()) for game in read_pdn(tmp_path / "games.pdn")] == ends
