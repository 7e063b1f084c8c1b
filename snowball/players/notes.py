"""The comments and marks that analysis puts in a game's record, and how it knows them again."""

import re
from collections.abc import Sequence

from snowball.engine.game.transcript import Transcript
from snowball.players.analysis import OUTSCORES, Analysis, caveat, score_text
from snowball.players.mistakes import GRADES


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
