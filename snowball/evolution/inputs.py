"""The saved players and books that a run depends on: loaded before it begins, and copied into its folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np

from snowball.contests.books import Openings, load_book, read_saved_book
from snowball.contests.yardstick import Yardstick, with_usual_budget
from snowball.engine.evaluators.custom import users_code
from snowball.errors import SettingError, brief
from snowball.evolution.recipe import Recipe
from snowball.players.genomes import SearchSettings
from snowball.players.player import Player, read_player
from snowball.players.runs.folder import BOOKS, YARDSTICK, named_books, named_opponents, named_yardsticks
from snowball.players.runs.population import Population, read_population
from snowball.players.specs import PlayerSpec, default_player, load_named_player, load_population, own_budget
from snowball.support.digests import code_digest

OWN_START = "start"  # as the yardstick of search settings, the player as it was
_START = "start.npz"


def _start_of(recipe: Recipe, spec: PlayerSpec | Population | None) -> tuple[Population | None, str | None]:
    """The population that a run starts from, and its name. Search settings always need a player."""
    if spec is None and not isinstance(recipe.genome, SearchSettings):
        return None, None
    given = default_player(recipe.game) if spec is None else spec
    start, name = load_population(given, recipe.game, type(recipe.genome))
    if (start.evaluator.game, start.genome.description()) != (recipe.game, recipe.genome.description()):
        raise SettingError(
            f"{name} does not fit the recipe: it is {start.evaluator.game.name} {start.genome}, "
            f"and {recipe.name} evolves {recipe.game.name} {recipe.genome}"
        )
    return start, name


def copied_names(recipe: Mapping[str, Any]) -> dict[str, object]:
    """Each file in `inputs/` that a stored recipe names, with what a study knows it by."""
    players = named_yardsticks(recipe) | named_opponents(recipe)
    return {**{file: own_budget(spec)[0] for file, spec in players.items()}, **named_books(recipe)}


@dataclass(frozen=True)
class Inputs:
    # By their files in `inputs/`.
    players: dict[str, Player]
    books: dict[str, Openings]
    yardstick: Yardstick
    # By their names in the recipe.
    opponents: dict[str, Player]
    start: Population | None = None
    started_from: str | None = None
    # The cost and the heats of the trials that chose its settings, if any did.
    trials: dict[str, Any] | None = None

    @classmethod
    def gather(
        cls,
        recipe: Recipe,
        start_from: PlayerSpec | Population | None,
        copies: Mapping[object, Path] | None = None,
    ) -> Self:
        """`copies` has the files to take for some names, whatever those names stand for now."""
        (start, started_from), copies = _start_of(recipe, start_from), copies or {}

        def find(file: str, name: str, spec: str) -> Player:
            if own_budget(spec)[1].seconds:
                raise SettingError(
                    f"a run must repeat, so {brief(spec)} cannot play by time: give a depth or nodes"
                )
            if start and isinstance(start.genome, SearchSettings) and (file, name) == (YARDSTICK, OWN_START):
                return start.genome.player(start.best).with_name(name)
            return read_player(copies[name], name) if name in copies else load_named_player(spec, recipe.game)

        books = {
            file: read_saved_book(copies[book], recipe.game)
            if book in copies
            else load_book(recipe.game, *book)
            for file, book in named_books(recipe.to_dict()).items()
        }
        return replace(cls._of(recipe, find, books), start=start, started_from=started_from)

    @classmethod
    def read(cls, recipe: Recipe, directory: Path, about: Mapping[str, Any]) -> Self:
        started_from = about.get("started_from")
        start = read_population(directory / _START) if started_from else None
        files = named_books(recipe.to_dict())
        books = {file: read_saved_book(directory / file, recipe.game) for file in files}
        inputs = cls._of(recipe, lambda file, name, _: read_player(directory / file, name), books)
        return replace(inputs, start=start, started_from=started_from, trials=about.get("trials"))

    @classmethod
    def _of(cls, recipe: Recipe, find: Callable[[str, str, str], Player], books: dict[str, Openings]) -> Self:
        table, players = recipe.to_dict(), {}
        field, opponents = named_yardsticks(table), named_opponents(table)
        for file, spec in (field | opponents).items():
            (name, own), usual = own_budget(spec), (recipe.measure if file in field else recipe.search).budget
            players[file] = with_usual_budget(find(file, name, spec), own, usual)
        yardstick = Yardstick(recipe.measure, [players[file] for file in field], books.get(BOOKS["measure"]))
        return cls(players, books, yardstick, {spec: players[file] for file, spec in opponents.items()})

    @property
    def training_book(self) -> np.ndarray | None:
        return book.positions if (book := self.books.get(BOOKS["search"])) else None

    @property
    def book_notes(self) -> list[str]:
        """What was left out of its books, and whether the last match needs more than its book has."""
        last = [self.yardstick.openings(self.yardstick.measure.final_games)] if self.yardstick.book else []
        return list(dict.fromkeys(note for book in [*self.books.values(), *last] for note in book.notes))

    def own_code(self, recipe: Recipe) -> dict[str, object]:
        """The recipe's, and that of any of these players."""
        evaluators = {
            file: users_code(each.evaluator).get("evaluator")
            for file, each in self.files().items()
            if not isinstance(each, Openings)
        }
        return recipe.own_code | {f"inputs/{file}": code for file, code in evaluators.items() if code}

    def code_digests(self, recipe: Recipe) -> dict[str, str]:
        return {setting: code_digest(code) for setting, code in self.own_code(recipe).items()}

    def files(self) -> dict[str, Player | Population | Openings]:
        start = {} if self.start is None else {_START: self.start}
        return {**self.players, **self.books, **start}
