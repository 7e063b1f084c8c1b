"""What a player makes of a position, or of each move of a game."""

import dataclasses
from typing import Any, overload

from snowball.engine.game.interface import Board, Game, Move
from snowball.engine.game.transcript import Transcript
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError, brief, whole_number
from snowball.players.analysis import Analysis, merit
from snowball.players.player import Player
from snowball.players.review import Judge, Review, add_note, move_note, position_note, without_notes
from snowball.players.specs import PlayerSpec, default_player, load_player
from snowball.support.limits import DEFAULT_ANALYSIS_DEPTH, MAX_BEST_MOVES
from snowball.support.progress import Progress


def _ranked(player: Player, first: Analysis, count: int) -> list[Analysis]:
    """`first`, which the player would play, and then the best of the rest, by a search for each."""
    found, rest = [first], [move for move in first.board.legal_moves if move != first.move]
    while rest and len(found) < count:
        found.append(player.analyse(first.board, only=rest))
        rest.remove(found[-1].move)
    return [first, *sorted(found[1:], key=merit, reverse=True)]


def _best_moves(player: Player, board: Board, count: int) -> Analysis:
    best, *others = _ranked(player, player.analyse(board), count)
    return dataclasses.replace(best, alternatives=others)


def _compared(player: Player, board: Board, move: Move, count: int) -> tuple[Analysis, list[Analysis]]:
    """The move's own analysis, and those of up to `count` better moves, the best first."""
    best = player.analyse(board)
    if best.move == move:
        return best, []
    played = player.analyse(board, only=move)
    if played.score < best.score and player.deepens:
        # A move that has the whole budget is searched deeper, so its rival must have the same.
        best = player.analyse(board, only=best.move)
    if played.score >= best.score:
        return played, []
    ranked = _ranked(player, best, count)
    return played, [each for each in ranked if each.move != move and each.score > played.score]


def _review(player: Player, game: Transcript, count: int, shown: bool) -> Review:
    comments, marks = without_notes(game)
    tags = game.tags | {"Annotator": f"Snowball, {player}"}
    review = Review(game.start, game.moves, tags, game.result, comments, game.errors, game.warnings, marks)
    if not game.moves and game.start.legal_moves:
        add_note(review, 0, position_note(_best_moves(player, game.start, count)))
    judge = Judge(player)
    with Progress(len(game.moves), "moves", shown=shown) as bar:
        for ply, (board, move) in enumerate(zip(game.boards(), game.moves, strict=False), 1):
            if len(board.legal_moves) > 1:
                played, better = _compared(player, board, move, count)
                choice = judge.choice(ply, played, better[0] if better else played)
                review.choices.append(choice)
                add_note(review, ply, move_note(played, better, choice["mark"]), choice["mark"])
            bar.show(ply)
    return review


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
def analyse(subject: Transcript, player: PlayerSpec | None = ..., **options: Any) -> Review: ...
def analyse(  # type: ignore[misc]
    subject: Board | str | Transcript,
    player: PlayerSpec | None = None,
    *,
    depth: int | None = None,
    seconds: float | None = None,
    nodes: int | None = None,
    game: str | Game | None = None,
    progress: bool = False,
    best: int = 1,
) -> Analysis | Review:
    """The `best` moves of a board or a FEN, each with its score and line; or a copy of a game with a comment
    on each move that was not forced, a mark on each mistake, and a `summary` of them."""
    budget, best = Budget(depth, seconds, nodes), whole_number("best", best, 1, MAX_BEST_MOVES)
    if isinstance(subject, Transcript):
        return _review(analyst(player, budget, game or subject.start.game), subject, best, progress)
    if isinstance(subject, Board):
        return _best_moves(analyst(player, budget, game or subject.game), subject, best)
    if not isinstance(subject, str):
        raise SettingError(f"analyse takes a board, a FEN or a game, not {brief(subject)}")
    chosen = analyst(player, budget, game)
    return _best_moves(chosen, chosen.game.board(subject), best)
