"""Axes that several plots share: epochs, and logarithmic scales with plain labels."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator, NullLocator, ScalarFormatter
lazy from matplotlib.dates import AutoDateFormatter, AutoDateLocator

from ..training.run import Run
from .ranges import Range

LONG_RUN = 2000
"""Past this many epochs the axis is logarithmic, or the start, where most happens, would not be seen."""
_NARROW = 5


def round_ticks(fewest: int = 2) -> MaxNLocator:
    return MaxNLocator(4, steps=[1, 2, 5, 10], min_n_ticks=fewest)


class Decades(Locator):
    """At most five powers of ten; over a short range, 1, 2 and 5 times them; over a shorter one, even steps."""

    def __call__(self) -> list[float]:
        assert self.axis
        low, high = self.axis.get_view_interval()
        if 0 < high < _NARROW * low:
            return list(round_ticks().tick_values(low, high))
        first, last = math.floor(math.log10(low if low > 0 else 1)), math.ceil(math.log10(high))
        if last - first <= 2:
            return [times * 10.0**power for power in range(first, last + 1) for times in (1, 2, 5)]
        stride = math.ceil((last - first) / 5)
        return [10.0**power for power in range(first, last + 1) if power % stride == 0]


def logarithmic(axis: Axis) -> None:
    axis.set_major_locator(Decades())
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _at: _compact(value)))


def set_scales(ax: Axes, is_log_x: bool, is_log_y: bool) -> None:
    """A scale is set only if it changes, since that makes every tick anew."""
    for axis, is_log in ((ax.xaxis, is_log_x), (ax.yaxis, is_log_y)):
        if is_log != (axis.get_scale() == "log"):
            axis.set_view_interval(1, 10, ignore=True)
            (ax.set_xscale if axis is ax.xaxis else ax.set_yscale)("log" if is_log else "linear")
            axis.set_major_locator(round_ticks(3))
        if is_log:
            logarithmic(axis)


def last_epoch(run: Run) -> int:
    """The right end of an epoch axis. While the length is a guess it moves only in large steps."""
    epochs = max(1, run.expected_epochs)
    if run.finished or run.settings.epochs is not None:
        return max(epochs, run.settings.epochs or 0)
    return int(2 ** np.ceil(np.log2(epochs)))


def set_epoch_axis(ax: Axes, is_long: bool) -> None:
    if is_long:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
        logarithmic(ax.xaxis)
    else:
        ax.set_xscale("linear")
        ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))


def set_date_axis(ax: Axes, is_date: bool, most_ticks: int) -> None:
    """Label the x axis with numbers, or with dates from days since 1970. Dates in digits suit every language."""
    if not is_date:
        ax.xaxis.set_major_formatter(ScalarFormatter())
        return
    locator = AutoDateLocator(minticks=2, maxticks=max(5, most_ticks))  # type: ignore[no-untyped-call]
    formatter = AutoDateFormatter(locator)  # type: ignore[no-untyped-call]
    formatter.scaled = {
        365: "%Y",
        30: "%Y-%m",
        1: "%Y-%m-%d",
        1 / 24: "%m-%d %H:%M",
        1 / 1440: "%H:%M",
        1e-9: "%H:%M:%S",
    }
    ax.xaxis.set(major_locator=locator, major_formatter=formatter)


def epoch_range(last: int) -> Range:
    return 0, last * (1.15 if last > LONG_RUN else 1.02)


def _compact(value: float) -> str:
    mantissa, exponent = f"{value:.2e}".split("e")
    return f"{value:g}" if 1e-3 <= value < 1e5 else f"{float(mantissa):g}e{int(exponent)}"
