"""The populations of a run, as its recipe describes them: the main one, its islands, and any others."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from snowball.engine.evaluators.graph import Graph
from snowball.errors import SettingError, brief, unknown
from snowball.evolution.fitness import Fitness, read_fitness
from snowball.evolution.strategies.base import Strategy
from snowball.evolution.strategies.choice import read_strategy
from snowball.players.genomes import Genome
from snowball.players.runs.folder import MAIN
from snowball.support import limits
from snowball.support.settings import Generations, as_table, between, read_table

_MOST = 64
# A name is part of a file's, and `games.source` has some of its own.
_NAME = re.compile(r"(?!(main|island_\d+|peers|hall|fixed|newcomers)$)[a-z][a-z0-9_]{0,30}")


@dataclass(frozen=True)
class Islands:
    """`count` populations like the main one stand in a ring, with any others that are islands.

    Each `interval` generations, each sends copies of its fittest to the next.
    """

    count: Annotated[int, between(1, _MOST)] = 1
    interval: Generations = 10
    migrants: Annotated[int, between(0, limits.MAX_POPULATION)] = 1


@dataclass(frozen=True)
class Other:
    """An entry of `[populations]`."""

    strategy: Any = None
    fitness: Any = None
    island: bool = False


class Design(NamedTuple):
    """How one population evolves."""

    strategy: Strategy
    fitness: Fitness
    is_island: bool = True


def _other(name: str, table: object, main: Design) -> tuple[Design, dict[str, Any]]:
    """Its design, and its table as it is stored: whatever does not follow the main population, in full."""
    given = read_table(Other, f"populations.{name}", table)
    changes = given.strategy or {}
    usual = main.strategy.table()
    if "kind" in changes:
        # Another kind still follows the main one in what was chosen for the game and the length.
        alone = read_strategy(changes)
        is_alike = (alone.usual_fitness, alone.learns) == (main.strategy.usual_fitness, main.strategy.learns)
        shared = {"sigma", "anneal", *["rate"] * is_alike} & alone.table().keys() - changes.keys()
        usual = {key: usual[key] for key in shared if key in usual and not alone.is_users}
        changes = {key: value for key, value in alone.table().items() if key not in usual}
    strategy = read_strategy(usual | (given.strategy or {}))
    stored = {"island": given.island, "strategy": changes}
    if given.fitness is None and strategy.usual_fitness == main.strategy.usual_fitness:
        return Design(strategy, main.fitness, given.island), stored
    fitness = read_fitness(given.fitness or {}, strategy.usual_fitness)
    return Design(strategy, fitness, given.island), stored | {"fitness": as_table(fitness)}


def read_populations(
    main: Design, islands: Islands, tables: object
) -> tuple[dict[str, Design], dict[str, Any]]:
    """Every population by name, the main one first; and `[populations]` as it is stored."""
    if not isinstance(tables, Mapping) or len(tables) > _MOST:
        raise SettingError(f"populations must hold at most {_MOST} tables by name, not {brief(tables)}")
    designs = {MAIN: main} | {f"island_{number}": main for number in range(2, islands.count + 1)}
    stored = {}
    for name, table in tables.items():
        if not _NAME.fullmatch(name):
            raise SettingError(
                f"a population cannot be called {brief(name)}: give it a short word of its own, in lower case"
            )
        try:
            designs[name], stored[name] = _other(name, table, main)
        except SettingError as error:
            raise SettingError(f"in the population {name}, {error}") from None
    return designs, stored


def rival_of(name: str, designs: Mapping[str, Design]) -> str:
    """Unless it names one, an island meets the first population that is none, and that meets the main one."""
    others = [each for each in designs if each != name]
    if not others:
        raise SettingError("rivals are another population's individuals: add one to [populations]")
    across = [each for each in others if designs[each].is_island != designs[name].is_island]
    if (rival := designs[name].fitness.rival or (across or others)[0]) not in others:
        raise unknown(f"rival for {name}", rival, others)
    return rival


def ring_of(designs: Mapping[str, Design], islands: Islands) -> list[str]:
    """The populations that trade migrants."""
    ring = [name for name, design in designs.items() if design.is_island]
    return ring if len(ring) > 1 and islands.migrants else []


def check_populations(designs: Mapping[str, Design], islands: Islands, genome: Genome) -> None:
    size = sum(design.strategy.size for design in designs.values())
    if size > limits.MAX_POPULATION or size * genome.size > limits.MAX_POPULATION_WEIGHTS:
        raise SettingError(
            f"a population of {size:,} with {genome.size:,} weights each is past the limits of "
            f"{limits.MAX_POPULATION:,} individuals and {limits.MAX_POPULATION_WEIGHTS:,} weights in all"
        )
    met = {rival_of(name, designs) for name in designs if "rivals" in designs[name].fitness.meetings}
    has_learners = any(design.strategy.learns for design in designs.values())
    for name, (strategy, fitness, _) in designs.items():
        fitness.check(strategy.size)
        if not fitness.meetings and name not in met:
            raise SettingError(f"nobody plays the population {name}: give its fitness some rounds")
        if has_learners and fitness.follows_results:
            raise SettingError(
                "a learner takes its games in one batch, so no pairings can follow their results"
            )
        if "newcomers" in fitness.meetings and isinstance(genome.evaluator, Graph):
            raise SettingError("newcomers have random weights, which would not make a graph")
    for name in ring_of(designs, islands):
        designs[name].strategy.check_takes_migrants()
