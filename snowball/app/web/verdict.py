"""Where a finished game was lost."""

from collections.abc import Iterator
from typing import NamedTuple

from snowball.engine.game.guide import guide_of
from snowball.engine.game.transcript import Transcript
from snowball.engine.search.budget import Budget
from snowball.errors import SnowballError
from snowball.players.player import Player
from snowball.players.review import GRADES, Review, analyse, analyst

LOSERS = {"1-0": 1, "0-1": 0}
# Nodes, as a depth that is quick in one game could take hours in another.
_NODES = 100_000
_WORTH = {"win": 1.0, "draw": 0.5, "loss": 0.0}


class _Fall(NamedTuple):
    """The result that a side expects, from 0 to 1, before and after its move."""

    ply: int
    before: float
    after: float
    best: str


def _true_falls(game: Transcript, side: int) -> Iterator[_Fall]:
    for ply, (board, move) in enumerate(zip(game.boards(), game.moves, strict=False), 1):
        if board.turn == side:
            worth = {text: _WORTH[value] for text, (value, _) in guide_of(board).values().items()}
            yield _Fall(ply, max(worth.values()), worth[str(move)], next(iter(worth)))


def _judged_falls(review: Review, side: int) -> Iterator[_Fall]:
    """A loss that lay beyond the search shows only at the side's next choice."""
    own = [choice for choice in review.choices if choice["side"] == review.start.game.sides[side]]
    hopes = [choice["expected"] + choice["loss"] for choice in own]
    for choice, before, later in zip(own, hopes, [*hopes[1:], 1.0], strict=False):
        yield _Fall(choice["ply"], before, min(choice["expected"], later), choice["best"])


def judge(game: Transcript, winner: object) -> tuple[Review, int | None, str]:
    """The review, by `winner` if it searches or else the default player; any ply to blame; and why."""
    engine = winner if isinstance(winner, Player) and winner.evaluator.searches else None
    player = analyst(engine, Budget(), game.start.game).with_budget(nodes=_NODES)
    review, loser = analyse(game, player), LOSERS.get(game.result)
    sides = (0, 1) if loser is None else (loser,)
    try:
        falls, source = [fall for side in sides for fall in _true_falls(game, side)], "the true values"
        words = {worth: f"a {value}" for value, worth in _WORTH.items()}
    except SnowballError:  # the game is not solved, or its tables are not made
        falls = [fall for side in sides for fall in _judged_falls(review, side)]
        source, words = f"{player.name}’s review", {}
    if loser is not None:
        # A mistake that was later made good did not lose the game.
        falls = falls[max((at for at, fall in enumerate(falls) if fall.before >= 0.5), default=0) :]
    worst = max(falls, key=lambda fall: fall.before - fall.after, default=None)
    if not worst or worst.before - worst.after < GRADES["?!"].least_loss:
        return review, None, "The review finds that no single move decided the game."
    before, after = (words.get(worth, f"{worth:.0%}") for worth in (worst.before, worst.after))
    side = game.start.game.sides[game.boards()[worst.ply - 1].turn]
    said = f"{side} made the costliest move here." if loser is None else f"{side} lost the game here."
    better = f" {worst.best} was better." * (worst.best != game.moves[worst.ply - 1])
    return review, worst.ply, f"{said} By {source}, its outlook fell from {before} to {after}.{better}"
