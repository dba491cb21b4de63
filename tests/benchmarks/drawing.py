"""Steps, playback and the live slider in the real window."""

import time

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QApplication

from gui.app import tune_interpreter
from gui.widgets.canvas import Canvas
from tests.benchmarks.measure import csv_file, data, rate, ratio, seconds
from tests.user import User


def start_user():
    QApplication.instance() or QApplication([])
    user = User()
    tune_interpreter()
    return user


def painted(user, action):
    """Seconds until the action's result is on the screen."""
    canvases = user.window.findChildren(Canvas)
    start = time.perf_counter()
    action()
    QApplication.processEvents()
    while any(canvas.waiting for canvas in canvases):
        QApplication.processEvents()
    return time.perf_counter() - start


def step_time(user):
    user.timeline.setValue(100)
    user.wait()
    return np.median([painted(user, user.command("step").trigger) for _ in range(60)])


def redraw_time(user):
    """The usual way: clear four figures of the same size, plot the same marks, and draw."""
    scene, canvas = user.bench.scene, user.window.tabs.pages["training"].cards[0].canvas
    figures = [Figure(canvas.figure.get_size_inches(), layout="constrained") for _ in range(4)]
    canvases, axes = list(map(FigureCanvasAgg, figures)), [figure.add_subplot() for figure in figures]
    y, predicted = scene.sample.y, scene.predicted
    places = np.arange(min(len(y), 25))

    def redraw():
        for ax in axes:
            ax.clear()
        axes[0].semilogy(scene.snapshot.run.history.losses[:, 0], label="loss")
        axes[1].scatter(y, predicted, label="rows")
        axes[1].plot(y, y, label="y = x")
        axes[2].stem(scene.sample.rows, scene.errors, label="error")
        axes[3].bar(places - 0.2, y[places], 0.4, label="actual")
        axes[3].bar(places + 0.2, predicted[places], 0.4, label="predicted")
        for ax, canvas in zip(axes, canvases, strict=True):
            ax.set(xlabel="x", ylabel="y")
            ax.legend(loc="upper right")
            canvas.draw()

    return np.median([seconds(redraw) for _ in range(7)])


class PaintCounter(QObject):
    """Notes when a canvas is painted with an epoch of a run that it has not shown before."""

    def __init__(self, canvas):
        super().__init__()
        self.times = {}
        canvas.installEventFilter(self)

    def eventFilter(self, canvas, event):
        if event.type() == QEvent.Type.Paint and canvas.scene and not canvas.waiting:
            self.times.setdefault((canvas.scene.snapshot.run, canvas.scene.snapshot.epoch), time.perf_counter())
        return False


def frames_a_second(user):
    """Those painted by the slowest plot, over a whole run of 20,000 epochs, changes of axes included."""
    user.set("epochs", "20000")
    user.do("skip")
    user.do("reset")
    counters = [PaintCounter(canvas) for canvas in user.window.findChildren(Canvas) if canvas.isVisible()]
    user.do("train", wait=False)
    start = time.perf_counter()
    while user.bench.player.active:
        user.idle(50)
    frames = min(len(counter.times) / (max(counter.times.values()) - start) for counter in counters)
    counters.clear()
    user.set("epochs", "200")
    user.do("skip")
    return frames


def on_the_stage(user):
    size = user.window.size()
    for width, height in ((1366, 768), (3840, 2160)):
        user.window.resize(width, height)
        for tab in ("training", "landscape"):
            user.window.theatre.enlarge(user.tab(tab).cards[0])
            user.wait()
            yield rate(f"Frames on the stage, {tab}, {width}×{height}", frames_a_second(user), 60)
            user.do("leave_stage")
    user.window.resize(size)


def slider_rate(user):
    """Runs painted a second by the slowest plot, while a mouse that reports 125 times a second goes to and fro."""
    slider = user.window.settings.basic.slider
    way = range(slider.minimum() + 40, slider.maximum() - 40)
    positions = [*way, *reversed(way)] * 2
    counters = [PaintCounter(canvas) for canvas in user.window.findChildren(Canvas) if canvas.isVisible()]
    slider.setSliderDown(True)
    start = time.perf_counter()
    while (at := int((time.perf_counter() - start) * 125)) < len(positions):
        slider.setValue(positions[at])
        user.idle(2)
    taken = time.perf_counter() - start
    runs = min(len({run for run, _epoch in counter.times}) for counter in counters)
    counters.clear()
    slider.setSliderDown(False)
    user.set("learning_rate", "0.03")
    user.do("skip")
    return runs / taken


def other_axes(user):
    tab, (x, y) = user.tab("landscape"), data(100_000, 2)

    def choose(at):
        tab.axes[0].setCurrentIndex(at)
        tab.axes[0].activated.emit(at)

    def over_the_rows():
        return [np.mean((x @ (a, b) - y) ** 2) for a in np.linspace(0, 1, 60) for b in np.linspace(0, 1, 60)]

    return np.median([painted(user, lambda at=at: choose(at)) for at in (2, 3, 0, 2, 3)]), seconds(over_the_rows)


def pause_time(user):
    user.set("batch_size", "1")
    user.do("train", wait=False)
    user.idle(700)
    assert user.bench.player.is_training
    return seconds(lambda: (user.do("pause", wait=False), user.bench.player._trainer.stop()))


def rows(folder):
    user, dragged = start_user(), []
    yield from on_the_stage(user)
    for size, path in (("18 rows", None), ("1,000,000 rows", csv_file(folder, 1_000_000, 8))):
        if path:
            user.open(path)
            user.set("learning_rate", "0.03")
            user.set("epochs", "200")
        user.tab("training")
        user.train()
        training = step_time(user)
        yield ratio(f"A step, {size}, against redrawing four figures", training, redraw_time(user), 20)
        yield rate(f"Frames of playback, {size}", frames_a_second(user), 60)
        dragged.append(slider_rate(user))
        for tab in ("epoch", "landscape", "advice", "statistics"):
            user.tab(tab)
            yield ratio(
                f"A step on the {tab} tab, {size}, against one on the training tab", step_time(user), training, 1
            )
    few, many = dragged
    yield [
        "Runs painted while the rate is dragged, 1,000,000 rows against 18",
        *(f"{each:.0f} a second" for each in (many, few)),
        f"{many / few:.2f}×",
        f"1×, {'met' if round(many / few, 1) >= 1 else '**missed**'}",
    ]
    yield ratio("Other landscape axes, against a 60 × 60 grid over 100,000 rows", *other_axes(user), 10)
    yield ratio("Pause inside an epoch of 1,000,000 single rows, against 100 ms", pause_time(user), 0.1, 1)
    user.leave()
