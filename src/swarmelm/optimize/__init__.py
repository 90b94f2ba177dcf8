"""Population optimisers over a box, behind one ``minimize``. Nothing here knows of ELMs."""

from swarmelm.optimize.bare_bones import BareBonesFireworks
from swarmelm.optimize.driver import OPTIMIZERS, Optimizer, make_optimizer, minimize
from swarmelm.optimize.evolution import CMAES, DifferentialEvolution
from swarmelm.optimize.fireworks import Fireworks
from swarmelm.optimize.problem import Problem
from swarmelm.optimize.pso import CPSO, PSO
from swarmelm.optimize.random_search import RandomSearch
from swarmelm.optimize.swarm import Swarm

__all__ = [
    "CMAES",
    "CPSO",
    "OPTIMIZERS",
    "PSO",
    "BareBonesFireworks",
    "DifferentialEvolution",
    "Fireworks",
    "Optimizer",
    "Problem",
    "RandomSearch",
    "Swarm",
    "make_optimizer",
    "minimize",
]
