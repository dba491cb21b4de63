"""The level of a forecast's interval, on series whose true forecast distribution is known."""

import numpy as np
import pytest
from scipy.stats import norm

from model.forecasting.method import Parts


@pytest.mark.parametrize("is_random_walk", [False, True], ids=["white noise", "random walk"])
def test_the_next_periods_interval_holds_95_percent(is_random_walk):
    """The next value is normal with a known mean and unit variance, so each interval's coverage is exact."""
    generator, coverages = np.random.default_rng(0), []
    for _ in range(60):
        noise = generator.normal(size=100)
        values = noise.cumsum() if is_random_walk else noise
        next_value = norm(values[-1] if is_random_walk else 0)
        _forecast, low, high = Parts.of(values, 1, 12).at(np.array([1]))[:, 0]
        coverages.append(next_value.cdf(high) - next_value.cdf(low))
    assert 0.945 < np.mean(coverages) < 0.98
