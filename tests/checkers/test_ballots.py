import importlib.util
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import snowball
from snowball.checkers.ballots import ballots
from tests.paths import ROOT


def test_the_ballots_are_pydraughts_list_less_the_one_that_is_barred():
    (file,) = Path(importlib.util.find_spec("draughts").origin).parent.rglob("3move_english.json")
    listed = [re.sub(r"\b0", "", line[4:]) for line in json.loads(file.read_text())["standard"]]
    listed.remove("9-13 24-19 10-15")
    assert sorted(" ".join(map(str, game.moves)).replace("x", "-") for game in ballots()) == sorted(listed)


def test_a_match_plays_each_ballot_with_both_colours():
    result = snowball.match("material", "random", depth=1, book="ballots")
    assert (result.games, list(result.notes)) == (312, [])
    with pytest.raises(snowball.SnowballError, match="a book for checkers"):
        snowball.match("material", "random", game="morris", book="ballots")


@pytest.mark.skipif(not importlib.util.find_spec("samuel"), reason="samuel is not installed")
def test_samuel_plays_legal_games_and_beats_material():
    player = ROOT / "experiments" / "samuel_player.py"
    arguments = ["match", f"{player}:samuel", "material:2", "--games", "8", "--json"]
    done = subprocess.run([sys.executable, "-m", "snowball", *arguments], capture_output=True, check=True)
    result = json.loads(done.stdout)
    assert result["score"] > 0.8
    assert result["notes"] == []
