"""Joins customer and product lists to the main file by a shared key. The main file's rows stay as they are."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentation.errors import Choice, Note, Question, SegmentationError
from segmentation.reading.column import Column, joined
from segmentation.reading.consent_words import hints_at_consent
from segmentation.reading.identifiers import without_point_zero
from segmentation.reading.table import Table, different_columns
from segmentation.reading.vocabulary import ID_WORDS, RANKS, key, words
from segmentation.recipe import Reading
from segmentation.schema.carried import is_contact
from segmentation.schema.header_words import names_an_order
from segmentation.schema.repeats import row_hashes
from segmentation.schema.sample import sample_of
from segmentation.types import Ints, Mask
from segmentation.wording import count, listing, quoted

_KEY_WORDS = ID_WORDS | {"sku", "code", "email", "number", "ref", "upc", "ean", "isbn", "asin"}
# What two headers say for being one key.
_NAMED, _ALIKE, _SILENT = 2, 1, 0


@dataclass(frozen=True)
class Link:
    """The main table's `column` holds the same key as the list's `list_column`.

    `overlap` is the share of keys in common, on the side that has fewer.
    """

    column: str
    list_column: str
    naming: int
    overlap: float
    is_nearly_unique: bool

    @property
    def merit(self) -> tuple[bool, int, float]:
        return self.is_nearly_unique and self.overlap > 0.2, self.naming, self.overlap


@dataclass(frozen=True)
class JoinedList:
    """A list's own rows, under the headers that its columns have in the joined table. `unused` ones are not there.

    A key that `is_named` is one by the headers of both files, and not by its values alone.
    """

    table: Table
    key: str
    unused: Mask
    is_named: bool


def join_tables(tables: Sequence[Table], reading: Reading) -> tuple[Table, list[JoinedList]]:
    lists: list[JoinedList] = []
    if len(tables) == 1:
        is_stacked = len(tables[0].file_names) > 1 and len(tables[0].columns) > 1
        return _with_file_names(tables[0]) if is_stacked else tables[0], lists
    tables = sorted(tables, key=lambda table: sorted(table.columns))
    main = max(tables, key=lambda table: _claim_to_be_main(table, tables, reading))
    waiting = [table for table in tables if table is not main]
    for other in waiting:
        if _is_same_kind(main, other):
            raise different_columns(main, other)
    while waiting:
        # A list may hang on another: lines name their order, and orders their customer.
        links = {place: found for place, other in enumerate(waiting) if (found := _links(main, other, reading))}
        if not links:
            raise SegmentationError(
                f"{different_columns(main, waiting[0]).problem} They share no key to be joined by, either.",
                "Export both with the same columns, or with the same customer or product IDs.",
                "join",
            )
        place = max(links, key=lambda each: links[each][0].merit)
        other = waiting.pop(place)
        link = _chosen(links[place], other, reading)
        other = _with_file_names(other, sample_of(other, link.list_column).is_email)
        main, joined_list = _joined(main, other, link, reading)
        lists.append(joined_list)
    return main, lists


def _with_file_names(table: Table, by_email: bool = False) -> Table:
    """Being in a file can itself be a yes or a no: in one that is named so, or in a bare list of people."""
    names = [name.rpartition(", sheet ")[2] if ", sheet " in name else PurePath(name).stem for name in table.file_names]
    is_bare = len(table.columns) == 1 or (by_email and all(map(is_contact, table.columns)))
    if not (is_bare or any(hints_at_consent(name, strongly=True) for name in names)):
        return table
    column = Column(pa.array(names), table.files.astype(np.int32))
    return table.with_columns({_free_header("Mailing file", list(table.columns)): column.recoded(column.values)})


def _claim_to_be_main(table: Table, tables: Sequence[Table], reading: Reading) -> tuple[int, bool, int]:
    """Its rows name the same customer or product again and again. Failing that, it has an order's date."""
    best = [links[0] for other in tables if other is not table and (links := _links(table, other, reading))]
    looks_up = sum(link.is_nearly_unique and _repeats(table, link.column) for link in best)
    return looks_up, any(key(name) in RANKS["date"] for name in table.columns), len(table)


def _repeats(table: Table, name: str) -> bool:
    """A payments file has several rows for only a few of its orders."""
    sample = sample_of(table, name)
    return sample.distinct < sample.filled if _holds_parts_of_orders(table, name) else sample.repeats


def _holds_parts_of_orders(table: Table, key_column: str) -> bool:
    """Payments or lines: money by order number, without an order's date."""
    headers = set(map(key, table.columns))
    has_money = any(headers & RANKS[role].keys() for role in ("amount", "price"))
    return names_an_order(key_column) and has_money and not headers & RANKS["date"].keys()


def _is_same_kind(main: Table, other: Table) -> bool:
    """Another export of the orders, made with other settings."""
    spelled = set(map(key, main.columns))
    shared = [name for name in other.columns if key(name) in spelled]
    is_dated = any(key(name) in RANKS["date"] or not other.has_header for name in shared)
    return is_dated and len(shared) > max(len(main.columns), len(other.columns)) / 2


def keys_of(table: Table, name: str) -> Column:
    return table.remembered(("keys", name), lambda: without_point_zero(table.ids(name)))


def _links(main: Table, other: Table, reading: Reading) -> list[Link]:
    """The likeliest first."""
    pairs = {pair: _NAMED for pair in reading.join.items() if pair[0] in main.columns and pair[1] in other.columns}
    if not pairs:
        ours, theirs = ([name for name in table.columns if _could_be_key(table, name)] for table in (main, other))
        pairs = {(column, listed): _naming(column, listed, main, other) for column in ours for listed in theirs}
    links = []
    for (column, listed), naming in pairs.items():
        is_nearly_unique = not sample_of(other, listed).repeats or len(other) - sample_of(other, listed).distinct <= 3
        if naming < _NAMED and not (is_nearly_unique and (naming or words(listed) & _KEY_WORDS)):
            continue
        wanted, offered = (keys_of(*side).values.drop_null() for side in ((main, column), (other, listed)))
        shared = pc.sum(pc.is_in(wanted, offered), min_count=0).as_py()
        overlap = shared / max(1, min(len(wanted), len(offered)))
        # Counts such as a quantity fall inside any run of IDs.
        is_plausible = naming or (overlap >= 0.5 and (words(column) & _KEY_WORDS or sample_of(main, column).is_label))
        if shared and is_plausible:
            links.append(Link(column, listed, naming, overlap, is_nearly_unique))
    return sorted(links, key=lambda link: link.merit, reverse=True)


def _could_be_key(table: Table, name: str) -> bool:
    sample = sample_of(table, name)
    is_figure = sample.has_fractions or sample.is_plain_date or (sample.is_yes_or_no and not words(name) & _KEY_WORDS)
    return not (sample.empty or is_figure or key(name).startswith("unnamed") or sample.share_like(r"E\+\d"))


def _naming(column: str, listed: str, main: Table, other: Table) -> int:
    """A bare "id" is each table's own, and "customer_id" is the "id" of customers.csv."""
    if key(listed) == "id":
        subjects = {word.removesuffix("s") for word in words(PurePath(other.file_names[0]).stem)} - {"id"}
        is_ours = bool(words(column) & subjects) and bool(words(column) & _KEY_WORDS or len(words(column)) == 1)
        return _NAMED if is_ours else _SILENT
    are_emails = sample_of(main, column).is_email and sample_of(other, listed).is_email
    if are_emails or (key(column) in RANKS["customer"] and key(listed) in RANKS["customer"]):
        return _NAMED
    if key(column) != key(listed):
        return _SILENT
    return _NAMED if words(listed) & _KEY_WORDS else _ALIKE


def _chosen(links: list[Link], other: Table, reading: Reading) -> Link:
    rivals = [link for link in links if link.merit[:2] == links[0].merit[:2] and link.overlap >= 0.5]
    if links[0].naming == _NAMED or len(rivals) < 2:
        return links[0]
    raise Question(
        f"{quoted(other.file_names[0])} could be joined by {listing((quoted(each.column) for each in rivals), 'or')}.",
        "Say which column holds its key.",
        *(
            Choice(
                f"{quoted(link.column)} is its {quoted(link.list_column)}",
                {"join": reading.join | {link.column: link.list_column}},
            )
            for link in rivals[:6]
        ),
    )


def _joined(main: Table, other: Table, link: Link, reading: Reading) -> tuple[Table, JoinedList]:
    rows, holds_orders = len(main), any(map(names_an_order, (link.column, link.list_column)))
    main = _with_every_order(main, other, link) if holds_orders else main
    keys, listed, added = keys_of(main, link.column), keys_of(other, link.list_column), len(main) - rows
    # For each of the main table's keys, the list's key and then its row. -1 is none.
    codes = pc.index_in(keys.values, listed.values, skip_nulls=True).fill_null(-1).to_numpy()
    row_of_key = np.append(_last_rows(other, link, codes[codes >= 0], reading), -1)[codes]
    columns: dict[str, Column] = {}
    own = {link.column: other.columns[link.list_column]}
    for name, column in other.columns.items():
        if name != link.list_column:
            with_blank = pa.concat_arrays([column.values, pa.nulls(1, column.values.type)])
            per_key = Column(with_blank, np.r_[column.codes, len(column.values)].astype(np.int32)[row_of_key])
            per_key = per_key.take(slice(None))
            free = _free_header(name, [*main.columns, *columns])
            columns[free] = Column(per_key.values, per_key.codes[keys.codes]).recoded(per_key.values)
            own[free] = column
    matched, used = int(np.count_nonzero(row_of_key[keys.codes] >= 0)) - added, int(np.count_nonzero(row_of_key >= 0))
    by = quoted(link.column) + ("" if link.column == link.list_column else f", its {quoted(link.list_column)}")
    text = (
        f"{quoted(other.file_names[0])} was joined by {by}: {matched:,} of {count(rows, 'row')} in "
        f"{quoted(main.file_names[0])} found a match, and {used:,} of its own {count(len(other), 'row')} were used."
    )
    if added:
        text += f" Of those, {count(added, 'order')} had no lines, and got an empty one each."
    if other.strays:
        text += f" It has {count(len(other.strays), 'further row')} that could not be read as data."
    note = Note("join", text, warning=bool(added) or matched < 0.5 * int(np.count_nonzero(~keys.blank)))
    table = main.with_columns(
        columns,
        joined=main.joined | dict.fromkeys(columns, link.column),
        notes=(*main.notes, *(each for each in other.notes if each.code == "encoding"), note),
    )
    unused = ~np.isin(np.arange(len(other)), row_of_key)
    return table, JoinedList(replace(other, columns=own), link.column, unused, link.naming == _NAMED)


def _with_every_order(main: Table, orders: Table, link: Link) -> Table:
    """An order without lines must still reach the receipt."""
    listed = keys_of(orders, link.list_column)
    rows = listed.rows_where(
        pc.and_(pc.is_valid(listed.values), pc.invert(pc.is_in(listed.values, keys_of(main, link.column).values)))
    )
    rows = rows[np.unique(listed.codes[rows], return_index=True)[1]]
    if not len(rows):
        return main
    columns = {
        name: joined(
            [
                column,
                listed.take(rows)
                if name == link.column
                else Column(pa.nulls(1, column.values.type), np.zeros(len(rows), np.int32)),
            ]
        )
        for name, column in main.columns.items()
    }
    files = np.r_[main.files, np.zeros(len(rows), main.files.dtype)]
    return replace(
        main, columns=columns, rows=np.r_[main.rows, main.rows.max() + 1 + np.arange(len(rows))], files=files
    )


def _last_rows(other: Table, link: Link, wanted: Ints, reading: Reading) -> Ints:
    """For each of the list's keys, its row. Equal rows are one; rows that disagree are a question."""
    keys = keys_of(other, link.list_column)
    last = np.zeros(len(keys.values), np.int64)
    np.maximum.at(last, keys.codes, np.arange(len(other)))
    content = row_hashes([column for name, column in other.columns.items() if name != link.list_column] or [keys])
    clashing = np.flatnonzero((content != content[last[keys.codes]]) & np.isin(keys.codes, wanted))
    if len(clashing) and not reading.keep_last:
        if _holds_parts_of_orders(other, link.list_column):
            raise SegmentationError(
                f"{quoted(other.file_names[0])} has several rows for an order, which cannot be joined without losing "
                "or repeating money.",
                "Open the orders with their lines or with their payments, but not with both.",
            )
        first = int(clashing[0])
        raise Question(
            f"In {quoted(other.file_names[0])}, the key {quoted(link.list_column)} repeats with different values for "
            f"{count(len(np.unique(keys.codes[clashing])), 'key')}, such as {quoted(keys.cell(first))} in "
            f"{other.place(first)} and {other.place(int(last[keys.codes[first]]))}.",
            "Give each key one row, or say which to use.",
            Choice("Use each key's last row", {"keep_last": True}),
        )
    return last


def _free_header(name: str, taken: list[str]) -> str:
    """Not by the file's name, which differs next month."""
    spelled, free, copy = {each.casefold() for each in taken}, name, 1
    while free.casefold() in spelled:
        copy += 1
        free = f"{name} ({copy})"
    return free
