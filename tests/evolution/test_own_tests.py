"""The user's own books and fields of opponents, and what a study makes of its last players."""

import re

import numpy as np
import pytest

import snowball
from snowball import othello
from snowball.app.cli.main import main
from snowball.contests.comparison import Comparison
from snowball.errors import FileError, SettingError
from snowball.plots.curves import by_recipe
from tests.small import assert_same_run, evolve, small_recipe

LINES = ["f5 d6 c3", "f5 f6 e6", "f5 f4 e3", "f5 d6 c5"]
BOARDS = [othello.Board().play("f5").play(reply) for reply in ("d6", "f6", "f4")]


def digits(board):
    marks = board.fen()[:64].translate(str.maketrans("O-X", "012"))
    return [" ".join(marks[at : at + 8]) for at in range(0, 64, 8)]


@pytest.fixture
def book(tmp_path):
    (path := tmp_path / "book.txt").write_text("\n".join(LINES), encoding="utf-8")
    return path


@pytest.mark.parametrize(
    ("in_board", "between"), [("\n", "\n\n"), ("\r\n", "\r\n"), (" ", "\n"), ("\n", "\n# next\n")]
)
def test_boards_of_digits_are_read_as_the_papers_print_them(tmp_path, in_board, between):
    (path := tmp_path / "boards.txt").write_bytes(
        between.join(in_board.join(digits(each)) for each in BOARDS).encode("utf-8-sig")
    )
    assert [game.end.position for game in othello.GAME.read(path)] == [each.position for each in BOARDS]


def test_half_a_board_of_digits_is_refused_by_its_line(tmp_path):
    (path := tmp_path / "boards.txt").write_text(
        "\n".join([*digits(BOARDS[0]), *digits(BOARDS[1])[:5]]), encoding="utf-8"
    )
    with pytest.raises(FileError, match="line 9: a board of digits has 8 rows"):
        list(othello.GAME.read(path))


def test_evaluate_starts_from_each_position_of_a_book():
    _, games = snowball.evaluate(
        ["material", "random"], game="othello", book=BOARDS, depth=1, rounds=3, return_games=True
    )
    moves = games.arrays()
    starts = np.unique(moves["inputs"][moves["ply"] == 0], axis=0)
    assert starts.sum(axis=1).tolist() == [6, 6, 6]


def test_a_run_keeps_its_books_and_resumes_without_the_file(tmp_path, book):
    openings = {"book": str(book), "book_plies": 3}
    recipe = small_recipe(
        game="othello", search=openings | {"opening_plies": 0}, measure=openings | {"final_games": 8}
    )
    events = []
    whole = evolve(recipe, tmp_path / "whole", callback=events.append)
    evolve(recipe, tmp_path / "parts", generations=2)
    assert (
        whole.log["score"][-1]
        == snowball.match(whole, "material", depth=1, games=8, book=book, book_plies=3).score
    )
    book.unlink()
    assert_same_run(whole, snowball.evolve(resume=tmp_path / "parts", generations=4, progress=False))
    assert (
        whole.log["moves"].tolist()
        != evolve(small_recipe(game="othello"), tmp_path / "none").log["moves"].tolist()
    )


def test_a_fields_score_is_the_mean_of_its_matches(tmp_path):
    field = ["material", "random", "material:2"]
    run = evolve(small_recipe(measure={"against": field, "final_games": 10}), tmp_path)
    scores = [
        snowball.match(
            run.best(depth=1), snowball.load_player(each, None if ":" in each else 1), games=10
        ).score
        for each in field
    ]
    assert run.log["score"][-1] == pytest.approx(np.mean(scores))
    assert len(set(scores)) > 1


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """One row evolves, one is pushed the wrong way, and a third is the first again."""
    good = small_recipe(
        game="othello", strategy={"pairs": 64, "sigma": 1, "rate": 2}, search={"depth": 1}, generations=12
    )
    good = good.replace({"measure.final_games": 200, "measure.every": 6})
    bad = good.replace({"fitness.function": lambda games: -games.total(games.result)})
    recipes = {"bad": bad, "good": good, "twin": good.replace(population_every=0)}
    return snowball.study(
        recipes, seeds=[1, 2, 3, 4], out=tmp_path_factory.mktemp("study") / "s", progress=False
    )


def test_a_study_says_who_won(study):
    assert study.verdict.startswith("good scores highest against material")
    assert study.verdict.count("it beats bad, and cannot be told from twin.") == 2
    differences = study.differences
    assert sorted(differences["p_holm"])[0] == pytest.approx(3 * min(differences["p"]))
    assert str(study).replace("\n", " ").startswith(study.verdict)


def test_the_last_players_meet_seed_by_seed(study):
    table = study.head_to_head
    scores = dict(zip(zip(table["label"], table["other"], strict=True), table["score"], strict=True))
    pairs = enumerate(zip(study.runs["good"], study.runs["bad"], strict=True))
    matches = [snowball.match(a, b, depth=1, games=50, seed=place).score for place, (a, b) in pairs]
    assert scores["good", "bad"] == pytest.approx(np.mean(matches))


def test_another_opponent_changes_no_meeting_head_to_head(study):
    assert study.rescored("random", games=6).head_to_head == study.head_to_head


def test_a_finished_study_is_scored_again_with_no_training(study, capsys):
    before = {path: path.read_bytes() for path in study.path.rglob("*") if path.is_file()}
    again = study.rescored("swh", depth=2, games=20)
    first = snowball.match(study.runs["bad"][0], "swh", depth=2, games=20).score
    assert again.results["score"][0] == first != study.results["score"][0]
    flags = ["--score", "against=swh", "--score", "depth=2", "--score", "games=20"]
    assert main(["study", "--resume", str(study.path), *flags]) == 0
    assert capsys.readouterr().out.strip() == str(again)
    assert main(["study", "--resume", str(study.path), *flags, "--score", "against=random"]) == 0
    assert "against swh and random" in capsys.readouterr().out
    assert before == {path: path.read_bytes() for path in study.path.rglob("*") if path.is_file()}
    with pytest.raises(SettingError, match="did you mean 'depth'"):
        study.rescored(dept=2)


def test_a_report_opens_with_the_verdict(study, tmp_path):
    assert main(["report", str(study.path), "--out", str(tmp_path / "study.html"), "--games", "2"]) == 0
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert (
        page.index(study.verdict) < page.index("95% interval") < page.index("<img") < page.index("All runs")
    )
    assert "What one more" not in page


def test_loose_runs_pool_only_as_seeds_of_one_recipe_and_length(tmp_path):
    runs = [
        evolve(small_recipe(generations=length), tmp_path / str(number), seed=seed)
        for number, (length, seed) in enumerate([(1, 1), (1, 2), (1, 3), (2, 3), (2, 4), (2, 4)])
    ]
    groups = by_recipe(runs, at_the_end=True)
    assert list(groups.values()) == [runs[:3], runs[3:5], runs[5:]]
    assert Comparison(groups)._places(*list(groups)[:2]) == [(2, 0), (0, 1)]


def test_a_run_says_what_it_left_out_of_a_book(tmp_path, book, capsys):
    book.write_text("\n".join([*LINES, "f5 a1"]), encoding="utf-8")
    measure = {"book": str(book), "book_plies": 3, "final_games": 20}
    snowball.evolve(small_recipe(game="othello", measure=measure, generations=1), out=tmp_path / "run")
    assert re.search("(?s)1 of 5 .* unreadable.*were deepened", capsys.readouterr().err)


def test_digits_with_another_meaning_are_refused(tmp_path):
    (path := tmp_path / "boards.txt").write_text(
        "\n".join(digits(BOARDS[0])).translate(str.maketrans("01", "10"))
    )
    with pytest.raises(FileError, match="1 for empty"):
        list(othello.GAME.read(path))
