"""Everything that a panel or a controller is given."""

from PySide6.QtCore import QObject

from gui.state.jobs import Jobs
from gui.state.own_work import OwnWork
from gui.state.requests import Requests
from gui.state.stored_progress import StoredProgress
from gui.state.view_state import ViewState
from gui.state.workbench import Workbench


class Workspace(QObject):
    def __init__(self, jobs: Jobs, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = jobs
        self.view_state = ViewState(self)
        self.progress = StoredProgress(self)
        self.requests = Requests(self)
        self.bench = Workbench(jobs, self.view_state, self)
        self.own_work = OwnWork(self.bench)
        self.bench.edits.missed.connect(self.requests.remark)

    @property
    def in_lesson(self) -> bool:
        return self.own_work.is_parked
