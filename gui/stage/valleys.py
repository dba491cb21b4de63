"""The same table's landscape with and without standardising, both to scale, and descent in each."""

from dataclasses import replace

from gui.state.workspace import Workspace
from gui.views.base import PlotCard
from model.i18n import N_
from model.plotting.landscape import ContourPlot
from model.plotting.scene import Scene
from model.results.snapshot import Snapshot
from model.training.problem import Problem
from model.training.run import Run

_EPOCHS = 500


class Valley(PlotCard):
    """It follows the run on screen or, where that is scaled the other way, a twin run at the automatic rate."""

    def __init__(self, workspace: Workspace, standardise: bool) -> None:
        plot = StandardisedValley() if standardise else RawValley()
        plot.is_to_scale = True
        super().__init__(workspace, plot)
        self._standardise = standardise
        self._twin: tuple[Run, Run] | None = None

    @property
    def scene(self) -> Scene | None:
        scene = super().scene
        if scene is None or scene.problem.settings.standardise == self._standardise:
            return scene
        run = scene.snapshot.run
        if self._twin is None or self._twin[0] is not run:
            epochs = min(run.settings.epochs or _EPOCHS, _EPOCHS)
            settings = replace(
                run.settings,
                standardise=self._standardise,
                learning_rate=None,
                optimizer="gd",
                start="zeros",
                epochs=epochs,
                batch_size=None,
            )
            self._twin = (run, Run(Problem.from_dataset(scene.problem.dataset, settings), settings).train())
        other = self._twin[1]
        return replace(scene, snapshot=Snapshot(other, min(scene.snapshot.epoch, other.epochs)), overlays=(), ranges=())


class RawValley(ContourPlot):
    title = N_("As it is")


class StandardisedValley(ContourPlot):
    title = N_("Standardised")
