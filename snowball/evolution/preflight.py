"""What is checked before a run does any work, so that a mistake costs no time and leaves no folder."""

import contextlib
import sys
from collections.abc import Mapping
from pathlib import Path

import psutil

from snowball.engine.evaluators.nnue import Nnue
from snowball.engine.search.records import FIXTURE, STEP
from snowball.errors import SettingError, whole_number
from snowball.evolution.inputs import Inputs
from snowball.evolution.length import is_auto
from snowball.evolution.recipe import Recipe
from snowball.players.runs.population import Population
from snowball.players.specs import PlayerSpec, load_population
from snowball.support.limits import MAX_ARCHIVE_BYTES, MAX_GENERATIONS

# While a generation is made, its arrays stand about this many times.
_COPIES = 3
_WEIGHT_BYTES = 4


def _memory() -> tuple[int, str]:
    """The bytes that a run may use, and what limits them. A batch system or a container may."""
    limits = [(psutil.virtual_memory().total, "this machine has")]
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process()
        if (most := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            left = most - process.memory_info().vms
            limits.append((left, f"this process's limit of {most / 1e9:,.1f} GB leaves"))
    with contextlib.suppress(OSError, ValueError):
        group = Path("/proc/self/cgroup").read_text().strip().rpartition("::")[2]
        limits.append((int(Path(f"/sys/fs/cgroup{group}/memory.max").read_text()), "this job may use"))
    return min(limits)


def check_memory(recipe: Recipe) -> None:
    designs, each = recipe.populations.values(), _WEIGHT_BYTES * recipe.genome.size
    generations = MAX_GENERATIONS if is_auto(recipe.generations) else recipe.generations
    hall = sum(min(f.size, generations // f.interval + 1) for _, f, _ in designs if f.size and f.interval)
    moves = recipe.search.max_plies * any(strategy.learns for strategy, _, _ in designs)
    games = sum(fitness.games(strategy.size) for strategy, fitness, _ in designs)
    size = sum(strategy.size + fitness.meetings.get("newcomers", 0) for strategy, fitness, _ in designs)
    needs = {
        f"{games:,} games a generation": games * (_COPIES * FIXTURE.itemsize + moves * STEP.itemsize),
        f"a population of {size:,}": max(strategy.copies for strategy, _, _ in designs) * size * each,
        f"a hall of fame of {hall:,}": _COPIES * hall * each,
    }
    total, (room, holder) = sum(needs.values()), _memory()
    if total > room:
        raise SettingError(
            f"this recipe needs about {total / 1e9:,.1f} GB of memory, mostly for "
            f"{max(needs, key=needs.__getitem__)}, and {holder} {room / 1e9:,.1f} GB"
        )
    if hall * each > MAX_ARCHIVE_BYTES:
        raise SettingError(
            f"a hall of fame of {hall:,} would not fit a checkpoint's {MAX_ARCHIVE_BYTES:,} bytes"
        )


def fitted_to_start(recipe: Recipe, start_from: PlayerSpec | Population | None) -> Recipe:
    """A start fixes an open network, and the size of an `nnue`, so that any champion will do."""
    if start_from is not None and "evaluator" in recipe.open:
        return recipe.replace(evaluator=load_population(start_from, recipe.game)[0].genome.description())
    if start_from is None or not isinstance(recipe.evaluator, Nnue) or "evaluator.hidden" in recipe.stated:
        return recipe
    start, name = load_population(start_from, recipe.game)
    if not isinstance(start.evaluator, Nnue) or start.evaluator.shapes == recipe.evaluator.shapes:
        return recipe
    print(f"{name} is {start.evaluator}, so the run keeps that size.", file=sys.stderr)
    return recipe.replace(evaluator=start.evaluator.description())


def checked_inputs(
    recipe: Recipe, start_from: PlayerSpec | Population | None, copies: Mapping[object, Path] | None = None
) -> Inputs:
    """Load the players, compile any own code, and see that the last match can be played."""
    check_memory(recipe)
    # Not in `Recipe`, as a study may add the count to a recipe that has the rest.
    is_alone = sum(design.is_island for design in recipe.populations.values()) == 1
    migrates = recipe.gives("islands.interval") or recipe.gives("islands.migrants")
    if is_alone and migrates and not recipe.gives("islands.count"):
        raise SettingError("[islands] does not say how many there are: give islands.count")
    inputs = Inputs.gather(recipe, start_from, copies)
    for player in inputs.players.values():
        player.evaluator.verify()
    recipe.evaluator.verify()
    measure = recipe.measure
    if measure.opening_plies is not None:
        whole_number("measure.opening_plies", measure.opening_plies, 0, recipe.game.opening_plies)
    for key in (each for each in ("games", "final_games") if f"measure.{each}" not in recipe.open):
        try:
            inputs.yardstick.openings(getattr(measure, key))
        except SettingError as error:
            raise SettingError(f"measure.{key}: {error}") from None
    return inputs
