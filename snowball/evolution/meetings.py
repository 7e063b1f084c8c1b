"""One generation's games. Every population's meetings, with any opponents, are played as one batch.

Only pairings that follow the results need more: a batch for each further round.
"""

import contextlib
from collections.abc import Mapping, Sequence

import numpy as np

from snowball.engine.arena.batches import Played, join_records, joined
from snowball.engine.arena.openings import random_openings
from snowball.engine.arena.pairings import Pairings
from snowball.engine.search.noise import MirroredPairs
from snowball.engine.search.records import FIXTURE
from snowball.engine.search.workspace import PlayerGroup
from snowball.errors import SettingError
from snowball.evolution.deme import Deme
from snowball.evolution.games import Games
from snowball.evolution.inputs import Inputs
from snowball.evolution.populations import rival_of
from snowball.evolution.recipe import Recipe
from snowball.evolution.self_play import played_openings
from snowball.evolution.strategies.base import Candidates
from snowball.players.player import group_of
from snowball.players.runs.folder import MAIN
from snowball.support.limits import MAX_GAMES

NO_GAMES = Played(np.zeros(0, FIXTURE), None, 0, 0)
# Of a newcomer to a Nash hall with each member, each with both colours.
TRIAL_OPENINGS = 8


class Meetings:
    """Players are numbered as they are entered, the populations first. `batches` has all that was played."""

    def __init__(self, recipe: Recipe, inputs: Inputs, demes: Mapping[str, Deme]) -> None:
        self._recipe, self._inputs, self._demes, self._main = recipe, inputs, demes, demes[MAIN].context
        self._groups: list[PlayerGroup] = []
        self._sources: list[str] = []
        self._numbers = {name: self._enter(name, [self._group(demes[name].candidates)]) for name in demes}
        self._random = {name: deme.context.stream("games") for name, deme in demes.items()}
        self._played, self.batches = NO_GAMES, list[Played]()

    def _group(self, vectors: Candidates) -> PlayerGroup:
        return self._main.genome.group(vectors, self._recipe.search.budget)

    def _enter(self, source: str, groups: Sequence[PlayerGroup]) -> np.ndarray:
        start = len(self._sources)
        self._groups += groups
        self._sources += [source] * sum(map(len, groups))
        return np.arange(start, len(self._sources))

    def games_of(self, name: str) -> Games:
        numbers = self._numbers[name]
        return Games(self._recipe.game, self._played, len(numbers), int(numbers[0]), self._sources)

    def play(self) -> None:
        demes, rounds = self._demes, []
        keep = any(deme.strategy.learns for deme in demes.values())
        last = max(
            d.fitness.meetings.get("peers", 1) if d.fitness.follows_results else 1 for d in demes.values()
        )
        for number in range(last):
            fixtures = join_records([self._fixtures(name, number) for name in demes])
            if (total := len(self._played.games) + len(fixtures)) > MAX_GAMES:
                raise SettingError(f"this generation has {total:,} games or more; the limit is {MAX_GAMES:,}")
            if len(fixtures):
                rounds.append(self._play(self._groups, fixtures, keep))
                self._played = joined(rounds) if len(rounds) > 1 else rounds[0]
        for name, deme in demes.items():
            deme.context.played, deme.context.first_player = self._played, int(self._numbers[name][0])

    def _fixtures(self, name: str, number: int) -> np.ndarray:
        """Of one population in one batch."""
        deme, ours, random = self._demes[name], self._numbers[name], self._random[name]
        fitness, parts = deme.fitness, []
        for source, rounds in fitness.meetings.items():
            if source == "peers" and fitness.follows_results and number < rounds:
                with deme.context.seeded(f"round {number} "):
                    pairings = fitness.own_round(len(ours), random, games=self.games_of(name))
                parts.append(pairings.renumbered(ours))
            elif source == "peers" and number == 0:
                with deme.context.seeded("pairings") if fitness.pairings else contextlib.nullcontext():
                    parts.append(fitness.among_peers(len(ours), random).renumbered(ours))
            elif number == 0:
                theirs, pairings = self._outsiders(name, source, rounds)
                parts.append(pairings.renumbered(np.concatenate([ours, theirs])))
        pairings = Pairings.joined(parts)
        return pairings.fixtures(self._openings(pairings.opening_count, random), random, fitness.both_colours)

    def _outsiders(self, name: str, source: str, rounds: int) -> tuple[np.ndarray, Pairings]:
        """Their numbers, and who meets which of them."""
        deme, size, random = self._demes[name], len(self._numbers[name]), self._random[name]
        fitness, genome = deme.fitness, self._main.genome
        # Those who are compared share their luck: the halves of a pair, or else everyone.
        groups = size // 2 if fitness.kind == "pairs" else 1
        if source == "hall":
            theirs = self._enter(source, [self._group(deme.hall.members)])
            met = deme.hall.draw(groups * rounds, random).reshape(groups, rounds)
        elif source == "fixed":
            players = [self._inputs.opponents[spec] for spec in fitness.opponents or ()]
            theirs = self._enter(source, list(map(group_of, players)))
            met = np.tile(np.arange(len(theirs)), (groups, rounds))
        elif source == "newcomers":
            fresh = np.array([genome.initial_vector(random) for _ in range(rounds)])
            fresh += np.float32(fitness.spread or 0) * random.standard_normal(fresh.shape, np.float32)
            theirs, met = self._enter(source, [self._group(fresh)]), np.tile(np.arange(rounds), (groups, 1))
        else:
            # Rivals are judged by these games too, so each gets its share. Each keeps one opening for a lap.
            theirs = random.permutation(self._numbers[rival_of(name, self._recipe.populations)])
            is_paired = fitness.kind == "pairs" or isinstance(deme.candidates, MirroredPairs)
            groups = size // 2 if is_paired else size
            met = np.arange(groups * rounds).reshape(groups, rounds) % len(theirs)
            pairings, laps = Pairings.gauntlet(size, met), np.tile(np.arange(rounds) // len(theirs), size)
            return theirs, pairings._replace(opening=pairings.second - size + laps * len(theirs))
        return theirs, Pairings.gauntlet(size, met)

    def trial(self, name: str, vectors: np.ndarray) -> np.ndarray:
        """The last row's score against each of the others."""
        random, others = self._random[name], len(vectors) - 1
        pairings = Pairings.gauntlet(others, np.zeros((1, TRIAL_OPENINGS), int))
        fixtures = pairings.fixtures(self._openings(TRIAL_OPENINGS, random), random)
        games = Games(self._recipe.game, self._play([self._group(vectors)], fixtures), others)
        return (1 - games.mean(games.result)) / 2

    def _openings(self, count: int, random: np.random.Generator) -> np.ndarray:
        search, book = self._recipe.search, self._inputs.training_book
        if not (isinstance(search.random_plies, int) and count):
            return random_openings(self._recipe.game, count, search.opening_plies, random, book)
        best = self._group(self._demes[MAIN].strategy.best[None])
        openings, played = played_openings(
            self._main.executor, best, count, search.opening_plies, search.random_plies, random, book
        )
        self.batches.append(played)
        return openings

    def _play(self, groups: Sequence[PlayerGroup], fixtures: np.ndarray, keep: bool = False) -> Played:
        search = self._recipe.search
        played = self._main.executor.play(
            groups,
            fixtures,
            max_plies=search.max_plies,
            keep=keep,
            random_moves=search.random_moves,
            quiet_plies=search.quiet_plies,
        )
        self.batches.append(played)
        return played
