"""Whole processes: the start, a large file through `fit`, growth with size, and refusals under a memory cap."""

import sys
import zipfile
from itertools import product

import numpy as np
import psutil

from tests.benchmarks.drawing import start_user
from tests.benchmarks.measure import MAIN, csv_file, overhead, process, ratio, shown

PANDAS = """
import sys, pandas
from sklearn.linear_model import LinearRegression
table = pandas.read_csv(sys.argv[1])
model = LinearRegression().fit(table.iloc[:, :-1], table.iloc[:, -1])
print(model.coef_, model.intercept_)
"""
PANDAS_LOGISTIC = """
import sys, pandas
from sklearn.linear_model import LogisticRegression
table = pandas.read_csv(sys.argv[1])
x = table.iloc[:, :-1]
model = LogisticRegression().fit((x - x.mean()) / x.std(), table.iloc[:, -1])
print(model.coef_ / x.std().to_numpy(), model.intercept_)
"""
PREDICTING = """
new = pandas.read_csv(sys.argv[1])
new["predicted"] = model.predict(new.iloc[:, :-1])
new.to_csv(sys.argv[2], index=False)
"""
BARE_WINDOW = """
import os
from PySide6.QtWidgets import QApplication
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
app = QApplication([])
canvas = FigureCanvasQTAgg(Figure())
canvas.figure.add_subplot().plot([1, 2])
canvas.show()
app.processEvents()
os._exit(0)
"""
OUR_WINDOW = """
import os, main
main._settle()
main._load(False)
from PySide6.QtWidgets import QApplication
def until_drawn(app):
    from gui.widgets.canvas import Canvas
    canvases = [widget for widget in app.allWidgets() if isinstance(widget, Canvas)]
    while any(canvas.waiting or not hasattr(canvas, "renderer") for canvas in canvases):
        app.processEvents()
    app.processEvents()
    os._exit(len(canvases) != 4)
QApplication.exec = until_drawn
main.main()
"""


def in_turns(ours, theirs, repeats=9):
    runs = [[process(command) for command in (ours, theirs)] for _ in range(repeats + 1)][1:]
    assert all(run[2][0] == 0 for pair in runs for run in pair), runs[0]
    return np.median([[run[:2] for run in pair] for pair in runs], axis=0).T


def ratios(folder):
    path = csv_file(folder, 1_000_000, 8)
    times, _peaks = in_turns([*MAIN, "fit", path], [sys.executable, "-c", PANDAS, path])
    yield ratio("A million rows from file to formula, against pandas and scikit-learn", *times, 3)
    times, _peaks = in_turns([*MAIN, "fit", csv_file(folder, 1_000_000, 8, messy=True)], [*MAIN, "fit", path])
    yield overhead("A messy million-row file, against a clean one", *times, 2)
    classes = csv_file(folder, 1_000_000, 8, classes=True)
    times, _peaks = in_turns([*MAIN, "fit", classes], [sys.executable, "-c", PANDAS_LOGISTIC, classes])
    yield ratio("A million rows of yes or no from file to formula, against pandas and scikit-learn", *times, 2)
    out = folder / "predicted.csv"
    ours, theirs = (
        [*MAIN, "fit", path, "--predict", path, "--output", out],
        [sys.executable, "-c", PANDAS + PREDICTING, path, out],
    )
    yield ratio("Fitting, and predicting a million rows to a file, against the same", *in_turns(ours, theirs, 3)[0], 2)
    times, peaks = in_turns([sys.executable, "-c", OUR_WINDOW], [sys.executable, "-c", BARE_WINDOW])
    yield overhead("The start, until the example is drawn, against a bare window with one plot", *times, 1.6)
    yield [
        "Memory at that point",
        *(f"{peak:.0f} MiB" for peak in peaks),
        "",
        f"200 MiB, {'met' if peaks[0] < 200 else '**missed**'}",
    ]


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (2 * 10**9, 2 * 10**9))


def too_large(folder):
    with (folder / "huge.csv").open("wb") as file:
        file.truncate(1_100_000_000)
    (folder / "cells.csv").write_bytes((b"1," * 99 + b"2\n") * 1_100_000)
    (folder / "columns.csv").write_bytes((b"1," * 20_000 + b"2\n") * 3)
    with (
        zipfile.ZipFile(folder / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/a.xml", "w") as part,
    ):
        part.writelines([bytes(10**8)] * 11)
    return {
        "A file of 1.1 GB": [folder / "huge.csv"],
        "A workbook that unpacks to 1.1 GB": [folder / "packed.xlsx"],
        "110 million cells": [folder / "cells.csv"],
        "20,001 columns": [folder / "columns.csv"],
        "600 features": [csv_file(folder, 1000, 300), "--degree", "2"],
        "6 million epochs": ["--epochs", "6000000"],
    }


def limits(folder):
    for classes, rows in product((False, True), (1_000_000, 10_000_000)):
        path = csv_file(folder, rows, 8, classes=classes)
        time, peak = np.median([process([*MAIN, "fit", path])[:2] for _ in range(3)], axis=0)
        yield [f"`fit` on {rows:,} × 9{' of yes or no' * classes}, median of three", f"{shown(time)}, {peak:,.0f} MiB"]
    for name, arguments in too_large(folder).items():
        time, peak, (status, message) = process([*MAIN, "fit", *arguments], preexec_fn=capped)
        yield [
            f"{name}, under a 2 GB cap",
            f"refused in {shown(time)}, {peak:.0f} MiB" if status == 2 else f"**{message[-80:]}**",
        ]
    peaks = [
        process([*MAIN, "fit", csv_file(folder, 1000, 100), "--lr", "0.001", "--epochs", epochs])[1]
        for epochs in (1, 10**6)
    ]
    yield ["History of a million epochs with 100 features", f"{peaks[1] - peaks[0]:.0f} MiB"]
    user, memory = start_user(), []
    for run in range(1100):
        user.set("seed", str(run))
        user.train()
        memory.append(psutil.Process().memory_info().rss / 2**20)
    user.leave()
    yield [
        "The window's memory after 100, 600 and 1,100 runs",
        ", ".join(f"{memory[at]:.0f}" for at in (99, 599, 1099)) + " MiB",
    ]
