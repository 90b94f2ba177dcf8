"""Population optimisers over a box, behind one ``minimize``. Nothing here knows of ELMs."""

from swarmelm.optimize.driver import OPTIMIZERS, Optimizer, minimize
from swarmelm.optimize.evolution import CMAES, DifferentialEvolution
from swarmelm.optimize.fireworks import BareBonesFireworks, Fireworks
from swarmelm.optimize.problem import Problem
from swarmelm.optimize.pso import CPSO, PSO
from swarmelm.optimize.random_search import RandomSearch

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
    "minimize",
]
