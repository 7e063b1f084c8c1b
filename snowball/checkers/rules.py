"""English draughts on bitboards.

Square `s` (0 to 31, from the mover's own back row) is bit `s + s // 8`, so every step is a shift by
4 or 5. A position is (own, foe, kings), and the board is turned round after each move: one generator
and one evaluator serve both colours.

A move's code is `path << 7 | origin << 1 | is_jump`. The path is a 1, then two bits for each hop.
"""

from snowball.engine.compiled.bits import lowest_bit, reverse_bits, reverse_three
from snowball.engine.compiled.kernel import inline
from snowball.engine.game.position import FORCING, LOST, QUIET, Position, add_move

WIDTH = 35
BOARD = ((1 << WIDTH) - 1) & ~(1 << 8 | 1 << 17 | 1 << 26)
_TURNED_CROWNING_ROW = 0xF
_STEPS = (4, 5, -4, -5)  # in bits, by direction


@inline
def turned(bits: int) -> int:
    return reverse_bits(bits, WIDTH)


@inline
def pack(bits: int) -> int:
    """Close the gaps, so that square `s` is bit `s`."""
    return bits & 0xFF | bits >> 1 & 0xFF00 | bits >> 2 & 0xFF0000 | bits >> 3 & 0xFF000000


def unpack(squares: int) -> int:
    return squares & 0xFF | (squares & 0xFF00) << 1 | (squares & 0xFF0000) << 2 | (squares & 0xFF000000) << 3


@inline
def _step(bits: int, direction: int) -> int:
    """Directions 0 and 1 go forward, and 2 and 3 undo them."""
    shift = 4 + (direction & 1)
    return bits << shift if direction < 2 else bits >> shift


@inline
def _jumpers(own: int, foe: int, kings: int, empty: int) -> int:
    forward = (empty >> 4 & foe) >> 4 | (empty >> 5 & foe) >> 5
    backward = (empty << 4 & foe) << 4 | (empty << 5 & foe) << 5
    return own & (forward | backward & kings)


@inline
def _hops(at: int, foe: int, empty: int, is_king: bool) -> int:
    """A bit for each direction in which the piece can jump, on the turned board, where forward is down."""
    forward = ((at >> 4 & foe) >> 4 & empty != 0) + 2 * ((at >> 5 & foe) >> 5 & empty != 0)
    backward = 4 * ((at << 4 & foe) << 4 & empty != 0) + 8 * ((at << 5 & foe) << 5 & empty != 0)
    return forward + backward * is_king


@inline
def _add_jumps(turned_position: Position, origin: int, moves: int, count: int) -> int:
    """Walk every path of one piece depth first. The stack is two words: the path has two bits for each hop,
    and `untried` has four for the directions that are left at each landing."""
    foe, own, kings = turned_position
    at = 1 << (WIDTH - 1 - origin)
    is_king = (kings & at) != 0
    own, kings = own ^ at, kings & ~at
    path, untried = 1, _hops(at, foe, BOARD & ~(own | foe), is_king)
    while untried:
        if untried & 15:
            direction = lowest_bit(untried)
            over = _step(at, direction ^ 2)
            at, foe, path = _step(over, direction ^ 2), foe ^ over, path * 4 + direction
            onward = _hops(at, foe, BOARD & ~(own | foe), is_king)
            untried = (untried & (untried - 1)) << 4 | onward
            if not onward:
                crowned = at if is_king else at & _TURNED_CROWNING_ROW
                after = Position(foe, own | at, kings & (own | foe) | crowned)
                count = add_move(moves, count, after, path << 7 | origin << 1 | 1, True)
        else:
            over = _step(at, path & 3)
            at, foe = _step(over, path & 3), foe | over
            path, untried = path >> 2, untried >> 4
    return count


def generate(position: Position, moves: int) -> int:
    own, foe, kings = position
    empty = BOARD & ~(own | foe)
    jumpers = _jumpers(own, foe, kings, empty)
    # Turn the board once, and make each move on the turned board.
    next_own, next_foe, next_kings = reverse_three(foe, own, kings, WIDTH)
    count = 0
    if jumpers:
        while jumpers:
            count = _add_jumps(Position(next_own, next_foe, next_kings), lowest_bit(jumpers), moves, count)
            jumpers &= jumpers - 1
        return count

    # A word holds the movers of two directions, as each loop's end costs a mispredicted branch.
    movers = own & empty >> 4 | (own & empty >> 5) << 32
    while movers:
        origin, direction = lowest_bit(movers) & 31, lowest_bit(movers) >> 5
        movers &= movers - 1
        source = 1 << (WIDTH - 1 - origin)
        target = source >> 4 >> direction
        is_man = (next_kings & source) == 0
        crowns = next_kings ^ (target & _TURNED_CROWNING_ROW if is_man else source | target)
        after = Position(next_own, next_foe ^ source ^ target, crowns)
        count = add_move(moves, count, after, (4 + direction) << 7 | origin << 1, is_man)
    # No king steps back from the first row, which leaves room in the word.
    movers = (own & kings & empty << 4) >> 4 | (own & kings & empty << 5) << 28
    while movers:
        origin, direction = (lowest_bit(movers) & 31) + 4, lowest_bit(movers) >> 5
        movers &= movers - 1
        source = 1 << (WIDTH - 1 - origin)
        step = source | source << 4 << direction
        after = Position(next_own, next_foe ^ step, next_kings ^ step)
        count = add_move(moves, count, after, (6 + direction) << 7 | origin << 1, False)
    return count


def status(position: Position) -> int:
    own, foe, kings = position
    empty = BOARD & ~(own | foe)
    # With no branch, which the search would only have to predict a second time.
    can_step = own & (empty >> 4 | empty >> 5 | (empty << 4 | empty << 5) & kings) != 0
    return FORCING if _jumpers(own, foe, kings, empty) else QUIET if can_step else LOST


def inputs(position: Position) -> tuple[int, int]:
    """Four planes of 32 squares: own men, own kings, the foe's men, the foe's kings."""
    own, foe, kings = pack(position.own), pack(position.foe), pack(position.extra)
    return own & ~kings | (own & kings) << 32, foe & ~kings | (foe & kings) << 32


@inline
def square_number(square: int, turn: int) -> int:
    """From the mover's 0 to 31, to the notation's 1 to 32."""
    return 32 - square if turn else square + 1


@inline
def number_at(bit: int, turn: int) -> int:
    return square_number(bit - bit // 9, turn)


@inline
def route_of(code: int, turn: int) -> int:
    """The numbers of the squares on which a move starts and lands, as digits in base 64."""
    bit, path, reach = code >> 1 & 63, code >> 7, 2 if code & 1 else 1
    shift = 0
    while path >> shift > 1:
        shift += 2
    route = number_at(bit, turn)
    while shift:
        shift -= 2
        bit += reach * _STEPS[path >> shift & 3]
        route = route << 6 | number_at(bit, turn)
    return route


def visited_squares(code: int, turn: int) -> list[int]:
    route = route_of(code, turn)
    return [route >> shift & 63 for shift in reversed(range(0, route.bit_length(), 6))]


def row_and_column(square: int) -> tuple[int, int]:
    """Where square 0 to 31 lies in a standard diagram, which has square 0 in the top row."""
    row = square // 4
    return row, 2 * (square % 4) + 1 - row % 2
