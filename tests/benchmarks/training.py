"""Training beside plain numpy loops and scikit-learn. Preparation is included on both sides."""

import os

import numpy as np
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import ThreadpoolController

from model.data.dataset import make_dataset
from model.training.problem import Problem
from model.training.run import Run
from model.training.settings import Settings
from tests.benchmarks.measure import data, parsed_of, ratio, side_by_side, yes_or_no

BLAS = ThreadpoolController().select(user_api="blas")


def dataset_of(x, y):
    return make_dataset(parsed_of({**{f"x{at}": column for at, column in enumerate(x.T)}, "y": y}))


def train(dataset, settings):
    return Run(Problem.from_dataset(dataset, settings), settings).train()


def train_as_the_program_does(dataset):
    """It gives the BLAS half of the cores, since it shares the rows out itself."""
    with BLAS.limit(limits=max(1, os.cpu_count() // 2)):
        return train(dataset, Settings())


def plain_loop(x, y, epochs):
    z = (x - x.mean(axis=0)) / x.std(axis=0)
    w, b, losses = np.random.RandomState(42).randn(x.shape[1]) * 0.01, 0.0, []
    for _ in range(epochs):
        errors = z @ w + b - y
        losses.append(np.mean(errors**2) / 2)
        w, b = w - 0.03 * (z.T @ errors) / len(y), b - 0.03 * errors.mean()
    return np.append(w, b)


def plain_batches(z, y, size):
    w, b = np.random.RandomState(42).randn(z.shape[1]) * 0.01, 0.0
    order = np.random.default_rng([42, 0]).permutation(len(y))
    for first in range(0, len(y), size):
        rows = order[first : first + size]
        batch = z[rows]
        errors = batch @ w + b - y[rows]
        w, b = w - 0.001 * (batch.T @ errors) / len(rows), b - 0.001 * errors.mean()
    return np.append(w, b)


def against_a_loop(count, features, epochs, target):
    x, y = data(count, features)
    dataset, settings = dataset_of(x, y), Settings(0.03, epochs)
    np.testing.assert_allclose(train(dataset, settings).parameters(epochs), plain_loop(x, y, epochs), rtol=1e-8)
    times = side_by_side(lambda: train(dataset, settings), lambda: plain_loop(x, y, epochs), 41 if count < 99 else 3)
    return ratio(f"{count:,} × {features}, {epochs:,} epochs, against a numpy loop", *times, target)


def against_batches(count, size):
    x, y = data(count, 8)
    settings, z = Settings(0.001, 1, batch_size=size), (x - x.mean(axis=0)) / x.std(axis=0)
    problem = Problem.from_dataset(dataset_of(x, y), settings)
    np.testing.assert_allclose(Run(problem, settings).train().parameters(1), plain_batches(z, y, size), rtol=1e-7)
    times = side_by_side(lambda: Run(problem, settings).train(), lambda: plain_batches(z, y, size))
    return ratio(f"One epoch of {count:,} × 8 in batches of {size}, against a numpy loop", *times, 2)


def rows():
    yield against_a_loop(1_000_000, 8, 200, 30)
    yield against_a_loop(18, 4, 200, 2)
    yield against_a_loop(18, 4, 10_000, 2)
    x, y = data(1_000_000, 8)
    dataset = dataset_of(x, y)
    times = side_by_side(lambda: train(dataset, Settings()), lambda: LinearRegression().fit(x, y))
    yield ratio("1,000,000 × 8 until converged, against scikit-learn's LinearRegression", *times, 2)
    dataset, z = dataset_of(x, y := yes_or_no(y)), (x - x.mean(axis=0)) / x.std(axis=0)
    times = side_by_side(lambda: train_as_the_program_does(dataset), lambda: LogisticRegression().fit(z, y), 9)
    yield ratio("A yes or a no, against LogisticRegression on rows that are standardised beforehand", *times, 3)
    peer = make_pipeline(StandardScaler(), LogisticRegression())
    times = side_by_side(lambda: train_as_the_program_does(dataset), lambda: peer.fit(x, y), 9)
    yield ratio("The same, with standardising timed on both sides", *times, 3)
    for count, size in ((100_000, 1), (1_000_000, 32), (1_000_000, 256)):
        yield against_batches(count, size)
