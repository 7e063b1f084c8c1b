"""NEAT (Stanley and Miikkulainen, 2002), with neat-python's genomes, species and reproduction."""

import copy
import importlib
import itertools
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Annotated, Any

import numpy as np

from snowball.engine.evaluators.graph import Graph, Node
from snowball.errors import SettingError
from snowball.evolution.strategies.base import NO_PARENT, Context, Figures
from snowball.evolution.strategies.graphs import GraphStrategy
from snowball.support.limits import MAX_POPULATION
from snowball.support.settings import Chance, Individuals, StepSize, between

# Each of neat-python's activations as the graph's operation, and the factor that it puts on its sum.
_ACTIVATIONS = {"identity": ("sum", 1.0), "relu": ("relu", 1.0), "tanh": ("tanh", 2.5)}
_OUTPUT, _MATERIAL = 0, -1
_ELITES = 2
_THRESHOLD_STEP = 1.1


def _neat() -> Any:
    try:
        return importlib.import_module("neat")
    except ImportError:
        raise SettingError("the neat strategy needs neat-python: pip install 'snowball[neat]'") from None


def graph_of(genome: Any, config: Any) -> list[Node]:
    """The nodes that reach the output, in the order in which neat-python evaluates them."""
    network = _neat().nn.FeedForwardNetwork.create(genome, config)
    places, graph = {key: place for place, key in enumerate(network.input_nodes)}, []
    for key, _, _, bias, response, links in network.node_evals:
        operation, factor = _ACTIVATIONS[genome.nodes[key].activation]
        terms = sorted((places[source], factor * response * weight) for source, weight in links)
        graph.append(Node(operation, factor * bias, terms))
        places[key] = len(places)
    return graph


def _genome_as_data(genome: Any) -> Any:
    nodes, connections = genome.nodes.values(), genome.connections.values()
    return genome.key, list(map(vars, nodes)), list(map(vars, connections))


def _genome_from_data(config: Any, key: int, nodes: list[Any], connections: list[Any]) -> Any:
    genome = _neat().DefaultGenome(key)
    for fields in nodes:
        gene = genome.nodes[fields["key"]] = config.node_gene_type(fields["key"])
        vars(gene).update(fields)
    for fields in connections:
        ends = tuple(fields["key"])
        gene = genome.connections[ends] = config.connection_gene_type(ends, fields["innovation"])
        vars(gene).update(fields, key=ends)
    return genome


def _gene(name: str, mean: float, sigma: float, rate: float) -> dict[str, Any]:
    settings = {"init_mean": mean, "init_stdev": sigma, "mutate_power": sigma, "mutate_rate": rate}
    settings |= {"replace_rate": 0, "min_value": -4, "max_value": 4}
    return {f"{name}_{key}": value for key, value in settings.items()}


def spawn_counts(fitness: list[float], sizes: list[int], population: int, least: int) -> list[int]:
    """Each species' next size. neat-python takes at most one from each, and fails if that leaves too many."""
    counts = _neat().DefaultReproduction.compute_spawn(fitness, sizes, population, least)
    largest_first = itertools.cycle(sorted(range(len(counts)), key=lambda each: -counts[each]))
    while sum(counts) > population:
        each = next(largest_first)
        counts[each] = max(least, counts[each] - 1)
    return counts


@dataclass
class _Crowding:
    """In place of stagnation, which needs an absolute fitness: past `room` species, the weakest die out."""

    room: int

    def update(self, species_set: Any, *_: object) -> list[tuple[int, Any, bool]]:
        ranked = sorted(species_set.species.values(), key=lambda each: -np.mean(each.get_fitnesses()))
        return [(each.key, each, rank >= self.room) for rank, each in enumerate(ranked)]


@dataclass
class Neat(GraphStrategy):
    """Founders count material, with a weak link from a share `connected` of the other inputs."""

    kind = "neat"

    population: Annotated[int, between(2 * _ELITES, MAX_POPULATION)] = 64
    species: Individuals = 4
    survival: Chance = 0.25
    connected: Chance = 1.0
    sigma: StepSize = 0.03
    mutation: Chance = 0.5
    add_node: Chance = 0.15
    add_link: Chance = 0.4
    delete_node: Chance = 0.02
    delete_link: Chance = 0.05

    def check_room(self, evaluator: Graph) -> None:
        _neat()
        if self.species > (most := self.population // (2 * _ELITES)):
            raise SettingError(f"a population of {self.population} has room for at most {most} species")
        inputs = len(evaluator.names)
        if evaluator.links < (links := min(round(self.connected * inputs) + 1, inputs)):
            raise SettingError(
                f"founders have {links} links: raise evaluator.links or lower strategy.connected"
            )

    def _configuration(self) -> SimpleNamespace:
        """neat-python's own `Config` reads only files."""
        neat = _neat()
        genome = {
            "num_inputs": len(self.evaluator.names),
            "num_hidden": 0,
            "num_outputs": 1,
            "feed_forward": "true",
            "initial_connection": f"partial_direct {self.connected}",
            "compatibility_disjoint_coefficient": 1,
            "compatibility_weight_coefficient": 0.5,
            "node_add_prob": self.add_node,
            "node_delete_prob": self.delete_node,
            "conn_add_prob": self.add_link,
            "conn_delete_prob": self.delete_link,
            "single_structural_mutation": "false",
            "activation_options": "relu tanh",
            "activation_mutate_rate": 0.02,
            "aggregation_options": "sum",
            "aggregation_mutate_rate": 0,
            "enabled_default": "true",
            "enabled_mutate_rate": 0.01,
            **_gene("weight", 0, self.sigma, self.mutation),
            **_gene("bias", 0, self.sigma, self.mutation),
            **_gene("response", 1, 0, 0),
        }
        return SimpleNamespace(
            genome_type=neat.DefaultGenome,
            genome_config=neat.DefaultGenome.parse_config(genome),
            species_set_config=neat.DefaultSpeciesSet.parse_config({"compatibility_threshold": 1}),
            reproduction_config=neat.DefaultReproduction.parse_config(
                {"elitism": _ELITES, "survival_threshold": self.survival, "min_species_size": 2 * _ELITES}
            ),
        )

    def start(self, context: Context) -> None:
        super().start(context)
        neat, config = _neat(), self._configuration()
        self.config, reporters = config, neat.reporting.ReporterSet()
        self.niches = neat.DefaultSpeciesSet(config.species_set_config, reporters)
        crowding = _Crowding(self.species)
        self.breeding = neat.DefaultReproduction(config.reproduction_config, reporters, crowding)
        self.breeding.compute_spawn = spawn_counts
        self.genomes = self.breeding.create_new(config.genome_type, config.genome_config, self.population)
        for genome in self.genomes.values():
            innovation = self.breeding.innovation_tracker.get_innovation_number(
                _MATERIAL, _OUTPUT, "initial_connection"
            )
            genome.add_connection(config.genome_config, _MATERIAL, _OUTPUT, 1.0, True, innovation)
        self.before: dict[Any, Any] = {}

    def _graph(self, genome: Any) -> list[Node]:
        """A child that has outgrown the evaluator becomes its first parent's twin."""
        genome.nodes[_OUTPUT].activation = "identity"
        if self.evaluator.has_room_for(graph := graph_of(genome, self.config)):
            return graph
        parent = self.before[self.breeding.ancestors[genome.key][0]]
        genome.nodes, genome.connections = copy.deepcopy((parent.nodes, parent.connections))
        return graph_of(genome, self.config)

    def ask(self) -> np.ndarray:
        candidates = self.enter([self._graph(genome) for genome in self.genomes.values()])
        self.niches.speciate(self.config, self.genomes, self.context.generation)
        rows, ancestors = {key: row for row, key in enumerate(self.before)}, self.breeding.ancestors
        parents = ((key, None) if key in rows else ancestors[key] or (None, None) for key in self.genomes)
        self.lineage = np.array([[rows.get(key, NO_PARENT) for key in pair] for pair in parents])
        ancestors.clear()
        return candidates

    def tell(self, fitness: np.ndarray) -> Figures:
        for genome, merit in zip(self.genomes.values(), self.merits(fitness).tolist(), strict=True):
            genome.fitness = merit
        sizes = {str(key): len(each.members) for key, each in sorted(self.niches.species.items())}
        # How alike a species is follows how many there are, as the genomes' distances grow with them.
        excess = int(np.sign(len(sizes) - self.species))
        self.config.species_set_config.compatibility_threshold *= _THRESHOLD_STEP**excess
        self.before = self.genomes
        self.genomes = self.breeding.reproduce(
            self.config, self.niches, self.population, self.context.generation
        )
        best = self.evaluator.decode(self.best)
        return self.figures() | {
            "hidden_nodes": len(best) - 1,
            "links": sum(len(node.links) for node in best),
            "species": len(sizes),
            "species_sizes": sizes,
        }

    def _counters(self) -> list[tuple[Any, str]]:
        """Where neat-python numbers its genomes, species and nodes."""
        return [
            (self.breeding, "genome_indexer"),
            (self.niches, "indexer"),
            (self.config.genome_config, "node_indexer"),
        ]

    def population_as_data(self) -> Any:
        counts = []
        for owner, name in self._counters():
            # A counter can be read only by drawing from it.
            counts.append(getattr(owner, name) and next(getattr(owner, name)))
            if counts[-1] is not None:
                setattr(owner, name, itertools.count(counts[-1]))
        return {
            "genomes": [_genome_as_data(genome) for genome in self.genomes.values()],
            "before": [_genome_as_data(genome) for genome in self.before.values()],
            "ancestors": list(self.breeding.ancestors.items()),
            "representatives": [(key, each.representative.key) for key, each in self.niches.species.items()],
            "threshold": self.config.species_set_config.compatibility_threshold,
            "innovation": self.breeding.innovation_tracker.global_counter,
            "counts": counts,
        }

    def take_population(self, data: Any) -> None:
        self.genomes, self.before = (
            {fields[0]: _genome_from_data(self.config.genome_config, *fields) for fields in data[name]}
            for name in ("genomes", "before")
        )
        self.breeding.ancestors = dict(data["ancestors"])
        for key, representative in data["representatives"]:
            species = self.niches.species[key] = _neat().species.Species(key, 0)
            species.update(self.before[representative], {})
        self.config.species_set_config.compatibility_threshold = data["threshold"]
        self.breeding.innovation_tracker.global_counter = data["innovation"]
        for (owner, name), count in zip(self._counters(), data["counts"], strict=True):
            setattr(owner, name, None if count is None else itertools.count(count))
