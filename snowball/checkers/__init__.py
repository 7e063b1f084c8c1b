"""English draughts."""

from pathlib import Path

from snowball.checkers import features, rules
from snowball.checkers.ballots import ballots
from snowball.checkers.board import Board
from snowball.checkers.hub.player import HubPlayer
from snowball.checkers.material import INPUT_VALUES, PieceCount
from snowball.checkers.pdn import parse_pdn, read_pdn, write_pdn
from snowball.checkers.protocol.file_player import FilePlayer
from snowball.checkers.spatial import Spatial
from snowball.engine.game.interface import Game

__all__ = ["GAME", "Board", "FilePlayer", "HubPlayer", "parse_pdn", "read_pdn", "write_pdn"]

GAME = Game(
    "checkers",
    board=Board,
    generate=rules.generate,
    status=rules.status,
    inputs=rules.inputs,
    material=INPUT_VALUES,
    sides=("Black", "White"),
    quiet_limit=80,
    opening_plies=3,
    evaluators={"material": PieceCount, "spatial": Spatial},
    read=read_pdn,
    tags={"GameType": "21"},
    books={"ballots": ballots},
    players={"champion": Path(__file__).with_name("champion.npz")},
    outsiders={"comm": FilePlayer, "hub": HubPlayer},
    phase=features.phase,
    phases=features.PHASES,
    patterns=features.PATTERNS,
    places=features.PLACES,
    swapped=features.SWAPPED,
    measures=features.MEASURES,
    cache=True,
)
