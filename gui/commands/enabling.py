"""Which commands can be used, given the state of the work."""

from PySide6.QtWidgets import QMenu

from gui.commands.registry import Commands
from gui.state.transition import State
from gui.state.workspace import Workspace
from model.reporting.exports import EXPORTS


def enable_commands(commands: Commands, export_menu: QMenu, workspace: Workspace, is_on_stage: bool) -> None:
    """Enable those that apply now, and disable the others. A command that is not named here always applies."""
    bench = workspace.bench
    player, result = bench.player, bench.result
    is_presenting = is_on_stage or commands.window.isFullScreen() or workspace.in_lesson
    states = {
        **dict.fromkeys(("train", "step", "skip", "reset"), bench.can_train or bench.edits.busy),
        **{f"export_{export.flag}": result is not None and export.suits(result) for export in EXPORTS},
        "improve": bench.state is not State.NO_DATA,
        **dict.fromkeys(("leave_stage", "page_down", "page_up"), is_presenting),
        "pause": player.active,
        "step_back": player.epoch > 0,
        "undo": bool(bench.document.edits.undoable) or bench.edits.busy,
        "redo": bool(bench.document.edits.redoable) or bench.edits.busy,
        **dict.fromkeys(("predict_file", "hand_over"), result is not None and result.has_formula),
    }
    if workspace.view_state.is_locked:
        states |= dict.fromkeys(("train", "step", "skip", "improve"), False)
    for name, enabled in states.items():
        commands[name].setEnabled(enabled)
    export_menu.setEnabled(result is not None)
