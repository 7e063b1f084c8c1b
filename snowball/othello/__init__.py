"""Othello, written on `snowball.kit` as a user's game would be."""

import functools
from pathlib import Path

from snowball.kit import Game, evaluator, read_transcripts
from snowball.othello import archives, measures, published, rules
from snowball.othello.board import Board, compact

__all__ = ["GAME", "Board", "compact"]

GAME = Game(
    "othello",
    board=Board,
    generate=rules.generate,
    status=rules.status,
    max_margin=len(rules.SQUARES),
    inputs=rules.inputs,
    material=rules.INPUT_VALUES,
    sides=("Black", "White"),
    quiet_limit=2,  # never reached: every move makes progress, even a pass
    opening_plies=6,
    canonical=rules.canonical,
    read=functools.partial(read_transcripts, Board, translate=archives.translate),
    greedy=True,
    players={name: Path(__file__).with_name(f"{name}.npz") for name in ("champion", "evolved")},
    player_formats=published.FORMATS,
    measures=measures.MEASURES,
    phase=rules.phase,
    phases=rules.PHASES,
    places={name: (square, 64 + square) for square, name in enumerate(rules.SQUARES)},
    symmetries=rules.SYMMETRIES,
    swapped=[*range(64, 128), *range(64)],
    cache=True,
)

evaluator(measures.swh, game=GAME, cache=True)
