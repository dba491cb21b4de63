"""The table's commands. Each turns the selection into an edit that holds on to the cells that the user saw."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QInputDialog

from gui.state.edit_queue import Edit
from gui.state.jobs import Worker
from gui.state.workspace import Workspace
from gui.table.view import TableView
from model.arrays import Indices
from model.data import edits
from model.data.checks import unfit_for
from model.data.columns import parse
from model.data.names import default_name
from model.data.region import Region
from model.data.table import Kind, Mark, Role, Table
from model.data.terms import edits as term_edits
from model.data.terms.expression import Node, Reference, call, column_keys, is_call, substituted
from model.i18n import N_, _

KIND_TITLES = {None: N_("Automatic"), Kind.NUMBER: N_("Number"), Kind.CATEGORY: N_("Category"), Kind.DATE: N_("Date")}


class Editing:
    def __init__(self, view: TableView, workspace: Workspace) -> None:
        self.view = view
        self.bench = workspace.bench
        self.requests = workspace.requests
        self._finder = Worker(workspace.jobs)

    def clear(self) -> None:
        self.bench.edit(Edit(partial(edits.fill_each, self.view.blocks(), "")))

    def fill_down(self) -> None:
        """Copy the selection's first row down. A selection of one row is filled from the row above."""
        blocks = [_with_row_above(block) if len(block.rows) == 1 else block for block in self.view.blocks()]

        def change(table: Table) -> Table:
            for block in blocks:
                table = edits.fill_down(block.found_in(table))
            return table

        self.bench.edit(Edit(change))

    def insert_rows(self, below: bool = False) -> None:
        chosen, column = self.view.chosen_rows(), self.view.current_column
        if not len(chosen):
            self.view.append_row(column)
            return
        neighbour = Region.of(self.bench.table, chosen[-1:] if below else chosen[:1])

        def change(table: Table) -> Table:
            return edits.insert_rows(table, neighbour.found_in(table).row + below, len(chosen))

        def go_there() -> None:
            row = neighbour.found_in(self.bench.table).row
            self.view.go_to_unless_typing(row + 1 if below else row - len(chosen), column)

        self.bench.edit(Edit(change, is_instant=True, then=go_there))

    def append_row(self) -> None:
        self.view.append_row(0)
        self.view.setFocus()

    def delete_rows(self) -> None:
        self._change_rows(edits.delete_rows, is_instant=False)

    def mark(self, mark: Mark) -> None:
        self._change_rows(partial(edits.mark_rows, mark=mark), is_instant=True)

    def insert_column(self, at_the_end: bool = False) -> None:
        chosen = [] if at_the_end else self.view.chosen_columns()
        neighbour = Region.of(self.bench.table, columns=chosen[:1])
        target = self._target()

        def place_in(table: Table) -> int:
            return neighbour.found_in(table).column if chosen else table.width

        def change(table: Table) -> Table:
            # Numbers typed into a new last column must not take the target's place.
            return edits.insert_columns(
                _with_target_pinned(table, target), place_in(table), [default_name(table.width)]
            )

        def go_there() -> None:
            self.view.go_to_unless_typing(0, place_in(self.bench.table) - 1)

        self.bench.edit(Edit(change, is_instant=True, then=go_there))

    def delete_columns(self) -> None:
        if chosen := self.view.chosen_columns():
            seen = Region.of(self.bench.table, columns=chosen)
            self.bench.edit(
                Edit(lambda table: edits.delete_columns(table, seen.found_in(table).columns), is_instant=True)
            )

    def rename(self, column: int | None = None) -> None:
        seen = Region.of(self.bench.table, columns=[self.view.current_column if column is None else column])
        old = seen.table.headers[seen.column]
        name, accepted = QInputDialog.getText(
            self.view, _("Rename column"), _("Name, and its unit in brackets:"), text=old
        )
        if accepted and name != old:
            self.bench.edit(Edit(lambda table: edits.rename(table, seen.found_in(table).column, name), is_instant=True))

    def set_role(self, role: Role, column: int | None = None) -> None:
        if column is not None:
            columns = [column]
        elif role is Role.TARGET:
            columns = [self.view.current_column]
        else:
            columns = self.view.chosen_columns()
        self.use([Reference(self.bench.table.columns[at].key) for at in columns if at < self.bench.table.width], role)

    def use(self, expressions: list[Node], role: Role) -> None:
        """Give columns and terms a role. Terms that are new are added."""
        parsed = self.bench.prepared.parsed if self.bench.prepared else None
        columns = [each for each in expressions if isinstance(each, Reference)]
        known = parsed.table.positions if parsed else {}
        fields = {each: parsed.field_of(each.key) for each in columns if parsed and each.key in known}
        terms = [each for each in expressions if not isinstance(each, Reference)]
        if len(expressions) > 1:  # The target is only ever changed by itself.
            fields = {each: field for each, field in fields.items() if field.role is not Role.TARGET}
            terms = [term for term in terms if not parsed or term != parsed.target_term]
        if unfit := [field.name for field in fields.values() if not field.can_be(role)]:
            self.requests.remark(unfit_for(role, unfit[0]))
        changed = [each for each, field in fields.items() if field.can_be(role) and field.role is not role]

        def change(table: Table) -> Table:
            table = edits.keeping_features(parsed, table) if parsed and role is Role.FEATURE else table
            return term_edits.use_terms(table, [*changed, *terms], role)

        if changed or terms:
            self._change_roles(change)

    def set_target(self, expression: Node) -> None:
        if self.bench.parsed is None or self.bench.parsed.target_term != expression:
            self._change_roles(partial(term_edits.set_target, expression=expression))

    def add_suggested(self, term: Node, is_instead: bool) -> None:
        """Add a term, beside its columns or in their place. A product's are used too, as in statistics packages."""
        columns: list[Node] = [Reference(key) for key in column_keys(term)]
        if self.bench.prepared:
            for column in columns[:]:  # A column whose gaps are filled is filled here too.
                if (filled := call("fill", column)) in self.bench.prepared.parsed.feature_terms:
                    term = substituted(term, {column: filled})
                    columns[columns.index(column)] = filled

        def change(table: Table) -> Table:
            if is_instead or is_call(term, "*", "^", "max"):
                table = term_edits.use_terms(table, columns, Role.IGNORED if is_instead else Role.FEATURE)
            return term_edits.use_terms(table, [term])

        self._change_roles(change)

    def fill_gaps(self, columns: list[Reference]) -> None:
        """Use the columns with their gaps filled. Of several columns, only those that have gaps are changed."""
        if self.bench.prepared is None:
            return
        parsed = self.bench.prepared.parsed
        fields = [parsed.field_of(column.key) for column in columns]
        fields = [field for field in fields if field.role is not Role.TARGET and field.contents.count]
        fields = [field for field in fields if parsed.gaps_in(field) or len(columns) == 1]

        def change(table: Table) -> Table:
            for field in fields:
                is_feature = field.role is Role.FEATURE or field.index not in parsed.used
                table = term_edits.fill_gaps(table, parsed.reference(field), is_feature)
            return table

        if fields:
            self._change_roles(change)
        else:
            self.requests.remark(_("There are no gaps here that can be filled."))

    def rewrite_term(self, old: Node, new: Node) -> None:
        self._change_roles(partial(term_edits.rewrite_term, old=old, new=new))

    def delete_terms(self, expressions: list[Node]) -> None:
        self._change_roles(partial(term_edits.delete_terms, expressions=set(expressions)))

    def _change_roles(self, change: Callable[[Table], Table]) -> None:
        target = self._target()
        self.bench.edit(Edit(lambda table: change(_with_target_pinned(table, target)), is_instant=True))

    def set_kind(self, kind: Kind | None, chosen: list[int] | None = None) -> None:
        seen = Region.of(self.bench.table, columns=self.view.chosen_columns() if chosen is None else chosen)
        target = self._target()

        def change(table: Table) -> Table:
            columns = seen.found_in(table).columns
            if all(table.columns[at].key is not target for at in columns):
                table = _with_target_pinned(table, target)
            elif kind in (Kind.CATEGORY, Kind.DATE):  # It can no longer be the target.
                table = edits.set_roles(table, dict.fromkeys(columns))
            # A number that is made a category is meant to be used as one.
            used = [at for at in columns if table.columns[at].key in in_use and table.columns[at].role is None]
            return edits.set_kinds(
                edits.set_roles(table, dict.fromkeys(used, Role.FEATURE)), dict.fromkeys(columns, kind)
            )

        fields = {seen.table.columns[at].key: self.view.cells.field(at) for at in seen.columns}
        in_use = {key for key, field in fields.items() if field and field.role is Role.FEATURE and kind}
        if seen.columns:
            self.bench.edit(Edit(change, is_instant=True))

    def promote_first_row(self) -> None:
        self.bench.edit(Edit(edits.promote_first_row))

    def sort(self, descending: bool) -> None:
        seen = Region.of(self.bench.table, columns=[self.view.current_column])
        earlier = self.bench.parsed
        self.bench.edit(Edit(lambda table: edits.sort(parse(table, earlier), seen.found_in(table).column, descending)))

    def transpose(self) -> None:
        self.bench.edit(Edit(edits.transpose))

    def find(self, text: str) -> None:
        table, current = self.bench.table, self.view.currentIndex()
        after = (current.row(), current.column())

        def found(place: tuple[int, int] | None) -> None:
            if self.bench.table is not table:
                self.find(text)
            elif place:
                self.view.go_to_unless_typing(*place)
            else:
                self.requests.remark(_("Nothing found."))

        if text:
            self._finder.start(lambda _progress: edits.find(table, text, after), found, _("Searching…"))

    def _change_rows(self, change: Callable[[Table, Indices], Table], is_instant: bool) -> None:
        seen = Region.of(self.bench.table, self.view.chosen_rows())
        if len(seen.rows):
            self.bench.edit(Edit(lambda table: change(table, seen.found_in(table).rows), is_instant))

    def _target(self) -> object | None:
        """The key of the column that is shown as the target."""
        for at, column in enumerate(self.bench.table.columns):
            field = self.view.cells.field(at)
            if field and field.role is Role.TARGET:
                return column.key
        return None


def _with_row_above(block: Region) -> Region:
    return Region.of(block.table, range(max(0, block.row - 1), block.row + 1), block.columns)


def _with_target_pinned(table: Table, key: object | None) -> Table:
    """An automatic target becomes the user's own, unless they have chosen a role for it or another target since."""
    if any(column.role is Role.TARGET for column in table.columns):
        return table
    found = [at for at, column in enumerate(table.columns) if column.key is key and column.role is None]
    return edits.set_roles(table, dict.fromkeys(found, Role.TARGET))
