"""Runs as one HTML page that needs no other file."""

import base64
import functools
import io
import math
import os
import string
import textwrap
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from snowball.contests.comparison import Comparison, Table
from snowball.contests.matches import pair_count
from snowball.contests.yardstick import Remeasuring
from snowball.engine.cluster.executor import Executor
from snowball.engine.compiled.threads import thread_count
from snowball.engine.evaluators.graph import Graph
from snowball.errors import SettingError, SnowballError, brief, whole_number
from snowball.players.runs.display import run_facts, settings_text
from snowball.players.runs.identity import flattened
from snowball.players.runs.run import Run, search_changes
from snowball.plots.curves import by_recipe, compare, diversity, logged_scores, standard, step_sizes, strength
from snowball.plots.heat_map import generations
from snowball.plots.pieces import kinds_of_piece, king_value, square_values
from snowball.plots.structure import network, species, species_sizes
from snowball.plots.style import HasRuns, Runs, listed, name_of
from snowball.support.files.atomic import replacing
from snowball.support.files.formats import PathLike
from snowball.support.files.outputs import check_replaceable, check_writable
from snowball.support.files.text import user_path
from snowball.support.limits import MAX_DEPTH
from snowball.support.progress import Progress
from snowball.version import __version__

_CURVE, _BOARD, _WIDE = (6.0, 3.7), (6.0, 4.8), (12.2, 4.4)
_PHONE_WIDTH, _PHONE_LETTERS = 4.2, 36
# On a screen this narrow, a plot's labels would fall below about 10 pixels.
_PHONE_PIXELS = {_CURVE: 520, _BOARD: 520, _WIDE: 900}
# Text stays text, so that the browser's fonts cover any name. The salt makes the page repeatable.
_SVG: dict[Any, str] = {"svg.fonttype": "none", "svg.hashsalt": "snowball"}
_SUMMARY = ("score", "yardstick", "recipe", "generations")


def _note(text: str) -> str:
    return f'<p class="note">{escape(text)}</p>'


def _path(run: Run) -> str:
    """With a chance to break the line after each folder."""
    return escape(str(run.path)).replace(os.sep, f"{os.sep}<wbr>")


def _svg_address(figure: Figure) -> str:
    file = io.BytesIO()
    with matplotlib.rc_context(_SVG), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(file, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(file.getvalue()).decode()


def _figure(
    draw: Callable[..., Any], subject: object, caption: str, size: tuple[float, float] = _CURVE
) -> str:
    """A plot that cannot be drawn says why, and leaves the rest of the page whole."""
    figure = Figure(figsize=size, layout="constrained")
    try:
        ax = draw(subject, figure.subplots())
    except SnowballError as error:
        return _note(f"Not drawn: {error}")
    title, full = ax.get_title().replace(r"\$", "$"), _svg_address(figure)
    # A phone gets the plot laid out again, as shrinking it would shrink its labels too.
    height = 4.3 if size == _BOARD else 3.4
    if box := ax.get_legend():
        # There is no room for it among the curves.
        for text in box.get_texts():
            text.set_text(textwrap.fill(text.get_text(), _PHONE_LETTERS + 8))
            height += 0.2 * (1 + text.get_text().count("\n"))
        box.set_loc("upper center")
        box.set_bbox_to_anchor((0.45, -0.2))
    figure.set_size_inches(_PHONE_WIDTH, height)
    ax.set_title(textwrap.fill(ax.get_title(), _PHONE_LETTERS), size="medium")
    ax.set_ylabel(textwrap.fill(ax.get_ylabel(), _PHONE_LETTERS))
    return (
        f'<figure class="{"wide" if size == _WIDE else ""}"><picture>'
        f'<source media="(max-width: {_PHONE_PIXELS[size]}px)" srcset="{_svg_address(figure)}">'
        f'<img alt="{escape(title)}" src="{full}"></picture>'
        f"<figcaption>{escape(caption)}</figcaption></figure>"
    )


def _is_evolved_at_one_ply(run: Run) -> bool:
    settings = flattened(run.recipe)
    is_one_ply = settings["search.depth"] == 1 and not settings["search.nodes"]
    return is_one_ply and settings["strategy.kind"] != "lifetime"


def _figures(run: Run, heat_map: Callable[..., Any]) -> Iterator[str]:
    if not run.generations:
        yield _note("No generation has finished yet.")
        return
    caption = "Each measured generation's best against the yardstick. A draw is a half."
    yield _figure(strength, run, caption, _WIDE)
    try:
        player = run.best()
        kinds = kinds_of_piece(player.game) if hasattr(player.game.board, "additions") else []
        changes = search_changes(run)
    except SnowballError as error:
        kinds = []
        yield _note(f"The plots that need its players are not drawn: {error}")
    else:
        caption = "Below the diagonal, blue is progress, and red is forgetting or chance."
        yield _figure(heat_map, run, caption, _BOARD)
        if changes:
            # The weights stay as they were, so their plots would say nothing.
            yield _definitions({name: "{:.3g} → {:.3g}".format(*ends) for name, ends in changes.items()})
            return
        if isinstance(player.evaluator, Graph):
            yield _figure(network, player, "The latest best. A thicker link has a larger weight.", _BOARD)
    # One ply compares only the moves of one position, so evolution leaves free whatever those share.
    if kinds and player.game.greedy and _is_evolved_at_one_ply(run):
        kinds = []
    for kind in kinds:
        caption = f"What one more {kind} adds to the latest best's value of a position."
        yield _figure(functools.partial(square_values, piece=kind), player, caption, _BOARD)
    if "king" in kinds:
        yield _figure(king_value, run, "What a king adds to the value, divided by what a man adds.", _BOARD)
    if species_sizes(run):
        yield _figure(species, run, "Each band is a species, and the oldest is lowest.")
    # A flat line says nothing. Nor does the spread of a graph's weights, which spell out its shape.
    log = {} if "shapes" in run.log else run.log
    moving = {name for name, column in log.items() if len(np.unique(column[~np.isnan(column)])) > 1}
    if moving & {"step_size", "step_taken"}:
        yield _figure(step_sizes, run, "How far a mutation moves a weight, and how far the best moved.")
    if "diversity" in moving:
        yield _figure(diversity, run, "How far the population's weights lie from their mean.")


def _definitions(facts: Mapping[str, str]) -> str:
    items = (f"<div><dt>{escape(name)}</dt><dd>{escape(fact)}</dd></div>" for name, fact in facts.items())
    return f"<dl>{''.join(items)}</dl>"


def _section(number: int, run: Run, heat_map: Callable[..., Any]) -> str:
    about = run.about
    facts = run_facts(about, run.log)
    for key in ("fitness", "search", "islands", "populations"):
        if key in about["recipe"]:
            facts[key] = settings_text(about["recipe"][key])
    if about.get("started_from"):
        facts["started from"] = str(about["started_from"])
    return (
        f'<section id="run-{number}"><h2>{_path(run)}</h2>{_definitions(facts)}'
        f'<div class="plots">{"".join(_figures(run, heat_map))}</div></section>'
    )


def _grid(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Each row's first cell is HTML, and the rest are text."""
    lines = ["".join(f"<th>{escape(name)}</th>" for name in heading)]
    for first, *figures in rows:
        named = zip(heading[1:], figures, strict=True)
        cells = "".join(f'<td data-column="{escape(name)}">{escape(cell)}</td>' for name, cell in named)
        lines.append(f"<td>{first}</td>{cells}")
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _overview(runs: list[Run]) -> str:
    rows = []
    for number, run in enumerate(runs, 1):
        log = run.log
        facts, cpu = run_facts(run.about, log), log["cpu_seconds"].sum() if "cpu_seconds" in log else math.nan
        costs = [f"{log['games'].sum():,}", "not logged" if math.isnan(cpu) else f"{cpu:,.1f}"]
        rows.append([f'<a href="#run-{number}">{_path(run)}</a>', *(facts[key] for key in _SUMMARY), *costs])
    return f"<section><h2>All runs</h2>{_grid(['run', *_SUMMARY, 'games', 'CPU seconds'], rows)}</section>"


def _table(table: Table) -> str:
    title, (heading, *rows), notes = table
    rows = [[f"<b>{escape(first)}</b>", *figures] for first, *figures in rows]
    return f"<h3>{escape(title)}</h3>{_grid(heading, rows)}{''.join(map(_note, notes))}"


def _findings(given: Runs, runs: list[Run], threads: int) -> str:
    """Who won, each group's mean, their curves, and the tests behind the verdict."""
    measured = sorted((run for run in runs if logged_scores(run).size), key=lambda run: run.recipe["seed"])
    if not measured:
        return ""
    judge: HasRuns = (
        given
        if isinstance(given, HasRuns)
        else Comparison(by_recipe(measured, at_the_end=True), Remeasuring(executor=Executor(threads)))
    )
    comparable: dict[object, dict[str, Sequence[Run]]] = {}
    for label, group in judge.runs.items():
        comparable.setdefault(standard(group[0]), {})[label] = group
    caption = "Seeds of one recipe share a line, which goes as far as the shortest of them."
    plots = "".join(
        _figure(functools.partial(compare, x="games"), each, caption, _WIDE)
        for each in comparable.values()
        if sum(map(len, each.values())) > 1
    )
    means, *tests = map(_table, judge.tables())
    return (
        f'<section><h2>Verdict</h2><p class="verdict">{escape(judge.verdict)}</p>{means}'
        f'<div class="plots">{plots}</div>{"".join(tests)}</section>'
    )


def _is_page(path: Path) -> bool:
    return path.suffix.lower() in (".html", ".htm")


def report(
    runs: Runs,
    out: PathLike = "report.html",
    *,
    depth: int | None = None,
    games: int = 40,
    threads: int | None = None,
    progress: bool = False,
) -> Path:
    """Write every plot of one run or several to an HTML page. `depth` and `games` are for the heat maps."""
    found = listed(runs)
    # Checked here, as a plot's own complaint would only become a note on the page.
    pair_count("games", games)
    if depth is not None:
        whole_number("depth", depth, 1, MAX_DEPTH)
    heat_map = functools.partial(generations, depth=depth, games=games, threads=thread_count(threads))
    if not isinstance(out, str | os.PathLike) or not _is_page(Path(out)):
        raise SettingError(f"a report's file name must end in .html, not {brief(str(out), 200)}")
    path = user_path(out)
    check_writable([path])
    check_replaceable(path, "a report", r"(?s)<!doctype html>.*Snowball report</title>")
    template = string.Template(Path(__file__).with_name("page.html").read_text(encoding="utf-8"))
    title = name_of(found[0]) if len(found) == 1 else f"{len(found)} runs"
    with replacing(path) as file, Progress(len(found), "runs", shown=progress) as bar:
        sections = [_findings(runs, found, thread_count(threads)), _overview(found)] if len(found) > 1 else []
        for number, run in enumerate(found, 1):
            sections.append(_section(number, run, heat_map))
            bar.show(number)
        page = template.substitute(title=escape(title), sections="\n".join(sections), version=__version__)
        file.write(page.encode(errors="replace"))
    return path
