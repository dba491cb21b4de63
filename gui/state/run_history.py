"""The runs that are listed beside one document."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from model.data.dataset import Fingerprints
from model.experiment import PlaybackPosition
from model.results.comparison import Record
from model.results.estimates import Estimates
from model.training.run import Run

MOST = 50


class RunHistory:
    def __init__(self, stored: tuple[Record, ...] = (), position: PlaybackPosition | None = None) -> None:
        """`position` is that of a stored run which is about to be made again."""
        self.records = list(stored)
        self.current: Record | None = None
        """The record of the run on screen, once it has trained."""
        self.previous: Record | None = None
        self.revision = 0
        """Counts the changes to the document's own runs."""
        self._stored = set(stored)
        self._inherited: set[Record] = set()
        """Runs on tables that were open earlier. They are listed, but never saved with this one."""
        self._expected = position
        self._epochs_noted = position.epochs if position else 0
        self._count = max([position.number if position else 0, *(record.number for record in stored)])

    @property
    def own(self) -> tuple[Record, ...]:
        """The runs made on this document, without the one on screen."""
        return tuple(record for record in self.records if record not in self._inherited and record is not self.current)

    @property
    def annotations(self) -> frozenset[tuple[int, str, bool]]:
        """The number, name and tick of each run of this document that is named or ticked."""
        labels: list[Record | PlaybackPosition] = [record for record in self.records if record not in self._inherited]
        if self._expected:
            labels.append(self._expected)
        return frozenset((label.number, label.name, label.overlaid) for label in labels if label.name or label.overlaid)

    def labelled(self, position: PlaybackPosition) -> PlaybackPosition:
        """The position with what the run on screen is listed as."""
        listed = self.current or self._expected
        if listed is None:
            return position
        return replace(position, name=listed.name, number=listed.number, overlaid=listed.overlaid)

    def latest(self, record: Record) -> Record | None:
        """Find the record that now stands for the same run, since a record is replaced as its run grows."""
        if record in self.records:
            return record
        return next((other for other in reversed(self.records) if other.number == record.number > 0), None)

    def overlays(self, fingerprint: str) -> tuple[Record, ...]:
        alike = (record for record in self.records if record.fingerprint == fingerprint)
        return tuple(record for record in alike if record.overlaid and record is not self.current)

    def inherit(self, earlier: RunHistory, with_its_own: bool) -> None:
        """List the runs of the document that was open before. An experiment's own leave with it, in its file."""
        records = [record for record in earlier.records if with_its_own or record in earlier._inherited]
        inherited = [replace(record, overlaid=False) for record in records]
        self._inherited = set(inherited)
        self.records[:0] = inherited
        self._count = max([self._count, *(record.number for record in inherited)])
        self._prune()

    def note(
        self, run: Run, fingerprints: Fingerprints, error_on_new_rows: float | None, estimates: Estimates | None = None
    ) -> None:
        """Add the run on screen, or bring its record up to date."""
        has_grown = run.epochs > self._epochs_noted
        if has_grown:
            self._epochs_noted = run.epochs
            self.revision += 1
        listed = self.current or self._expected
        if listed is None and not has_grown:
            return  # The user has deleted it.
        record = Record.of(run, fingerprints, listed.name if listed else "", listed.number if listed else 0)
        if not (record.name or record.number):
            self._count += 1
            record = replace(record, number=self._count)
        if error_on_new_rows is None and self.current:
            error_on_new_rows, estimates = self.current.error_on_new_rows, estimates or self.current.estimates
        record = replace(
            record, overlaid=bool(listed and listed.overlaid), error_on_new_rows=error_on_new_rows, estimates=estimates
        )
        if self.current:
            self._swap(self.current, record)
        else:
            self.records.append(record)
            self.current, self._expected = record, None
            self._prune()

    def move_on(self) -> None:
        """Make the run on screen the previous one, since another is about to be shown."""
        self.previous = self.current or self.previous
        self.current = self._expected = None
        self._epochs_noted = 0

    def amend(self, record: Record, **changes: Any) -> None:
        self._count_change(record)
        self._swap(record, replace(record, **changes))

    def compare(self, records: Iterable[Record]) -> None:
        """Add runs, and overlay them alone."""
        for record in [record for record in self.records if record.overlaid]:
            self.amend(record, overlaid=False)
        self.records += (replace(record, overlaid=True) for record in records)
        self.revision += 1
        self._prune()

    def delete(self, record: Record) -> None:
        self._count_change(record)
        self._remove(record)

    def _count_change(self, record: Record) -> None:
        if record not in self._inherited:
            self.revision += 1

    def _prune(self) -> None:
        """Drop the oldest past the limit, but not those that the user has named, is comparing, or has in this file."""
        for record in self.records[:-MOST]:
            if not (record.name or record.overlaid or record in self._stored or record is self.current):
                self._remove(record)

    def _remove(self, record: Record) -> None:
        self.records.remove(record)
        self._inherited.discard(record)
        self._stored.discard(record)
        if record is self.current:
            self.current = None
        if record is self.previous:
            self.previous = None

    def _swap(self, old: Record, new: Record) -> None:
        self.records[self.records.index(old)] = new
        for group in (self._inherited, self._stored):
            if old in group:
                group.remove(old)
                group.add(new)
        if old is self.current:
            self.current = new
        if old is self.previous:
            self.previous = new
