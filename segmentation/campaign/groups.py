"""Who was contacted and who was held back, from a lists.zip or from any table that says so."""

import datetime as dt
import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd
from pydantic import ValidationError

from segmentation.errors import Choice, Note, Question, SegmentationError
from segmentation.limits import Limits
from segmentation.reading.source import Source
from segmentation.reading.table import NoRows, Table, read_tables
from segmentation.reading.vocabulary import RANKS, key
from segmentation.recipe import Reading
from segmentation.schema.sample import sample_of
from segmentation.types import Record
from segmentation.wording import count, listing, quoted

CONTROL_FOLDER = "control groups (do not contact)"
_GROUP_HEADERS = ("group", "testgroup", "campaigngroup", "variant", "variation", "arm", "treatment", "cell", "holdout")
_MOST_GROUPS = 12


class Draw(Record):
    """How a lists.zip's control group came about. It is the zip's comment, since every file in it is a list.

    `campaign` is the user's own name for the draw, which earlier campaigns may have had too.
    """

    campaign: str | None
    as_of: dt.date | None
    is_narrowed: bool


@dataclass(frozen=True)
class Groups:
    """`frame` has `customer_id`, `email`, `is_control`, `segment` and `segment_name`, a row per customer."""

    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()
    draw: Draw | None = None


def read_groups(source: Source, control_group: str | None, limits: Limits) -> Groups:
    limits.check("file_bytes", source.size)
    lists, draw = _lists_in(source, limits)
    if lists:
        frame = pd.concat([_members(table).assign(is_control=is_control) for table, is_control in lists])
        notes: list[Note] = []
    else:
        tables = read_tables([source], Reading(), limits)
        if len(tables) > 1:
            raise SegmentationError(f"{quoted(source.name)} holds different tables.", "Give one, or the lists.zip.")
        frame, notes = _from_table(tables[0], control_group)
    frame = frame.assign(customer_id=frame.customer_id.fillna(frame.email))
    if nameless := int(frame.customer_id.isna().sum()):
        notes.append(Note("no_id", f"{count(nameless, 'row')} without an ID or email were left out.", warning=True))
    frame = frame.dropna(subset="customer_id")
    if not frame.customer_id.is_unique:
        frame = frame.drop_duplicates(["customer_id", "is_control"])
        if (twice := frame.customer_id[frame.customer_id.duplicated()]).size:
            raise SegmentationError(
                f"{count(len(twice), 'customer')} stand in the control group and among the contacted, such as "
                f"{quoted(twice.iloc[0])}.",
                "Give each customer one group.",
            )
    if not frame.is_control.any():
        raise SegmentationError(
            f"{quoted(source.name)} has no control group, so nothing shows what customers would have spent anyway.",
            "Next time, hold one back when you make the lists.",
        )
    if frame.is_control.all():
        raise SegmentationError("Everyone is in the control group.", "Give the contacted customers too.")
    return Groups(_numbered(frame.reset_index(drop=True)), tuple(notes), draw)


def _lists_in(source: Source, limits: Limits) -> tuple[list[tuple[Table, bool]], Draw | None]:
    """In a lists.zip, a file's folder says its group. Anything else gives nothing."""
    if isinstance(source.content, pd.DataFrame):
        return [], None
    file = source.content if isinstance(source.content, Path) else io.BytesIO(source.content)
    try:
        with zipfile.ZipFile(file) as archive:
            members = [each for each in archive.infolist() if each.filename.endswith(".csv")]
            members = [each for each in members if not PurePosixPath(each.filename).name.startswith(".")]
            limits.check("unpacked_bytes", sum(each.file_size for each in members))
            files = {each.filename: archive.read(each) for each in members}
            draw = _draw_in(archive.comment)
    except OSError, RuntimeError, zipfile.BadZipFile, zlib.error:  # The usual reader will say what is wrong.
        return [], None
    lists = []
    for name, content in files.items():
        try:
            (table,) = read_tables([Source(name, content)], Reading(), limits)
        except NoRows:
            continue
        lists.append((table, PurePosixPath(name).parent.name.lower().startswith("control group")))
    is_ours = all({"customer_id", "segment"} <= table.columns.keys() for table, _ in lists)
    is_one_table = len(lists) == 1 and _group_column(lists[0][0], "control")
    return (lists, draw) if is_ours and not is_one_table else ([], None)


def _draw_in(comment: bytes) -> Draw | None:
    try:
        return Draw.model_validate_json(comment)
    except ValidationError:  # Another program packed it.
        return None


def _from_table(table: Table, control_group: str | None) -> tuple[pd.DataFrame, list[Note]]:
    wanted = control_group or "control"
    if not (column := _group_column(table, wanted)):
        raise SegmentationError(
            "No column says who was in the control group.", "Add a column “group”, with “control” for those held back."
        )
    cells = table.columns[column].text()
    sizes = {value: rows for value, rows in cells.tally().items() if value}
    is_held = np.array([(value or "").casefold() == wanted.strip().casefold() for value in cells.values.to_pylist()])
    if not is_held.any() and len(sizes) > 1:
        raise Question(
            f"No value of {quoted(column)} is {quoted(wanted)}.",
            "Say which is the control group.",
            *(Choice(f"It is {quoted(value)}", {"control_group": value}) for value in list(sizes)[:_MOST_GROUPS]),
        )
    notes = []
    if len(others := [value for value in sizes if value.casefold() != wanted.strip().casefold()]) > 1:
        text = f"{listing(map(quoted, others), most=5)} count together as contacted."
        notes.append(Note("several_groups", text, warning=True))
    if blank := int(cells.blank.sum()):
        notes.append(Note("no_group", f"{count(blank, 'row')} without a group were left out.", warning=True))
    return _members(table, column).assign(is_control=is_held[cells.codes])[~cells.blank], notes


def _group_column(table: Table, control_group: str) -> str | None:
    def has_control(name: str) -> bool:
        sample = sample_of(table, name)
        return sample.distinct <= _MOST_GROUPS and control_group.casefold() in map(
            str.casefold, sample.texts.to_pylist()
        )

    named = [name for header in _GROUP_HEADERS for name in table.columns if key(name) == header]
    return next(iter([*filter(has_control, named), *named, *filter(has_control, table.columns)]), None)


def _members(table: Table, group: str = "") -> pd.DataFrame:
    names = [name for name in table.columns if name != group]
    email = next((name for name in names if sample_of(table, name).is_email), None)
    known = sorted((name for name in names if key(name) in RANKS["customer"]), key=lambda n: RANKS["customer"][key(n)])
    unique = (name for name in names if sample_of(table, name).is_unique)
    customer = next(iter([*known, *(name for name in names if key(name) == "id"), *filter(None, [email])]), None)
    if not (customer := customer or next(unique, None)):
        raise SegmentationError("No column of the groups holds a customer ID.", "Add one, headed “customer_id”.")
    spelled = {key(name): name for name in names}
    cells = {"customer_id": table.ids(customer), "email": email and table.ids(email)}
    cells |= {
        part: table.columns[spelled[key(part)]].text() for part in ("segment", "segment_name") if key(part) in spelled
    }
    frame = pd.DataFrame({name: column.cells().to_pandas() for name, column in cells.items() if column})
    return frame.reindex(columns=["customer_id", "email", "segment", "segment_name"]).astype("str")


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A segment that is a word gets a number. 0 is no segment."""
    given = frame.segment if frame.segment.notna().any() else frame.segment_name
    codes, values = pd.factorize(given, sort=True)
    are_numbers = all(value.isdecimal() and len(value) < 6 for value in values)
    numbers = np.array([*(map(int, values) if are_numbers else range(1, len(values) + 1)), 0])[codes]
    names = frame.segment_name.fillna("Segment " + given if are_numbers else given)
    return frame.assign(segment=numbers, segment_name=names.where(numbers > 0, "No segment"))
