"""What happens after each generation. A user's callbacks run between the measuring and the storing."""

import time
from typing import Any

from snowball.contests.matches import match
from snowball.engine.cluster.executor import Executor
from snowball.errors import SettingError, brief
from snowball.evolution.generation import Callback, Generation
from snowball.evolution.own_code import check_arguments
from snowball.evolution.recipe import Recipe
from snowball.players.player import Player
from snowball.players.runs.log import COLUMNS, Row
from snowball.players.runs.record import as_stored
from snowball.players.runs.writer import RunWriter
from snowball.support.progress import Progress

_OURS = (*COLUMNS, "cpu_seconds")


class Measuring:
    """Plays the best against the yardstick, when that is due."""

    def __init__(self, recipe: Recipe, yardstick: Player, executor: Executor) -> None:
        self._measure, self._yardstick, self._executor = recipe.measure, yardstick, executor

    def figures(self, best: Player, generation: int, is_last: bool) -> Row:
        # The last match has `snowball match`'s own seed, so that command repeats it.
        games, seed = (self._measure.final_games, 0) if is_last else (self._measure.games, generation)
        result = match(
            best,
            self._yardstick,
            games=games,
            seed=seed,
            opening_plies=self._measure.opening_plies,
            random_moves=self._measure.random_moves,
            threads=self._executor.threads,
            scheduler=self._executor.client,
        )
        low, high = result.interval
        figures = {"score": result.score, "score_low": low, "score_high": high, "score_games": result.games}
        return figures | {"kernel_seconds": result.kernel_seconds}

    def __call__(self, event: Generation) -> None:
        if event.is_last or event.generation == 1 or event.generation % self._measure.every == 0:
            figures = self.figures(event.best, event.generation, event.is_last)
            figures["kernel_seconds"] += event.row["kernel_seconds"]
            event.row |= figures


class UsersCallbacks:
    """Each one hears every generation, and may add to its row. The run's own figures stay as they are."""

    def __init__(self, given: Any) -> None:
        self._callbacks: list[Callback] = (
            [] if given is None else list(given) if isinstance(given, list | tuple) else [given]
        )
        for callback in self._callbacks:
            if not callable(callback) or isinstance(callback, type):
                raise SettingError(f"a callback is a function of the generation, not {brief(callback)}")
            check_arguments("a callback", callback, ("event",))

    def __call__(self, event: Generation) -> bool:
        ours = {name: event.row[name] for name in _OURS if name in event.row}
        answers = [callback(event) for callback in self._callbacks]
        added = {name: value for name, value in event.row.items() if name not in _OURS}
        try:
            event.row = ours | as_stored(added)
        except (TypeError, AttributeError):
            raise SettingError(f"a row takes numbers or text by name, not {brief(added)}") from None
        return any(answers)


class Storing:
    def __init__(self, recipe: Recipe, writer: RunWriter) -> None:
        self._every, self._writer, self._began = recipe.population_every, writer, time.perf_counter()

    def __call__(self, event: Generation) -> None:
        self._writer.write_best(event.generation, event.best)
        if self._every and (event.is_last or event.generation % self._every == 0):
            self._writer.write_population(event.population)
        event.row["seconds"] = time.perf_counter() - self._began
        self._began += event.row["seconds"]
        self._writer.write_row(event.row)


class Showing:
    """The bar counts whatever limits the run: generations, or its budget."""

    def __init__(self, progress: Progress, yardstick: str, done: float, column: str | None) -> None:
        self._progress, self._yardstick, self._done, self._column = progress, yardstick, done, column
        self._speed, self._score = 0.0, ""

    def __call__(self, event: Generation) -> None:
        row = event.row
        latest = (row["games"] + row.get("score_games", 0)) / row["seconds"]
        self._speed = 0.9 * self._speed + 0.1 * latest if self._speed else latest
        if "score" in row:
            self._score = f"{row['score']:.0%} vs {self._yardstick}, "
        self._done += row[self._column] if self._column else 1
        self._progress.show(int(self._done), f"{self._score}{self._speed:,.0f} games/s")
