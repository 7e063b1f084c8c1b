"""Taking a run folder from its checkpoint to its last generation."""

import math
import time
from collections.abc import Callable

from snowball.errors import SettingError, WriteError
from snowball.evolution.breeder import Breeder
from snowball.evolution.callbacks import Measuring, Showing, Storing, UsersCallbacks
from snowball.evolution.driver import State
from snowball.evolution.generation import Generation
from snowball.evolution.inputs import Inputs
from snowball.evolution.old_runs import check_unrecorded
from snowball.evolution.recipe import Recipe
from snowball.players.runs.checkpoints import Checkpoint
from snowball.players.runs.log import Row
from snowball.players.runs.writer import RunWriter
from snowball.support.progress import Progress

_CHECKPOINT_SECONDS = 1.0
# A large state is written less often, so that it takes at most this share of the time.
_CHECKPOINT_SHARE = 0.05


class Loop:
    def __init__(self, recipe: Recipe, inputs: Inputs, breeder: Breeder, writer: RunWriter) -> None:
        self.recipe, self.inputs, self.breeder, self.writer = recipe, inputs, breeder, writer
        self.measuring = Measuring(recipe, inputs.yardstick, breeder.executor)
        self.spent = {"games": 0.0, "cpu_seconds": 0.0}
        self._unsaved: tuple[int, Callable[[], State]] | None = None
        self._checkpoint_due = time.perf_counter() + _CHECKPOINT_SECONDS

    def _restore(self) -> int:
        """Returns the generation that the run goes on from."""
        writer, total, start = self.writer, self.recipe.generations, self.breeder.best
        done = writer.checkpoint.generation if writer.checkpoint else 0
        if (reached := max(done, writer.logged)) > total:
            raise SettingError(
                f"{writer.folder.path} already has {reached} generations: generations is the total, "
                f"so it cannot be {total}"
            )
        if writer.checkpoint and done:
            if not writer.folder.record.exists():
                check_unrecorded(self.recipe, writer)
            self.breeder.restore(writer.checkpoint.state, done)
        writer.rewind(done)
        if done == 0:
            writer.write_best(0, start)
            writer.write_checkpoint(Checkpoint(0, self.breeder.snapshot()()))
        if writer.start_row is None:
            writer.write_row({"generation": 0} | self.measuring.figures(start, 0, is_last=False))
        for row in writer.rows:
            self._charge(row)
        return done

    def _charge(self, row: Row) -> None:
        for name in self.spent:
            self.spent[name] += row.get(name) or 0

    def _is_last(self, row: Row) -> bool:
        return row["generation"] == self.recipe.generations or self.recipe.budget.is_spent(self.spent, row)

    def _close(self, row: Row) -> None:
        """A run that was stopped, and now ends where it stands, still owes its last match."""
        if row.get("score_games") != self.recipe.measure.final_games:
            figures = self.measuring.figures(self.breeder.best, row["generation"], is_last=True)
            self.writer.write_row(row | figures | {"kernel_seconds": row.get("kernel_seconds")})

    def _cpu_clock(self) -> float:
        return time.process_time() + self.breeder.executor.worker_seconds

    def _breed(self, generation: int) -> Generation:
        began = self._cpu_clock()
        event = self.breeder.step(generation)
        event.row["cpu_seconds"] = self._cpu_clock() - began
        self._charge(event.row)
        event.is_last = self._is_last(event.row)
        return event

    def _save(self) -> None:
        if self._unsaved:
            (generation, state), began = self._unsaved, time.perf_counter()
            self.writer.write_checkpoint(Checkpoint(generation, state()))
            self._unsaved, now = None, time.perf_counter()
            self._checkpoint_due = now + max(_CHECKPOINT_SECONDS, (now - began) / _CHECKPOINT_SHARE)

    def run(self, users_callbacks: UsersCallbacks, shown: bool) -> None:
        done = self._restore()
        last_row = next(
            (row for row in self.writer.rows[-1:] if row["generation"] == done), {"generation": done}
        )
        if done and self._is_last(last_row):
            self._close(last_row)
            return
        # Compile first, so that the bar's rate and the budget are those of the games.
        self.breeder.warm_up(self.inputs.yardstick)
        column, total, unit = self.recipe.budget.bar or (None, self.recipe.generations, "gen")
        so_far = self.spent[column] if column else done
        storing = Storing(self.recipe, self.writer)
        try:
            with Progress(math.ceil(total), unit, int(so_far), shown) as progress:
                showing = Showing(progress, self.inputs.yardstick.name, so_far, column)
                for generation in range(done + 1, self.recipe.generations + 1):
                    event = self._breed(generation)
                    self.measuring(event)
                    if users_callbacks(event) and not event.is_last:
                        event.is_last, event.row["stopped"] = True, "by a callback"
                        self.measuring(event)
                    storing(event)
                    self._unsaved = generation, self.breeder.snapshot()
                    if event.is_last or time.perf_counter() >= self._checkpoint_due:
                        self._save()
                    showing(event)
                    if event.is_last:
                        return
        except WriteError:
            raise
        except BaseException:
            self._save()
            raise
