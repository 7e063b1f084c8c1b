"""How one generation leads to the next."""

from snowball.evolution.strategies.base import Strategy
from snowball.evolution.strategies.cma import Cma
from snowball.evolution.strategies.genetic import Genetic
from snowball.evolution.strategies.lifetime import Lifetime
from snowball.evolution.strategies.mirrored import Mirrored
from snowball.evolution.strategies.self_adaptive import SelfAdaptive
from snowball.evolution.strategies.snes import Snes

STRATEGIES: dict[str, type[Strategy]] = {
    s.kind: s for s in (SelfAdaptive, Mirrored, Snes, Cma, Genetic, Lifetime)
}
