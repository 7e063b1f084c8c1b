"""A player's games against itself, as a source of the positions that real play reaches."""

import numpy as np

from snowball.engine.arena.batches import DEFAULT_MAX_PLIES, Played, schedule
from snowball.engine.arena.openings import Lengths, random_lengths, random_openings
from snowball.engine.cluster.executor import Executor
from snowball.engine.search.workspace import PlayerGroup

_RANDOM_MOVES = 0.1  # so that the games vary
_OPENINGS_A_GAME = 8


def play_itself(
    executor: Executor,
    player: PlayerGroup,
    starts: np.ndarray,
    random: np.random.Generator,
    plies: int = DEFAULT_MAX_PLIES,
) -> Played:
    fixtures = schedule(0, 0, starts, random.integers(2**63, size=len(starts)))
    return executor.play([player], fixtures, plies, record=True, random_moves=_RANDOM_MOVES)


def positions_of(played: Played) -> tuple[np.ndarray, np.ndarray]:
    """Each position in which a move was made, game by game, and how many plies into its game it stood."""
    steps, lengths = played.steps, played.games["plies"]
    assert steps is not None
    plies = np.arange(len(steps)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.column_stack([steps["own"], steps["foe"], steps["extra"]]), plies


def played_openings(
    executor: Executor,
    player: PlayerGroup,
    count: int,
    plies: Lengths,
    random_plies: int,
    random: np.random.Generator,
    book: np.ndarray | None = None,
) -> tuple[np.ndarray, Played]:
    """Openings of up to `random_plies` random moves and then the player's, and the games that made them."""
    game = player.evaluator.game
    starts = random_openings(game, -(-count // _OPENINGS_A_GAME), random_plies, random, book)
    wanted = random_lengths(count, plies, random) - random_plies
    played = play_itself(executor, player, starts, random, max(int(wanted.max()), 0) + 1)
    positions, _ = positions_of(played)
    lengths, games = played.games["plies"], np.arange(count) // _OPENINGS_A_GAME
    # A game that ends too soon gives its last position with a move.
    wanted, openings = np.minimum(wanted, lengths[games] - 1), starts[games]
    for length in np.unique(wanted[wanted < 0]).tolist():
        is_short = wanted == length
        openings[is_short] = random_openings(game, is_short.sum(), random_plies + length, random, book)
    is_played = wanted > 0
    openings[is_played] = positions[((np.cumsum(lengths) - lengths)[games] + wanted)[is_played]]
    return openings, played
