"""Clocks, tables of figures, and the data that is timed."""

import subprocess
import sys
import time

import numpy as np
import polars as pl
import psutil

from model.data.columns import parse
from model.data.table import Column, Table
from model.resources import HOME

MAIN = [sys.executable, str(HOME / "main.py")]


def seconds(job):
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def side_by_side(ours, theirs, repeats=5):
    """Median times, taken in turns so that both meet the same machine."""
    return np.median([(seconds(ours), seconds(theirs)) for _ in range(repeats)], axis=0)


def shown(time):
    return f"{time:.2f} s" if time >= 1 else f"{time * 1000:.0f} ms" if time >= 0.01 else f"{time * 1000:.2g} ms"


def ratio(name, ours, theirs, target):
    met = "met" if theirs / ours >= target else "**missed**"
    return [name, shown(ours), shown(theirs), f"{theirs / ours:.3g}×", f"{target:g}×, {met}"]


def overhead(name, ours, theirs, most):
    met = "met" if ours / theirs <= most else "**missed**"
    return [name, shown(ours), shown(theirs), f"{ours / theirs:.3g}× as long", f"at most {most:g}×, {met}"]


def rate(name, per_second, target):
    return [name, f"{per_second:.0f} a second", "", "", f"{target}, {'met' if per_second >= target else '**missed**'}"]


def table(headers, rows):
    print("| " + " | ".join(headers) + " |\n|" + "---|" * len(headers))
    for row in rows:
        print("| " + " | ".join(row) + " |", flush=True)


def process(command, **options):
    """Seconds, peak resident MiB (sampled) and the finished process."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, cwd=HOME, **options
    ) as child:
        while child.poll() is None:
            peak = max(peak, child.memory_info().rss)
            time.sleep(0.004)
        return time.perf_counter() - start, peak / 2**20, (child.returncode, child.stderr.read().decode())


def data(rows, features, seed=2027):
    """Correlated features on unlike scales."""
    generator = np.random.default_rng(seed)
    x = generator.normal(size=(rows, features)) + 0.6 * generator.normal(size=(rows, 1))
    y = x @ generator.uniform(-2, 3, features) + generator.normal(size=rows) + 40
    return (x + generator.uniform(-3, 9, features)) * generator.choice([1, 10, 100], features), y


def yes_or_no(y):
    """A target of 0 and 1 that is as hard to tell as most real ones: the best accuracy is about 80%."""
    return (2 * (y - y.mean()) / y.std() > np.random.default_rng(0).logistic(size=len(y))).astype(int)


def parsed_of(columns):
    """A table with these values, as if it had been read."""
    return parse(Table.new([Column(name, pl.Series(values).cast(pl.String)) for name, values in columns.items()]))


def csv_file(folder, rows, features, messy=False, series=False, classes=False):
    path = folder / f"{rows}x{features}{'-messy' * messy}{'-series' * series}{'-classes' * classes}.csv"
    if not path.exists():
        x, y = data(rows, features)
        frame = pl.DataFrame({**{f"x{at + 1}": column for at, column in enumerate(x.T)}, "y": y})
        if classes:
            frame = frame.with_columns(y=yes_or_no(y))
        if series:
            frame = pl.DataFrame({"period": np.arange(rows), "y": y + np.arange(rows) / rows})
        if messy:
            frame = frame.with_columns(
                pl.col("x1").round(1).cast(pl.String).str.replace(".", ",", literal=True) + "平米"
            )
            body = frame.write_csv(separator=";", decimal_comma=True, float_precision=4, line_terminator="\r\n")
            path.write_bytes(f"成交记录\r\n\r\n{body}合计;;1\r\n注：数据来自中介\r\n".encode("gbk"))
        else:
            frame.write_csv(path, float_precision=4)
    return path
