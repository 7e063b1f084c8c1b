"""The best moves of a position, and the review of a game: what each move loses, its mark and comment."""

import functools
import html
import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict, overload

from snowball.engine.game.interface import Board, Game, Move
from snowball.engine.game.transcript import Transcript
from snowball.engine.search.budget import Budget
from snowball.errors import SettingError, brief, whole_number
from snowball.players.analysis import OUTSCORES, Analysis, caveat, merit, score_text, worth
from snowball.players.player import Player
from snowball.players.specs import PlayerSpec, default_player, load_searcher
from snowball.support import tabular
from snowball.support.limits import DEFAULT_ANALYSIS_DEPTH, MAX_BEST_MOVES
from snowball.support.progress import Progress
from snowball.support.streams import stream


class Grade(NamedTuple):
    least_loss: float
    name: str
    plural: str


GRADES = {
    "?!": Grade(0.08, "an inaccuracy", "inaccuracies"),
    "?": Grade(0.14, "a mistake", "mistakes"),
    "??": Grade(0.20, "a blunder", "blunders"),
}
_DECIDED = 0.15  # a game is as good as over when one side expects less than this
_SAMPLE_GAMES, _SAMPLE_PLIES = 16, 60
_WORST = 3  # moves for each side
_LINE_PLIES = 6


class Choice(TypedDict):
    """A move that was not forced. `expected` is its maker's expected result after it, from 0 to 1, and
    `loss` is how much more the `best` move gave. Each line starts with its own move."""

    ply: int
    side: str
    move: str
    mark: str
    expected: float
    loss: float
    line: list[str]
    best: str
    best_line: list[str]


@functools.cache
def _sample(game: Game) -> list[Board]:
    """The positions of a few random games, always the same."""
    random, boards = stream(0, "scale of values"), []
    for _ in range(_SAMPLE_GAMES):
        board = game.board()
        for _ in range(_SAMPLE_PLIES):
            if board.outcome:
                break
            boards.append(board)
            moves = board.legal_moves
            board = board.play(moves[random.integers(len(moves))])
    return boards


def mark_for(before: float, after: float, is_forced: bool) -> str:
    """From the expected results of the best move and of the one played, and whether either is forced."""
    if before < _DECIDED or after > 1 - _DECIDED:
        return ""
    if is_forced:
        return "??"
    earned = [mark for mark, grade in GRADES.items() if before - after >= grade.least_loss]
    return earned[-1] if earned else ""


def _scale(player: Player) -> float:
    """The mean size of the evaluator's values. One that gives only 0 sees only forced ends."""
    # Not the search's swing, which is how far a value moves in one turn: this is how large a lead gets.
    return float(abs(player.evaluate(_sample(player.game))).mean(dtype=float)) or 1.0


def _choice(ply: int, played: Analysis, best: Analysis, scale: float) -> Choice:
    before, after = ((1 + math.tanh(each.score / scale)) / 2 for each in (best, played))
    return Choice(
        ply=ply,
        side=played.board.game.sides[played.board.turn],
        move=str(played.move),
        mark=mark_for(before, after, math.isinf(best.score) or math.isinf(played.score)),
        expected=after,
        loss=before - after,
        line=[str(move) for move in played.line],
        best=str(best.move),
        best_line=[str(move) for move in best.line],
    )


def _finding(found: Analysis) -> str:
    """Scores are all for one side, to be compared down the game. A forced end is the winner's."""
    sides, score = found.board.game.sides, -found.score if found.board.turn else found.score
    if found.plies_to_end is None:
        return f"{score_text(score, None)} for {sides[0]}"
    return f"{score_text(abs(score), found.plies_to_end, found.margin)} for {sides[score < 0]}"


def _move_note(played: Analysis, better: Sequence[Analysis], mark: str) -> str:
    others = ", ".join(f"{each.move} {_finding(each)}{caveat(each, better[0])}" for each in better)
    parts = _finding(played), others and f"best {others}", mark and GRADES[mark].name
    return "; ".join(filter(None, parts))


def position_note(best: Analysis) -> str:
    return "; ".join(
        f"{each.verdict}{caveat(each, best)}: {' '.join(map(str, each.line))}"
        for each in (best, *best.alternatives)
    )


def _add_note(game: Transcript, ply: int, note: str, mark: str = "") -> None:
    """The note goes before the author's comment. A mark of theirs that must give way is kept there too."""
    displaced = f"Was marked {game.marks[ply]}" if mark and ply in game.marks else ""
    game.comments[ply] = ". ".join(filter(None, (note, displaced, game.comments.get(ply))))
    if mark:
        game.marks[ply] = mark


def _without_notes(game: Transcript) -> tuple[dict[int, str], dict[int, str]]:
    """The comments and the marks, less those of any earlier analysis."""
    sides = "|".join(map(re.escape, game.start.game.sides))
    end = "(?:in [0-9]+ pl(?:y|ies)|by at least [0-9]+)"
    finding = rf"(?:[-+][0-9]+\.[0-9]{{2}}|(?:win|loss) {end}) for (?:{sides})"
    names = {grade.name: mark for mark, grade in GRADES.items()}
    other = rf", \S+ {finding}(?: \({OUTSCORES}\))?"
    on_move = rf"{finding}(?:; best \S+ {finding}(?:{other})*(?:; (?P<name>{'|'.join(names)}))?)?"
    on_position = rf"{finding}: .+?"
    ours = re.compile(rf"(?:{on_move if game.moves else on_position})(?:\. |\Z)")
    comments, marks = {}, dict(game.marks)
    for ply, text in game.comments.items():
        while (ply or not game.moves) and (note := ours.match(text)):
            text = text[note.end() :]
            if marks.get(ply, "") == names.get(note.groupdict().get("name") or ""):
                del marks[ply]
        if displaced := re.match(r"Was marked ([!?]{1,2})(?:\. |\Z)", text):
            text, marks[ply] = text[displaced.end() :], displaced[1]
        if text:
            comments[ply] = text
    return comments, marks


def _summed(choices: list[Choice]) -> dict[str, Any]:
    marked = [choice for choice in choices if choice["mark"]]
    return {
        "choices": len(choices),
        **{grade.plural: sum(each["mark"] == mark for each in marked) for mark, grade in GRADES.items()},
        "mean_loss": statistics.fmean(choice["loss"] for choice in choices) if choices else 0.0,
        "worst": sorted(marked, key=lambda choice: -choice["loss"])[:_WORST],
    }


def _described(choice: Choice) -> list[str]:
    """The move is numbered as it is in the record."""
    number = f"{(choice['ply'] + 1) // 2}{'.' if choice['ply'] % 2 else '...'}"
    fall = f"{choice['expected'] + choice['loss']:.0%} to {choice['expected']:.0%}"
    move = f"{number} {choice['move']}{choice['mark']}"
    return [choice["side"], move, fall, " ".join(choice["best_line"][:_LINE_PLIES])]


@dataclass(eq=False, repr=False)
class Review(Transcript):
    """A game as `analyse` returns it. `choices` has a dict for each move that was not forced."""

    choices: list[Choice] = field(default_factory=list)

    @property
    def summary(self) -> dict[str, dict[str, Any]]:
        """For each side: its `choices`, `inaccuracies`, `mistakes`, `blunders`, `mean_loss` and `worst`."""
        return {
            side: _summed([choice for choice in self.choices if choice["side"] == side])
            for side in self.start.game.sides
        }

    def report(self) -> str:
        """The summary, as text."""
        counted = ["choices", *(grade.plural for grade in GRADES.values())]
        rows = [["", *counted, "mean loss"]]
        worst: list[list[str]] = []
        for side, sums in self.summary.items():
            name = f"{side} ({self.tags[side]!s:.30})" if self.tags.get(side, "?") not in ("", "?") else side
            shown = "".join(filter(str.isprintable, name))
            rows.append([shown, *(str(sums[key]) for key in counted), f"{sums['mean_loss']:.1%}"])
            worst += map(_described, sums["worst"])
        tables = [tabular.as_text(rows)]
        if worst:
            tables.append(tabular.as_text([["worst", "move", "expected result", "better"], *worst], names=4))
        return "\n\n".join(tables)

    def _repr_html_(self) -> str:
        return super()._repr_html_() + (f"<pre>{html.escape(self.report())}</pre>" if self.choices else "")


def _ranked(player: Player, first: Analysis, count: int) -> list[Analysis]:
    """`first`, which the player would play, and then the best of the rest, by a search for each."""
    found, rest = [first], [move for move in first.board.legal_moves if move != first.move]
    while rest and len(found) < count:
        found.append(player.analyse(first.board, only=rest))
        rest.remove(found[-1].move)
    return [first, *sorted(found[1:], key=merit, reverse=True)]


def _best_moves(player: Player, board: Board, count: int) -> Analysis:
    best, *others = _ranked(player, player.analyse(board), count)
    return replace(best, alternatives=others)


def _compared(player: Player, board: Board, move: Move, count: int) -> tuple[Analysis, list[Analysis]]:
    """The move's own analysis, and those of up to `count` better moves, the best first."""
    best = player.analyse(board)
    if best.move == move:
        return best, []
    played = player.analyse(board, only=move)
    if worth(played) < worth(best) and player.deepens:
        # A move that has the whole budget is searched deeper, so its rival must have the same.
        best = player.analyse(board, only=best.move)
    if worth(played) >= worth(best):
        return played, []
    ranked = _ranked(player, best, count)
    return played, [each for each in ranked if each.move != move and worth(each) > worth(played)]


def _review(player: Player, game: Transcript, count: int, shown: bool) -> Review:
    comments, marks = _without_notes(game)
    tags = game.tags | {"Annotator": f"Snowball, {player}"}
    review = Review(game.start, game.moves, tags, game.result, comments, game.errors, game.warnings, marks)
    if not game.moves and game.start.legal_moves:
        _add_note(review, 0, position_note(_best_moves(player, game.start, count)))
    scale = 0.0  # measured at the first choice, as a game may have none
    with Progress(len(game.moves), "moves", shown=shown) as bar:
        for ply, (board, move) in enumerate(zip(game.boards(), game.moves, strict=False), 1):
            if len(board.legal_moves) > 1:
                played, better = _compared(player, board, move, count)
                scale = scale or _scale(player)
                choice = _choice(ply, played, better[0] if better else played, scale)
                review.choices.append(choice)
                _add_note(review, ply, _move_note(played, better, choice["mark"]), choice["mark"])
            bar.show(ply)
    return review


def analyst(player: PlayerSpec | None, budget: Budget, game: str | Game | None) -> Player:
    """A `Player`, or one that was stored with a budget, keeps it. The rest search deeper than in a match."""
    spec = default_player(game) if player is None else player
    chosen = load_searcher(spec, game, budget, Budget(DEFAULT_ANALYSIS_DEPTH))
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
