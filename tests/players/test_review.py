"""The best few moves, the marks on mistakes, and their sums."""

import dataclasses
import json
import math
import pickle

import numpy as np
import pytest
from draughts.PDN import PDNReader

import morris
import snowball
from snowball import othello
from snowball.app.cli.main import main
from snowball.checkers import GAME, Board, parse_pdn, read_pdn, write_pdn
from snowball.contests.books import read_games
from snowball.engine.game.transcript import MARKS, Transcript
from snowball.errors import SettingError
from snowball.players.analysis import OUTSCORES, merit
from snowball.players.review import mark_for, position_note
from tests.core import random_boards
from tests.twins.search import move_values

GIFT = "1. 11-15 {mine} 23-19 2. 15-18 22x15 *"  # Black's second move gives a man away


def reviewed(text, player="material", **options):
    (game,) = parse_pdn(text)
    return snowball.analyse(game, player, **({"depth": 4} | options))


def test_the_best_moves_are_those_of_minimax_in_order():
    player = snowball.load_player("champion", depth=2)
    for board in random_boards(GAME, 8, seed=5):
        values = move_values(board, 2, lambda position: player.evaluate(Board.from_position(position, 0)))
        best = snowball.analyse(board, player, best=3)
        found = [best, *best.alternatives]
        assert [values[each.move] for each in found] == sorted(values.values(), reverse=True)[:3]
        assert len({each.move for each in found}) == len(found)
        assert all(each.line[0] == each.move for each in found)


def test_quicker_wins_come_first_and_quicker_losses_last():
    best = snowball.analyse("B:W29:BK18,K14", "material", depth=7, best=99)
    wins = [each.plies_to_end for each in (best, *best.alternatives) if each.score == math.inf]
    assert len(best.alternatives) + 1 == len(best.board.legal_moves)
    assert wins == sorted(wins) and len(set(wins)) > 1
    best = snowball.analyse("W:WK30:BK9,K23", "material", depth=6, best=2)
    assert best.score == -math.inf
    assert (best.plies_to_end, best.alternatives[0].plies_to_end) == (6, 2)


def test_a_selective_search_keeps_its_move_on_top_and_its_own_moves_lose_nothing():
    player = snowball.load_player("champion", nodes=300)
    boards, disagreements = random_boards(GAME, 10, seed=6), 0
    for board in boards:
        best = snowball.analyse(board, player, best=4)
        scores = [each.score for each in best.alternatives]
        assert (best.move, scores) == (player.choose(board), sorted(scores, reverse=True))
        higher = [merit(each) > merit(best) for each in best.alternatives]
        assert ["note" in each for each in best.to_dict()["alternatives"]] == higher
        assert repr(best).count(OUTSCORES) == position_note(best).count(OUTSCORES) == sum(higher)
        disagreements += sum(higher)
        review = snowball.analyse(Transcript(board, [player.choose(board)]), player)
        assert not review.marks and not any(choice["loss"] for choice in review.choices)
    assert disagreements


def test_more_best_moves_change_no_verdict_and_a_second_analysis_replaces_their_notes():
    game = next(snowball.match("random", "random", games=2, max_plies=30).transcripts())
    player = snowball.load_player("champion", nodes=300)
    one, three = (snowball.analyse(game, player, best=count) for count in (1, 3))
    assert three.choices == one.choices
    assert any(OUTSCORES in comment for comment in three.comments.values())
    assert snowball.analyse(three, player).comments == one.comments


@pytest.mark.parametrize(
    ("before", "after", "is_forced", "mark"),
    [
        (0.5, 0.43, False, ""),
        (0.5, 0.41, False, "?!"),
        (0.5, 0.35, False, "?"),
        (0.5, 0.29, False, "??"),
        (0.16, 0.0, True, "??"),
        (1.0, 0.84, True, "??"),
        (0.14, 0.01, False, ""),
        (0.14, 0.0, True, ""),
        (1.0, 0.86, True, ""),
    ],
)
def test_the_marks_are_those_of_the_manual(before, after, is_forced, mark):
    assert mark_for(before, after, is_forced) == mark


def test_a_man_given_away_is_a_blunder_and_is_summed_up():
    review = reviewed(GIFT)
    assert isinstance(review, Transcript) and review.marks[3] == "??"
    assert "2. 15-18?? {-1.00 for Black; best " in " ".join(str(review).split())
    black, white = review.summary["Black"], review.summary["White"]
    losses = [choice["loss"] for choice in review.choices if choice["side"] == "Black"]
    assert (black["choices"], black["blunders"], black["mean_loss"]) == (2, 1, pytest.approx(np.mean(losses)))
    assert [(worst["ply"], worst["move"]) for worst in black["worst"]] == [(3, "15-18")]
    assert (white["blunders"], white["mean_loss"], white["worst"]) == (0, 0, [])
    assert "2. 15-18??" in review.report()
    assert pickle.loads(pickle.dumps(review)).summary == review.summary


def test_the_marks_do_not_depend_on_the_evaluators_scale():
    swh = snowball.load_player("swh", depth=2, game="othello")
    game = next(snowball.match("random", "random", games=2, game="othello", max_plies=16).transcripts())
    larger = snowball.Player(swh.evaluator, 1024 * swh.weights, 2)
    marks = snowball.analyse(game, swh).marks
    assert len(set(marks.values())) > 1
    assert snowball.analyse(game, larger).marks == marks


def test_forced_ends_count_unless_the_game_is_decided():
    thrown = reviewed('[FEN "W:WK2:BK8"]\n1. 2-6 *')
    walked = reviewed('[FEN "B:WK18:BK10"]\n1. 10-14 *')
    assert thrown.marks == walked.marks == {1: "??"}
    assert "win in" in thrown.comments[1] and walked.choices[0]["expected"] == 0
    lost = reviewed('[FEN "B:WK18,K29,K30,K31:BK10"]\n1. 10-14 *')
    assert lost.choices[0]["loss"] > 0 and not lost.marks


@pytest.mark.parametrize("text", [GIFT, GIFT.replace("15-18", "15-18! {so}").replace("23-19", "23-19?")])
def test_a_second_analysis_takes_the_place_of_the_first(text):
    once = reviewed(text, best=2)
    assert ", " in once.comments[3]
    assert reviewed(str(once), best=2) == once
    shallow = reviewed(str(once), "material:1", depth=None)
    assert shallow == reviewed(text, "material:1", depth=None)


def test_the_authors_marks_are_kept():
    review = reviewed(GIFT.replace("15-18", "15-18! {so}").replace("23-19", "23-19?"))
    assert review.marks == {2: "?", 3: "??"}
    assert review.comments[3].endswith("; a blunder. Was marked !. so")


def test_a_position_gets_its_best_lines_once():
    once = reviewed('[FEN "B:W21,22:B1,2"] {a problem} *', best=2)
    assert once.comments[0].count("+0.00 for Black: ") == 2 and once.comments[0].endswith(". a problem")
    assert reviewed(str(once), best=2) == once


@pytest.mark.parametrize("game", [GAME, morris.GAME, othello.GAME], ids=lambda game: game.name)
def test_marks_are_read_back(game, tmp_path):
    played = next(snowball.match("random", "random", games=2, game=game, max_plies=9).transcripts())
    marked = dataclasses.replace(played, marks=dict(enumerate(MARKS, 2)))
    write_pdn(tmp_path / "game.pdn", [marked])
    (read,) = read_games(game, tmp_path / "game.pdn")
    assert (read.marks, read.errors, read.warnings) == (marked.marks, [], [])
    assert read == marked != played


def test_another_library_reads_a_marked_game():
    review = reviewed(GIFT)
    assert PDNReader(pdn_text=str(review)).games[0].moves == review.moves


def test_only_marks_on_the_legal_main_line_are_kept():
    (game,) = parse_pdn("1. 11-15*! (9-14? 22-18??) 22-18!!! 2. 15x22?! 32-28?? *")
    assert game.marks == {1: "!", 3: "?!"}
    with pytest.raises(SettingError, match="mark"):
        str(dataclasses.replace(game, marks={1: " {"}))


def test_the_command(tmp_path, capsys):
    quick = ["--player", "material", "--depth", "4"]
    assert main(["analyse", *quick, "--best", "3", "--json"]) == 0
    assert len(json.loads(capsys.readouterr().out)["alternatives"]) == 2
    assert main(["analyse", *quick, "--best", "2"]) == 0
    assert capsys.readouterr().out.splitlines()[4].startswith("move 2    ")
    assert main(["analyse", "--best", "0"]) == 1
    assert "--best" in capsys.readouterr().err

    source, out = tmp_path / "in.pdn", tmp_path / "out.pdn"
    source.write_text(GIFT)
    assert main(["analyse", str(source), *quick]) == 0
    printed = capsys.readouterr()
    assert list(parse_pdn(printed.out)) == [reviewed(GIFT)]
    assert reviewed(GIFT).report() in printed.err
    assert main(["analyse", str(source), *quick, "--json", "--out", str(out)]) == 0
    (game,) = json.loads(capsys.readouterr().out)["games"]
    assert (game["marks"], game["summary"]) == ({"3": "??"}, reviewed(GIFT).summary)
    assert list(read_pdn(out)) == [reviewed(GIFT)]
