"""What a player makes of a position, or of each move of a game."""

import dataclasses
from typing import Any, overload

from snowball.engine.game.interface import Board, Game
from snowball.engine.game.transcript import Transcript
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError, brief
from snowball.players.analysis import Analysis, score_text
from snowball.players.player import Player
from snowball.players.specs import PlayerSpec, default_player, load_player
from snowball.support.limits import DEFAULT_ANALYSIS_DEPTH
from snowball.support.progress import Progress


def _finding(found: Analysis) -> str:
    """Scores are all for one side, to be compared down the game. A forced end is the winner's."""
    sides, score = found.board.game.sides, -found.score if found.board.turn else found.score
    if found.plies_to_end is None:
        return f"{score_text(score, None)} for {sides[0]}"
    return f"{score_text(abs(score), found.plies_to_end)} for {sides[score < 0]}"


def _comment(player: Player, board: Board, played: str) -> str:
    best = player.analyse(board)
    found = best if played == best.move else player.analyse(board, only=played)
    text, better = _finding(found), _finding(best)
    return f"{text}; best {best.move} {better}" if found.score < best.score else text


def _annotate(player: Player, game: Transcript, shown: bool) -> Transcript:
    comments = dict(game.comments)
    with Progress(len(game.moves), "moves", shown=shown) as bar:
        for number, (board, move) in enumerate(zip(game.boards(), game.moves, strict=False), 1):
            if len(board.legal_moves) > 1:
                comments[number] = ". ".join(
                    filter(None, (_comment(player, board, str(move)), comments.get(number)))
                )
            bar.show(number)
    return dataclasses.replace(game, tags=game.tags | {"Annotator": f"Snowball, {player}"}, comments=comments)


def analyst(player: PlayerSpec | None, budget: Budget, game: str | Game | None) -> Player:
    """A `Player` keeps its own limits. Anything else searches deeper than it would in a match."""
    if not budget and not isinstance(player, Player):
        budget = Budget(DEFAULT_ANALYSIS_DEPTH)
    spec = default_player(game) if player is None else player
    chosen = load_player(spec, budget.depth, game, seconds=budget.seconds, nodes=budget.nodes)
    if not chosen.evaluator.searches:
        raise SettingError(f"{chosen} does not search, so it has no analysis to give")
    return chosen


@overload
def analyse(subject: Board | str, player: PlayerSpec | None = ..., **options: Any) -> Analysis: ...
@overload
def analyse(subject: Transcript, player: PlayerSpec | None = ..., **options: Any) -> Transcript: ...
def analyse(  # type: ignore[misc]
    subject: Board | str | Transcript,
    player: PlayerSpec | None = None,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    nodes: int | None = None,
    game: str | Game | None = None,
    progress: bool = False,
) -> Analysis | Transcript:
    """The best move, score, line and nodes for a board or a FEN; or a copy of a game with a comment on
    each move that was not forced."""
    budget = Budget(depth, seconds, nodes)
    if isinstance(subject, Transcript):
        return _annotate(analyst(player, budget, game or subject.start.game), subject, progress)
    if isinstance(subject, Board):
        return analyst(player, budget, game or subject.game).analyse(subject)
    if not isinstance(subject, str):
        raise SettingError(f"analyse takes a board, a FEN or a game, not {brief(subject)}")
    chosen = analyst(player, budget, game)
    return chosen.analyse(chosen.game.board(subject))
