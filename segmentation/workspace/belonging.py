"""Whether further files belong with the open ones."""

from collections.abc import Sequence

import numpy as np

from segmentation.errors import SegmentationError
from segmentation.reading.source import Source
from segmentation.reading.table import Table
from segmentation.recipe import Reading
from segmentation.study.dataset import Dataset
from segmentation.wording import count


def doubt_about(before: Dataset, together: Dataset, reading: Reading) -> str:
    """Why the further files may not belong. Nothing if they plainly do."""
    new = together.sources[len(before.sources) :]
    if {source.name for source in new} & {source.name for source in before.sources}:
        return "A file of that name is open already."
    try:
        table, old = together.table(reading), before.table(reading)
        old_files = len(old.file_names)
        if _tables_read(together, reading) < _tables_read(before, reading) + len(new):
            return "One of the files has no rows."
        if weak := [note for note in table.notes if note.code == "join" and note.warning and note not in old.notes]:
            return f"If they are joined, not all rows match. {weak[0].text}"
        is_appended = table.file_names[:old_files] == old.file_names and len(table.file_names) > old_files
        return _doubt_about_rows(table, old_files, together, reading) if is_appended else ""
    except SegmentationError as error:
        is_unrelated = error.options == ("join",)
        return "It has other columns than what is open, and no key to be joined by." if is_unrelated else error.problem


def _tables_read(data: Dataset, reading: Reading) -> int:
    return sum(len(table.file_names) for table in data.files(reading))


def _doubt_about_rows(table: Table, old_files: int, together: Dataset, reading: Reading) -> str:
    """More orders of one shop have some customers in common with the rest. More of a customer table has none."""
    roles = together.roles(reading)
    if not roles.customer:
        return "It has the same columns, but no customer ID to tell whether these are the same customers."
    ids, is_new = table.ids(roles.customer), table.files >= old_files
    in_old, in_new = (
        np.bincount(ids.codes[rows & ~ids.blank], minlength=len(ids.values)) for rows in (~is_new, is_new)
    )
    shared = int(np.count_nonzero((in_old > 0) & (in_new > 0)))
    if roles.kind == "orders":
        return "" if shared else "It has the same columns, but none of the same customers."
    return f"It has the same columns, and {count(shared, 'customer')} who are in the open table too." if shared else ""


def with_same_columns(before: Dataset, reading: Reading, new: Dataset) -> tuple[Source, ...]:
    """The open files that the new ones could be a later export of."""
    layouts = _layouts(new, Reading())
    try:
        tables = [table for table in before.files(reading) if table.layout in layouts]
    except SegmentationError:
        return ()
    return tuple(source for source in before.sources if any(_comes_from(table, source) for table in tables))


def has_main(data: Dataset, reading: Reading, sources: Sequence[Source]) -> bool:
    """Whether these files are more than a joined list."""
    try:
        return len(sources) == len(data.sources) or any(_comes_from(data.table(reading), each) for each in sources)
    except SegmentationError:
        return False


def share_columns(before: Dataset, after: Dataset, reading: Reading) -> bool:
    return bool(_layouts(before, reading) & _layouts(after, reading))


def _layouts(data: Dataset, reading: Reading) -> set[tuple[str, ...]]:
    try:
        return {table.layout for table in data.files(reading)}
    except SegmentationError:
        return set()


def _comes_from(table: Table, source: Source) -> bool:
    return any(name == source.name or name.startswith(f"{source.name}, sheet ") for name in table.file_names)
