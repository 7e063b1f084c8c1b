"""The line of play that a search expects. Row `ply` holds its length, then its moves from that ply on."""

from snowball.engine.compiled.kernel import inline
from snowball.engine.compiled.memory import words
from snowball.engine.search.records import MAX_PLY, Searcher

ROW = MAX_PLY + 2


@inline
def clear_line(searcher: Searcher, ply: int) -> None:
    if searcher.lines:
        words(searcher.lines)[ply * ROW] = 0


@inline
def extend_line(searcher: Searcher, ply: int, move: int) -> None:
    """This ply's line becomes the move, followed by the line just found below it."""
    if searcher.lines:
        lines, row, below = words(searcher.lines), ply * ROW, (ply + 1) * ROW
        lines[row], lines[row + 1] = lines[below] + 1, move >> 1
        for index in range(1, lines[below] + 1):
            lines[row + 1 + index] = lines[below + index]
