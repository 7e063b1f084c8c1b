"""What any game writes, it reads."""

import random

import pytest

import morris
from snowball import checkers, kit, othello
from snowball.engine.game.transcript import write_transcripts


@pytest.mark.parametrize("game", [checkers.GAME, morris.GAME, othello.GAME], ids=lambda game: game.name)
def test_transcripts_read_back(game, tmp_path):
    rng, board, moves = random.Random(0), game.board(), []
    for _ in range(30):
        moves.append(rng.choice(board.legal_moves))
        board = board.play(moves[-1])
    odd = 'a "b” \\ {c} # d; [e]\n1. ½ –  f ' * 5
    games = [
        kit.Transcript(game.board(), moves, {"Event": odd}, "1/2-1/2", {0: odd, 7: odd, 30: "end"}),
        kit.Transcript(board, [], comments={0: "nothing yet"}),
        kit.Transcript(game.board().play(moves[0]), moves[1:], result="0-0"),
    ]
    write_transcripts(tmp_path / "games", games)
    found = list(kit.read_transcripts(game.board, tmp_path / "games"))
    assert found == games
    assert not any(each.errors for each in found)


def test_a_bad_start_spoils_only_its_own_game(tmp_path):
    (tmp_path / "games").write_text('[Event "A"]\n[FEN "x"]\n1. a0 g6\n[Event "B"]\n1. a0 {a\nb} zz *\n')
    first, second = kit.read_transcripts(morris.Board, tmp_path / "games")
    assert (first.moves, [error.line for error in first.errors]) == ([], [2])
    assert (second.moves, [(error.line, error.move) for error in second.errors]) == (["a0"], [(6, "zz")])
