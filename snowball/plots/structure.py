"""Evolved structure: a graph's nodes and links, and a run's species."""

import itertools
import os
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from snowball.engine.evaluators.graph import Graph, Node
from snowball.errors import SettingError
from snowball.players.runs.run import Run, load_run
from snowball.players.specs import PlayerSpec, load_player
from snowball.plots.style import axes, by_generation, literal, name_of
from snowball.support.files.formats import PathLike

_ADDS, _SUBTRACTS = "#2166ac", "#b2182b"
_KEY = {_ADDS: "positive weight", _SUBTRACTS: "negative weight"}
_SIGNS = {"sum": "+", "product": "×"}
# With more inputs than this, their names would overlap.
_MOST_NAMES = 24
# Where a node may go within its row, nearest first, and how far from a link is far enough.
_SHIFTS, _CLEAR = np.array(sorted(np.linspace(-0.35, 0.35, 15), key=abs)), 0.07


def _places(graph: list[Node], inputs: int) -> dict[int, tuple[float, float]]:
    """Inputs stand on the left, and each node one column past its sources, in the order of their heights."""
    used = sorted({source for node in graph for source, _ in node.links if source < inputs})
    columns = dict.fromkeys(used, 0)
    for number, node in enumerate(graph, inputs):
        columns[number] = 1 + max((columns[source] for source, _ in node.links), default=0)
    places: dict[int, tuple[float, float]] = {}

    def height(number: int) -> float:
        links = graph[number - inputs].links if number >= inputs else ()
        return float(np.mean([places[source][1] for source, _ in links])) if links else -number

    for column in sorted(set(columns.values())):
        members = sorted((number for number in columns if columns[number] == column), key=height)
        places |= {number: (column, (row + 0.5) / len(members)) for row, number in enumerate(members)}
    # A link that passed behind a node would seem to feed it, so each hidden node moves to a gap.
    links = [(source, target) for target, node in enumerate(graph, inputs) for source, _ in node.links]
    for number in range(inputs, inputs + len(graph) - 1):
        column, middle = columns[number], places[number][1]
        ends = (np.transpose([places[source], places[target]]) for source, target in links)
        passing = [np.interp(column, x, y) for x, y in ends if x[0] < column < x[1]]
        choices = middle + _SHIFTS / list(columns.values()).count(column)
        gaps = np.abs(np.subtract.outer(choices, passing)).min(axis=1, initial=_CLEAR)
        places[number] = column, choices[gaps.argmax()]
    return places


def _is_formula(graph: list[Node], inputs: int) -> bool:
    """A binary tree: each node but the last is read just once."""
    read = sorted(source for node in graph for source, _ in node.links if source >= inputs)
    return read == [*range(inputs, inputs + len(graph) - 1)] and all(len(node.links) <= 2 for node in graph)


def _with_own_leaves(graph: list[Node], names: Sequence[str]) -> tuple[list[Node], list[str]]:
    """The same graph with a copy of an input for each use, so that no two links of a tree cross."""
    leaves = [names[source] for node in graph for source, _ in node.links if source < len(names)]
    copies, shift = itertools.count(), len(leaves) - len(names)

    def moved(source: int) -> int:
        return next(copies) if source < len(names) else source + shift

    return [node._replace(links=[(moved(at), weight) for at, weight in node.links]) for node in graph], leaves


def _tree_places(graph: list[Node], inputs: int) -> dict[int, tuple[float, float]]:
    """Each leaf has a row, and each node stands between its branches."""
    places: dict[int, tuple[float, float]] = {}
    rows, stack, order = itertools.count(), [(inputs + len(graph) - 1, 0)], []
    while stack:
        number, depth = stack.pop()
        sources = [source for source, _ in graph[number - inputs].links] if number >= inputs else []
        order.append((number, depth, sources))
        stack += [(source, depth + 1) for source in sources]
    deepest, leaves = max(depth for _, depth, _ in order), sum(not sources for *_, sources in order)
    for number, depth, sources in reversed(order):
        heights = [places[source][1] for source in sources] or [1 - (next(rows) + 0.5) / leaves]
        places[number] = deepest - depth, float(np.mean(heights))
    return places


def _label(node: Node) -> str:
    if node.operation == "sum" and not node.links:
        return f"{node.bias:.3g}"
    return _SIGNS.get(node.operation, node.operation)


def network(player: PlayerSpec, ax: Axes | None = None) -> Axes:
    """A `graph` player's nodes and links, from the inputs that it reads to its value."""
    found = load_player(player)
    if not isinstance(evaluator := found.evaluator, Graph):
        raise SettingError(f"only a graph has a network to draw, and {found.name} is {evaluator}")
    graph, names, ax = evaluator.decode(found.weights), list(evaluator.names), axes(ax)
    if _is_formula(graph, len(names)):
        graph, names = _with_own_leaves(graph, names)
        places = _tree_places(graph, len(names))
    else:
        places = _places(graph, len(names))
    is_crowded = len(places) - len(graph) > _MOST_NAMES
    for number, (x, y) in places.items():
        if number < len(names) and is_crowded:
            ax.plot(x, y, ".", color="grey", markersize=3)
        elif number < len(names):
            ax.text(x, y, literal(names[number]) + " ", ha="right", va="center", size="small")
        else:
            box = {"boxstyle": "round,pad=0.4", "facecolor": "#f3f3f3", "edgecolor": "grey"}
            ax.text(x, y, _label(graph[number - len(names)]), ha="center", va="center", bbox=box)
    links = [(*link, target) for target, node in enumerate(graph, len(names)) for link in node.links]
    largest = max((abs(weight) for _, weight, _ in links), default=0) or 1
    for source, weight, target in links:
        colour, thickness = _SUBTRACTS if weight < 0 else _ADDS, 0.3 + 2.2 * (abs(weight) / largest) ** 0.5
        across, up = zip(places[source], places[target], strict=True)
        ax.plot(across, up, color=colour, linewidth=thickness, alpha=0.75, gid="link")
    keys = [Line2D([], [], color=colour, label=label) for colour, label in _KEY.items()]
    ax.legend(
        handles=keys, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=2, frameon=False, fontsize="small"
    )
    width = max(x for x, _ in places.values()) or 1
    title = f"{os.path.basename(found.name)}: from inputs to value"
    ax.set(xlim=(-0.25 * width, 1.08 * width), ylim=(0, 1), title=literal(title))
    ax.set_axis_off()
    return ax


def species_sizes(run: Run) -> dict[int, dict[str, int]]:
    """For each generation that has species, their members by their names."""
    rows = run.rows.items()
    return {at: row["species_sizes"] for at, row in rows if isinstance(row.get("species_sizes"), dict)}


def species(run: Run | PathLike, ax: Axes | None = None) -> Axes:
    """Each species' members by generation, as a band. The oldest is lowest."""
    run = load_run(run)
    if not (sizes := species_sizes(run)):
        raise SettingError(f"{run.path} has no species: the neat strategy records them")
    names, ax = dict.fromkeys(name for row in sizes.values() for name in row), axes(ax)
    bands = [[row.get(name, 0) for row in sizes.values()] for name in names]
    # Each generation is a step of width 1, so that a species that lived for only one still shows.
    edges = np.add.outer(list(sizes), [-0.5, 0.5]).ravel()
    ax.stackplot(edges, np.repeat(bands, 2, axis=1), colors=colormaps["tab20"](range(20)), linewidth=0)
    ax.margins(0)
    return by_generation(ax, "species", "individuals", name_of(run))
