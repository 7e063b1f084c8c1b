"""The ways to renumber a board's points that keep its lines and its mills."""

from collections.abc import Iterator, Sequence

from snowball.errors import SettingError

MAX_SYMMETRIES, _MAX_STEPS = 64, 50_000


def _outwards(near: Sequence[set[int]]) -> list[int]:
    """The points, each next to earlier ones if it can be, so that few images are left to try for it."""
    order: list[int] = []
    while rest := [point for point in range(len(near)) if point not in order]:
        order.append(max(rest, key=lambda point: len(near[point].intersection(order))))
    return order


def symmetries(
    size: int, edges: Sequence[Sequence[int]], mills: Sequence[Sequence[int]]
) -> tuple[tuple[int, ...], ...]:
    """Each gives every point's image. They are sorted, so the first moves nothing."""
    near = [{end for edge in edges if point in edge for end in edge} - {point} for point in range(size)]
    order, mill_sets = _outwards(near), set(map(frozenset, mills))

    def extensions(images: dict[int, int]) -> Iterator[dict[int, int]]:
        point, taken = order[len(images)], set(images.values())
        wanted = {images[other] for other in near[point] if other in images}
        for image in set(range(size)) - taken:
            if len(near[image]) == len(near[point]) and near[image] & taken == wanted:
                yield images | {point: image}

    found: list[tuple[int, ...]] = []
    partial: list[dict[int, int]] = [{}]
    for _ in range(_MAX_STEPS):
        if len(images := partial.pop()) < size:
            partial += extensions(images)
        elif all(frozenset(map(images.get, mill)) in mill_sets for mill in mills):
            found.append(tuple(images[point] for point in range(size)))
        if len(found) > MAX_SYMMETRIES:
            break
        if not partial:
            return tuple(sorted(found))
    raise SettingError(f"too many of its points are alike: a board may have {MAX_SYMMETRIES} symmetries")
