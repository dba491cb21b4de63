"""Tables made from a known law, to see what noise, outliers, curvature and correlation do to a fit."""

import math
from dataclasses import dataclass

import numpy as np

from .data.table import Table

MOST_ROWS = 5000


@dataclass(frozen=True)
class Recipe:
    rows: int = 30
    features: int = 1
    noise: float = 2.0
    """Its standard deviation."""
    outliers: int = 0
    curvature: float = 0.0
    correlation: float = 0.0
    """Of each pair of features."""
    seed: int = 1

    @property
    def names(self) -> list[str]:
        return ["x"] if self.features == 1 else [f"x{at + 1}" for at in range(self.features)]

    @property
    def law(self) -> str:
        terms = " + ".join(f"{at} {name}" for at, name in enumerate(self.names, 2))
        law = f"y = {terms} + 5"
        if self.curvature:
            law += f" {'+' if self.curvature > 0 else '−'} {abs(self.curvature):g} ({self.names[0]} − 5)²"
        return law


def made_up_table(recipe: Recipe) -> Table:
    """Draw a table from the recipe. Each part has its own random numbers, so changing one leaves the others be."""
    shared, own, noise, outlying = (np.random.default_rng([recipe.seed, part]) for part in range(4))
    common = math.sqrt(recipe.correlation) * shared.normal(size=(recipe.rows, 1))
    individual = math.sqrt(1 - recipe.correlation) * own.normal(size=(recipe.rows, recipe.features))
    x = (5 + 2 * (common + individual)).round(2)
    y = x @ np.arange(2, 2 + recipe.features) + 5 + recipe.curvature * (x[:, 0] - 5) ** 2
    y += recipe.noise * noise.normal(size=recipe.rows)
    rows = outlying.permutation(recipe.rows)[: recipe.outliers]
    y[rows] += outlying.choice([-1, 1], len(rows)) * outlying.uniform(4, 6, len(rows)) * y.std()
    cells = [
        [f"{value + 0.0:.10g}" for value in row]
        for row in np.column_stack([x, y.round(4 if recipe.noise < 0.1 else 2)])
    ]
    return Table.of([*recipe.names, "y"], cells)
