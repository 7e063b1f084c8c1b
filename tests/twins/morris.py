"""Morris on strings, straight from the rules: the eight programs, and the whole game."""

NEIGHBOURS = [
    *([1, 2, 15], [0, 3, 8], [0, 3, 4, 12], [1, 2, 5, 7], [2, 5, 9], [3, 4, 6]),
    *([5, 7, 11], [3, 6, 8, 14], [1, 7, 17], [4, 10, 12], [9, 11, 13], [6, 10, 14]),
    *([2, 9, 13, 15], [10, 12, 14, 16], [7, 11, 13, 17], [0, 12, 16], [13, 15, 17], [8, 14, 16]),
]
MILLS = [
    *((0, 2, 4), (1, 3, 5), (1, 8, 17), (3, 7, 14), (5, 6, 11), (6, 7, 8)),
    *((9, 10, 11), (9, 12, 15), (10, 13, 16), (11, 14, 17), (12, 13, 14), (15, 16, 17)),
]
REMOVES_FROM_MILLS = False
LOWEST, HIGHEST = -(2**31), 2**31 - 1


def flipped(board):
    return board.translate(str.maketrans("WB", "BW"))


def put(board, point, letter):
    return board[:point] + letter + board[point + 1 :]


def points(board, letter):
    return [point for point in range(len(board)) if board[point] == letter]


def closes(board, point, colour, published=False):
    mills = [m for m in MILLS if point in m and not (published and point == 14 and m == (11, 14, 17))]
    return any(all(board[p] == colour for p in mill if p != point) for mill in mills)


def white_moves(board, places, published=False):
    count = board.count("W")
    if not places and count < 3:
        return [board]
    results = []
    for origin in [None] if places else points(board, "W"):
        for target in points(board, "x"):
            if places or count == 3 or target in NEIGHBOURS[origin]:
                after = put(board if places else put(board, origin, "x"), target, "W")
                mill = closes(after, target, "W", published)
                prey = [p for p in points(after, "B") if mill and not closes(after, p, "B", published)]
                prey = prey or (points(after, "B") if mill and REMOVES_FROM_MILLS else [])
                results += [put(after, p, "x") for p in prey] or ([] if mill and published else [after])
    return results


def black_moves(board, places, published=False):
    return [flipped(after) for after in white_moves(flipped(board), places, published)]


def mill_balance(board, published=False):
    empty = points(board, "x")
    return sum(1 if closes(board, p, "W", published) else -closes(board, p, "B", published) for p in empty)


def program(name, board, depth, published):
    """The board, count and estimate, or None where there is no move."""
    if name.endswith("Black"):
        found = program(name.removesuffix("Black"), flipped(board), depth, published)
        return found and (flipped(found[0]), *found[1:])
    places, improved, counted = "Opening" in name, "Improved" in name, []
    win, strict = 100000 if improved else 10000, not places and not published

    def estimate(board):
        counted.append(board)
        white, black = board.count("W"), board.count("B")
        lead = 2 * (white - black) + mill_balance(board, published) if improved else white - black
        replies = 0 if places else len(black_moves(board, False, published))
        if strict and (black <= 2 or white <= 2 or replies == 0):
            return -win if white <= 2 < black else win
        return lead if places else 1000 * lead - replies

    def search(board, depth, white, alpha, beta):
        if depth == 0 or (strict and min(board.count("W"), board.count("B")) < 3):
            return estimate(board), board
        moves = (white_moves if white else black_moves)(board, places, published)
        if not moves and published:
            return LOWEST if white else HIGHEST, None
        if not moves and places:
            return estimate(board), None
        if not moves:
            counted.append(board)
            return -win if white else win, None
        best = choice = None
        for after in moves:
            value = search(after, depth - 1, not white, alpha, beta)[0]
            if best is None or (value > best if white else value < best):
                best, choice = value, after
            alpha, beta = (max(alpha, best), beta) if white else (alpha, min(beta, best))
            if name.startswith("AB") and beta <= alpha:
                break
        return best, choice

    value, choice = search(board, depth, True, LOWEST, HIGHEST)
    return choice and (choice, len(counted), value)


def movers_view(fen):
    """The board with the mover as White, its hand, and the foe's."""
    board, turn, white, black = fen.split()
    return (board, int(white), int(black)) if turn == "W" else (flipped(board), int(black), int(white))


def next_views(board, hand, foe_hand):
    if not (hand or foe_hand) and min(board.count("W"), board.count("B")) < 3:
        return []
    return [(flipped(after), foe_hand, max(hand - 1, 0)) for after in white_moves(board, hand > 0)]


def heuristic(board, hand, foe_hand, improved):
    lead = board.count("W") + hand - board.count("B") - foe_hand
    replies = 0 if hand or foe_hand else len(black_moves(board, False))
    return 1000 * (2 * lead + mill_balance(board) if improved else lead) - replies


def features(board, hand, placing):
    """White's pieces, open mills, closed mills, mobility, blocked pieces and double threats."""
    own, empty = points(board, "W"), points(board, "x")
    slides = [[p for p in NEIGHBOURS[origin] if p in empty] for origin in own]
    if placing or len(own) == 3:
        threats = {p for p in empty if closes(board, p, "W")}
    else:
        lifted = [(put(board, o, "x"), p) for o, targets in zip(own, slides, strict=True) for p in targets]
        threats = {p for left, p in lifted if closes(left, p, "W")}
    mills = sum(all(p in own for p in mill) for mill in MILLS)
    return [len(own) + hand, len(threats), mills, sum(map(len, slides)), slides.count([]), len(threats) > 1]
