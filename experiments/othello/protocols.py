"""The two scores by which papers compare 1-ply Othello players.

`folder` holds the files of github.com/wjaskowski/TCIAIG-2015-Co-CMA-ES: `lucas_boards.txt`, and `players/`.
"""

import functools
from pathlib import Path

import numpy as np

import snowball
from snowball.engine.arena.batches import play_games, schedule, with_both_colours
from snowball.errors import FileError
from snowball.othello import Board
from snowball.players.player import group_of
from snowball.support.files.text import read_text

FIELD = (
    *("SWH", "LucasRunnarson2006", "SzubertJaskowskiKrawiec2009", "SzubertJaskowskiKrawiec2011"),
    *("SzubertJaskowskiKrawiec2013CTDL", "SzubertJaskowskiKrawiec2013ETDL", "Burrow2011ETDL"),
    *("Manning2010Nash70", "Manning2010TCIAG2", "RunnarsonLucas2014IPref1", "RunnarsonLucas2014IPrefN"),
)
RECORD_HOLDER = "JaskowskiSzubert2015CoCMAES-4+2x2"
LEAGUE_GAMES = 50_000


def league(player: snowball.Player, games: int = LEAGUE_GAMES) -> tuple[float, float]:
    """From the start against `swh`, where one move in ten, of either side, is random.

    It gives the score, and the share of the games that the player loses within 30 plies.
    """
    result = snowball.match(player, "swh", depth=1, games=games, opening_plies=0, random_moves=0.1)
    table = result.table
    return result.score, np.mean((np.array(table["points"]) == 0) & (np.array(table["plies"]) <= 30))


@functools.cache
def published(folder: Path, name: str) -> snowball.Player:
    return snowball.load_player(folder / "players" / f"{name}.player", depth=1)


@functools.cache
def _fixtures(folder: Path) -> np.ndarray:
    """Every position with both colours. As a match's book, those that mirror others would be left out."""
    digits = "".join(read_text(path := folder / "lucas_boards.txt").split())
    if not digits or len(digits) % 64 or set(digits) - set("012"):
        raise FileError(f"{path} must hold boards of 64 digits from 0 to 2")
    marks = digits.translate(str.maketrans("012", "O-X"))
    positions = np.array([Board(f"{marks[at : at + 64]} X").position for at in range(0, len(marks), 64)])
    seeds = np.random.default_rng(0).integers(2**63, size=len(positions))
    return with_both_colours(schedule(0, 1, positions, seeds))


def score_against(
    player: snowball.Player, folder: Path, names: tuple[str, ...] = FIELD
) -> tuple[float, float]:
    """The field score, and the half-width of its 95% interval, for which each position is one sample."""
    scores = []
    for name in names:
        groups = [group_of(player.with_depth(1)), group_of(published(folder, name))]
        results = play_games(groups, _fixtures(folder)).games["result"]
        scores.append(0.5 + (results[0::2] - results[1::2]) / 4)
    by_position = np.mean(scores, axis=0)
    return by_position.mean(), 1.96 * by_position.std(ddof=1) / len(by_position) ** 0.5
