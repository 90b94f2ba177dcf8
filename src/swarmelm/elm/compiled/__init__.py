"""The compiled twin of ``elm.fitness.Fitness``. docs/performance.md explains the paths."""

from swarmelm.elm.compiled.dispatch import CompiledFitness, compile_fitness

__all__ = ["CompiledFitness", "compile_fitness"]
