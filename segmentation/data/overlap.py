"""Orders that stand in two exports."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentation.data.receipt import CODE
from segmentation.errors import SegmentationError
from segmentation.types import Ints

Run = Callable[[str], pa.Table]
_MOST_SHARED_LINES = 30_000_000
_NEARLY_ALL = 0.9
# An order is its number and day, whoever the customer is. A row without a number can only be known by its content.
_ORDER = (
    "CASE WHEN order_no IS NULL THEN hash(customer_id, order_day, moment // 60, amount) "
    "ELSE hash(order_no, order_day) END"
)
_SHARED = f"SELECT {_ORDER} AS order_key, COUNT(*) AS size FROM lines GROUP BY ALL HAVING MIN(file) < MAX(file)"


@dataclass(frozen=True)
class _Export:
    """A file's `lines` that another may hold too, the `size` of each of its `days`, and where it begins and ends."""

    lines: pd.DataFrame
    days: pd.DataFrame
    first_line: int
    last_line: int

    @cached_property
    def span(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        days = self.lines.order_day.fillna(pd.Timestamp(0))
        return days.min(), days.max()

    def may_overlap(self, other: _Export) -> bool:
        return bool(self.span[0] <= other.span[1] and other.span[0] <= self.span[1])

    def without(self, lines: Ints) -> _Export:
        return replace(self, lines=self.lines[~self.lines.line.isin(lines)])

    def is_edge(self, lines: pd.Series) -> pd.Series:
        return lines.isin([self.first_line, self.last_line])


def superseded_lines(run: Run) -> Ints:
    """The lines of every copy of an order but the one that counts. `run` queries the files' `lines`."""
    shared = run(f"SELECT COALESCE(SUM(size), 0)::BIGINT FROM ({_SHARED})")[0][0].as_py()
    if not shared:
        return np.zeros(0, int)
    if shared > _MOST_SHARED_LINES:
        raise SegmentationError(
            f"The files overlap by {shared:,} order lines, and the limit is {_MOST_SHARED_LINES:,}.",
            "Export periods that overlap less, or one file.",
        )
    # Of two exports that end together, the later one has had time for more refunds.
    undone = f"refunded OR refund > 0 OR amount < 0 OR reason = {CODE['void']}"
    files = run(
        "SELECT file, MIN(line) AS first_line, MAX(line) AS last_line FROM lines GROUP BY file "
        f"ORDER BY MAX(moment), COUNT(*) FILTER ({undone}), MIN(NULLIF(moment, 0)), file"
    ).to_pandas()
    days = run("SELECT file, order_day, COUNT(*) AS size FROM lines GROUP BY ALL").to_pandas(date_as_object=False)
    lines = run(
        f"SELECT line, file, {_ORDER} AS order_key, order_no IS NOT NULL AS is_numbered, order_day, amount, product, "
        f"amount < 0 AS is_credit FROM lines WHERE {_ORDER} IN (SELECT order_key FROM ({_SHARED})) ORDER BY line"
    ).to_pandas(date_as_object=False)
    # Where no order has several lines, a copy with another amount is the same order, edited.
    if not _has_orders_of_several_lines(run):
        lines = lines.assign(amount=lines.is_credit, product=0)
    exports = [
        _Export(lines[lines.file == each.file], days[days.file == each.file], each.first_line, each.last_line)
        for each in files.itertuples()
    ]
    # The newest goes first, so that exports which each repeat all earlier ones are compared only with it.
    lost = [np.zeros(0, int)]
    for newer, older in combinations(reversed(range(len(exports))), 2):
        if exports[older].may_overlap(exports[newer]):
            lost.append(_lost(exports[older], exports[newer]))
            exports[older], exports[newer] = exports[older].without(lost[-1]), exports[newer].without(lost[-1])
    return np.concatenate(lost)


def _has_orders_of_several_lines(run: Run) -> bool:
    several = "SELECT 1 FROM lines WHERE order_no IS NOT NULL GROUP BY file, order_no, order_day HAVING COUNT(*) > 1"
    return bool(len(run(f"{several} LIMIT 1")))


def _lost(older: _Export, newer: _Export) -> Ints:
    """Of two files' shared lines, those that do not count."""
    old, new = (
        one.lines[one.lines.order_key.isin(other.lines.order_key)] for one, other in ((older, newer), (newer, older))
    )
    if old.empty:
        return np.zeros(0, int)
    if old.is_numbered.any() and not _are_copies(old[old.is_numbered], new[new.is_numbered], older, newer):
        old, new = old[~old.is_numbered], new[~new.is_numbered]
    # Equal rows without a number are so many orders, and the file that has more of them knows best.
    old_sizes, new_sizes = (each[~each.is_numbered].order_key.value_counts().sort_index() for each in (old, new))
    kept = np.array([*old_sizes.index[old_sizes > new_sizes], *_cut_orders(old, new, newer)], np.uint64)
    return np.r_[old.line[~old.order_key.isin(kept)], new.line[new.order_key.isin(kept)]]


def _are_copies(old: pd.DataFrame, new: pd.DataFrame, older: _Export, newer: _Export) -> bool:
    """Or else they are parts: one export that was cut in two shares orders between the files, but not their lines."""

    def in_common(*cells: str) -> int:
        sizes = [each.groupby(["order_key", *cells]).size() for each in (old, new)]
        return int(pd.concat(sizes, axis=1, join="inner").min(axis=1).sum())

    half = in_common() / 2
    if in_common("amount", "product") >= half:
        return True
    has_same_products = new["product"].any() and in_common("product") >= half
    if new.order_key.nunique() == 1:
        is_at_cut = older.is_edge(old.line).any() and newer.is_edge(new.line).any()
        return bool(in_common("is_credit") >= half and (has_same_products or not is_at_cut))
    # Products get new names, and amounts new exchange rates. A whole stretch of days in both files is still a copy.
    in_stretch = newer.days["size"][newer.days.order_day.between(new.order_day.min(), new.order_day.max())].sum()
    is_alike = in_common("is_credit") >= half and (has_same_products or in_common("amount") >= half)
    return bool(is_alike and len(new) >= _NEARLY_ALL * in_stretch)


def _cut_orders(old: pd.DataFrame, new: pd.DataFrame, newer: _Export) -> list[int]:
    """An order in the middle of which the newer file begins or ends is whole only in the older one."""
    cut = []
    for edge, part in ((newer.first_line, pd.DataFrame.tail), (newer.last_line, pd.DataFrame.head)):
        for order in new.order_key[new.line == edge]:
            whole, rest = (each.loc[each.order_key == order, ["amount", "product"]] for each in (old, new))
            if len(whole) > len(rest) and part(whole, len(rest)).set_axis(rest.index).equals(rest):
                cut.append(order)
    return cut
