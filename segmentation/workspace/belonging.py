"""Whether further files belong with the open ones."""

from collections.abc import Sequence

import numpy as np

from segmentation.errors import Question, SegmentationError
from segmentation.reading.source import Source
from segmentation.reading.table import Table
from segmentation.recipe import Reading
from segmentation.study.dataset import Dataset
from segmentation.wording import count

_NEARLY_ALL = 0.9


def doubt_about(before: Dataset, together: Dataset, reading: Reading) -> str:
    """Why the further files may not belong. Nothing if they plainly do."""
    new = together.sources[len(before.sources) :]
    if _namesakes(before.sources, new):
        return "A file of that name is open already."
    try:
        table, old = together.table(reading), before.table(reading)
        if _count_read(together, reading) < _count_read(before, reading) + len(new):
            return "One of the files has no rows."
        old_files = len(old.file_names)
        is_appended = table.file_names[:old_files] == old.file_names and len(table.file_names) > old_files
        about_rows = _doubt_about_rows(table, old_files, together, reading) if is_appended else ""
        return about_rows or _doubt_about_joins(before, together, reading)
    except SegmentationError as error:
        if error.options == ("join",):
            return "It has other columns than what is open, and no key to be joined by."
        if isinstance(error, Question) and len(_tables(together, reading)) == len(_tables(before, reading)):
            return "It has the same columns as an open list, and may be a newer export of it."
        return error.problem


def _doubt_about_joins(before: Dataset, together: Dataset, reading: Reading) -> str:
    known = before.table(reading).notes
    notes = [note for note in together.table(reading).notes if note.code == "join" and note not in known]
    if weak := [note for note in notes if note.warning]:
        return f"If they are joined, not all rows match. {weak[0].text}"
    old, new = (sum(not each.is_named for each in data.lists(reading)) for data in (before, together))
    return f"No header says that they share a key. If they are joined: {notes[-1].text}" if new > old else ""


def _doubt_about_rows(table: Table, old_files: int, together: Dataset, reading: Reading) -> str:
    """More orders of one shop have some customers in common with the rest. More of a customer table has none."""
    roles = together.roles(reading)
    if not roles.customer:
        return "It has the same columns, but no customer ID to tell whether these are the same customers."
    ids, is_new = table.ids(roles.customer), table.files >= old_files
    in_old, in_new = (
        np.bincount(ids.codes[rows & ~ids.blank], minlength=len(ids.values)) > 0 for rows in (~is_new, is_new)
    )
    shared = int((in_old & in_new).sum())
    if roles.kind == "customers":
        return f"It has the same columns, and {count(shared, 'customer')} of the open table." if shared else ""
    if not shared:
        return "It has the same columns, but none of the same customers."
    # Added to the old one, a corrected export would keep the rows that were deleted from it.
    is_whole = shared >= _NEARLY_ALL * in_old.sum() and is_new.sum() >= _NEARLY_ALL * (~is_new).sum()
    return "It has the same columns and nearly all the same customers, so it may be a newer export." if is_whole else ""


def superseded(before: Dataset, reading: Reading, new: Dataset) -> tuple[Source, ...]:
    """The open files that the new ones could be a later export of: by name, or by their columns, or else all."""
    offered = _tables(new, Reading())
    alike = [table for table in _tables(before, reading) if any(_are_alike(table, each) for each in offered)]
    by_columns = tuple(source for source in before.sources if any(_comes_from(table, source) for table in alike))
    return _namesakes(before.sources, new.sources) or by_columns or before.sources


def has_main(data: Dataset, reading: Reading, sources: Sequence[Source]) -> bool:
    """Whether these files are more than a joined list."""
    try:
        return len(sources) == len(data.sources) or any(_comes_from(data.table(reading), each) for each in sources)
    except SegmentationError:
        return False


def share_columns(before: Dataset, after: Dataset, reading: Reading) -> bool:
    return any(_are_alike(old, new) for old in _tables(before, reading) for new in _tables(after, reading))


def _are_alike(one: Table, other: Table) -> bool:
    """An export may have gained or lost a few columns since the last."""
    return len(set(one.layout) & set(other.layout)) > max(len(one.layout), len(other.layout)) / 2


def _namesakes(sources: Sequence[Source], new: Sequence[Source]) -> tuple[Source, ...]:
    return tuple(source for source in sources if source.name in {each.name for each in new})


def _tables(data: Dataset, reading: Reading) -> list[Table]:
    try:
        return data.files(reading)
    except SegmentationError:
        return []


def _count_read(data: Dataset, reading: Reading) -> int:
    return sum(len(table.file_names) for table in data.files(reading))


def _comes_from(table: Table, source: Source) -> bool:
    return any(name == source.name or name.startswith(f"{source.name}, sheet ") for name in table.file_names)
