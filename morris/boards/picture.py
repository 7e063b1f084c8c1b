"""A board drawn in text."""

from collections.abc import Iterable

from morris.boards.geometry import Geometry, place_of

_WIDE, _HIGH = 4, 2


def picture(marks: Iterable[object], geometry: Geometry) -> str:
    """`marks` has a position's letter, or a number, for each point."""
    spots = [(_WIDE * column, _HIGH * row) for column, row in geometry.places.values()]
    width, height = (max(each) + 1 for each in zip(*spots, strict=True))
    rows = [[" "] * (width + 1) for _ in range(height)]
    for a, b in geometry.edges:
        (x, y), across, down = spots[a], spots[b][0] - spots[a][0], spots[b][1] - spots[a][1]
        stroke = "-" if not down else "|" if not across else "\\" if across * down > 0 else "/"
        steps = abs(down or across)
        for step in range(1, steps):
            rows[y + down * step // steps][x + across * step // steps] = stroke
    for (x, y), mark in zip(spots, map(str, marks), strict=True):
        rows[y][x : x + len(mark)] = mark.replace("x", ".")

    files, ranks = zip(*map(place_of, geometry.names), strict=True)
    labels = ["" if y % _HIGH else str(max(ranks) - y // _HIGH) for y in range(height)]
    rows.append([f"{chr(ord('a') + file):{_WIDE}}" for file in range(min(files), max(files) + 1)])
    lines = zip([*labels, ""], rows, strict=True)
    return "\n".join(f"{label:>{len(labels[0])}} {''.join(row)}".rstrip() for label, row in lines)
