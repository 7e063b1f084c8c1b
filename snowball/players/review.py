"""A game's review: how much each move loses, the mark and comment that it earns, and each side's totals."""

import functools
import html
import math
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypedDict

from snowball.engine.game.interface import Board, Game
from snowball.engine.game.transcript import Transcript
from snowball.players.analysis import OUTSCORES, Analysis, caveat, score_text
from snowball.players.player import Player
from snowball.support import tabular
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


class Judge:
    """Turns one player's scores into expected results."""

    def __init__(self, player: Player) -> None:
        self._player = player

    @functools.cached_property
    def _scale(self) -> float:
        """The mean size of the evaluator's values. One that gives only 0 sees only forced ends."""
        # Not the search's swing, which is how far a value moves in one turn: this is how large a lead gets.
        return float(abs(self._player.evaluate(_sample(self._player.game))).mean(dtype=float)) or 1.0

    def expected(self, score: float) -> float:
        return (1 + math.tanh(score / self._scale)) / 2

    def choice(self, ply: int, played: Analysis, best: Analysis) -> Choice:
        before, after = self.expected(best.score), self.expected(played.score)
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
    return f"{score_text(abs(score), found.plies_to_end)} for {sides[score < 0]}"


def move_note(played: Analysis, better: Sequence[Analysis], mark: str) -> str:
    others = ", ".join(f"{each.move} {_finding(each)}{caveat(each, better[0])}" for each in better)
    parts = _finding(played), others and f"best {others}", mark and GRADES[mark].name
    return "; ".join(filter(None, parts))


def position_note(best: Analysis) -> str:
    return "; ".join(
        f"{each.verdict}{caveat(each, best)}: {' '.join(map(str, each.line))}"
        for each in (best, *best.alternatives)
    )


def add_note(game: Transcript, ply: int, note: str, mark: str = "") -> None:
    """The note goes before the author's comment. A mark of theirs that must give way is kept there too."""
    displaced = f"Was marked {game.marks[ply]}" if mark and ply in game.marks else ""
    game.comments[ply] = ". ".join(filter(None, (note, displaced, game.comments.get(ply))))
    if mark:
        game.marks[ply] = mark


def without_notes(game: Transcript) -> tuple[dict[int, str], dict[int, str]]:
    """The comments and the marks, less those of any earlier analysis."""
    sides = "|".join(map(re.escape, game.start.game.sides))
    finding = rf"(?:[-+][0-9]+\.[0-9]{{2}}|(?:win|loss) in [0-9]+ pl(?:y|ies)) for (?:{sides})"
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
