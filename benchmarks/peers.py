"""The other libraries' side. run.py calls it with the Python of their own environment.

A search case returns its seconds an evaluation, the optimiser included.
"""

from importlib.metadata import version

import numpy as np
from measure import (
    LARGE_FEATURES,
    LARGE_NODES,
    LARGE_ROWS,
    regression,
    seconds,
    serve,
    time_and_memory,
)

FULL_ITERATIONS, SHORT_ITERATIONS, FIREWORKS_ITERATIONS = 50, 10, 20


class Task:
    """A saved problem, and the fitness that a user of these libraries would write for it."""

    def __init__(self, path):
        with np.load(path) as saved:
            self.X, self.T, self.y, self.n_hidden = (saved[k] for k in ("X", "T", "y", "nodes"))
            self.validation = (saved["X_val"], saved["T_val"]) if "X_val" in saved else None
        self.n_hidden = int(self.n_hidden)
        self.size = self.n_hidden * (self.X.shape[1] + 1)
        self.low, self.high = -np.ones(self.size), np.ones(self.size)
        self.evals = 0

    def hidden(self, X, vectors):
        layer = vectors.reshape(*vectors.shape[:-1], -1, self.n_hidden)
        return 1 / (1 + np.exp(-(X @ layer[..., :-1, :] + layer[..., -1:, :])))

    def fitness(self, vector):
        self.evals += 1
        H, T = self.hidden(self.X, vector), self.T
        beta = np.linalg.pinv(H) @ T
        if self.validation:
            H, T = self.hidden(self.validation[0], vector), self.validation[1]
        return np.sqrt(np.mean((H @ beta - T) ** 2))

    def cost(self, search, repeats=2):
        return seconds(search, repeats) / (self.evals / repeats)

    def candidates(self):
        return np.random.default_rng(0).uniform(-1, 1, (2 * self.size, self.size))


def pinv_loop(path):
    task = Task(path)
    points = task.candidates()
    return task.cost(lambda: [task.fitness(point) for point in points], 5)


def normal_equations(path):
    task = Task(path)
    points, (X_val, T_val) = task.candidates(), task.validation

    def score():
        task.evals += len(points)
        H = task.hidden(task.X, points)
        beta = np.linalg.solve(H.mT @ H, H.mT @ task.T)
        return np.sqrt(np.mean((task.hidden(X_val, points) @ beta - T_val) ** 2, axis=(1, 2)))

    return task.cost(score, 20)


def pyswarms(path):
    from pyswarms.single import GlobalBestPSO

    task = Task(path)

    def search():
        options = {"c1": 2.0, "c2": 2.0, "w": 0.65}
        swarm = GlobalBestPSO(2 * task.size, task.size, options, (task.low, task.high))
        swarm.optimize(
            lambda points: np.array([task.fitness(point) for point in points]),
            FULL_ITERATIONS,
            verbose=False,
        )

    return task.cost(search)


def niapy(path):
    from niapy.algorithms.basic import FireworksAlgorithm, ParticleSwarmAlgorithm
    from niapy.problems import Problem
    from niapy.task import Task as Budget

    task = Task(path)

    class Fitness(Problem):
        def _evaluate(self, x):
            return task.fitness(x)

    def search():
        if task.validation:
            method = ParticleSwarmAlgorithm(population_size=2 * task.size, seed=0)
        else:
            method = FireworksAlgorithm(5, num_sparks=64, num_gaussian=64, seed=0)
        iterations = SHORT_ITERATIONS if task.validation else FIREWORKS_ITERATIONS
        method.run(Budget(Fitness(task.size, -1, 1), max_iters=iterations))

    return task.cost(search)


def _mealpy_method(task):
    if task.validation:
        return "OriginalPSO", {"epoch": SHORT_ITERATIONS, "pop_size": 2 * task.size}
    return "OriginalFA", {"epoch": SHORT_ITERATIONS, "pop_size": 5, "max_sparks": 64}


def mealpy(path):
    from mealpy import FloatVar, get_optimizer_by_class

    task = Task(path)
    name, options = _mealpy_method(task)
    problem = {"obj_func": task.fitness, "bounds": FloatVar(task.low, task.high), "log_to": None}
    method = get_optimizer_by_class(name)
    return task.cost(lambda: method(**options).solve(problem, seed=0), 1)


def intelelm(path):
    from intelelm import MhaElmClassifier, MhaElmRegressor

    task = Task(path)
    name, options = _mealpy_method(task)
    base, metric = (MhaElmClassifier, "AS") if task.validation else (MhaElmRegressor, "RMSE")

    class Counted(base):
        def objective_function(self, solution=None):
            task.evals += 1
            return super().objective_function(solution)

    model = Counted((task.n_hidden,), "sigmoid", metric, name, options, seed=0)
    return task.cost(lambda: model.fit(task.X, task.y), 1)


def _hpelm_fit(X, y, n_hidden, weights=None, bias=None):
    from hpelm import ELM

    model = ELM(X.shape[1], 1)
    model.add_neurons(n_hidden, "sigm", weights, bias)
    model.train(X, y[:, None])
    return model


def hpelm_large():
    X, y = regression(LARGE_ROWS, LARGE_FEATURES)
    _hpelm_fit(X[:100], y[:100], 5)
    return time_and_memory(lambda: _hpelm_fit(X, y, LARGE_NODES), 3)


def hpelm_error(n_rows, weights, bias):
    X, y = regression(n_rows, len(weights))
    # Its sigmoid is 1 / (1 + exp(z)), so the same nodes have the opposite weights.
    model = _hpelm_fit(X, y, len(bias), -np.array(weights), -np.array(bias))
    return float(np.sqrt(np.mean((model.predict(X)[:, 0] - y) ** 2)))


def versions():
    return {name: version(name) for name in ("intelelm", "mealpy", "niapy", "pyswarms", "hpelm")}


if __name__ == "__main__":
    searches = pinv_loop, normal_equations, pyswarms, niapy, mealpy, intelelm
    serve(*searches, hpelm_large, hpelm_error, versions)
