"""Orders that stand in two exports."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentation.data.receipt import CODE
from segmentation.errors import SegmentationError
from segmentation.types import Ints, Mask

Run = Callable[[str], pa.Table]
_MOST_SHARED_LINES = 30_000_000
# An order is its number and day, whoever the customer is. A row without a number can only be known by its content.
_ORDER = (
    "CASE WHEN order_no IS NULL THEN hash(customer_id, order_day, moment // 60, amount) "
    "ELSE hash(order_no, order_day) END"
)
_SHARED = f"SELECT {_ORDER} AS order_key, COUNT(*) AS size FROM lines GROUP BY ALL HAVING MIN(file) < MAX(file)"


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
    files = run(
        "SELECT file, MIN(line) AS first_line, MAX(line) AS last_line FROM lines GROUP BY file "
        f"ORDER BY MAX(moment), COUNT(*) FILTER (refunded OR refund > 0 OR reason = {CODE['void']}), file"
    ).to_pandas()
    lines = run(
        f"SELECT line, file, {_ORDER} AS order_key, order_no IS NOT NULL AS is_numbered, amount < 0 AS is_credit, "
        f"hash(amount, product) AS content FROM lines WHERE {_ORDER} IN (SELECT order_key FROM ({_SHARED})) "
        "ORDER BY line"
    ).to_pandas()
    # Where no order has several lines, a copy with another amount is the same order, edited.
    if not _has_orders_of_several_lines(run):
        lines["content"] = lines.is_credit
    copies = dict(list(lines.groupby("file")))
    edges = files.set_index("file").loc[lambda table: table.index.isin(list(copies))]
    lost = [_lost(copies[older], copies[newer], edges.loc[newer]) for older, newer in combinations(edges.index, 2)]
    return np.unique(np.concatenate(lost))


def _has_orders_of_several_lines(run: Run) -> bool:
    several = "SELECT 1 FROM lines WHERE order_no IS NOT NULL GROUP BY file, order_no, order_day HAVING COUNT(*) > 1"
    return bool(len(run(f"{several} LIMIT 1")))


def _lost(older: pd.DataFrame, newer: pd.DataFrame, newer_edges: pd.Series) -> Ints:
    """Of two files' shared lines, those that do not count."""
    older, newer = older[older.order_key.isin(newer.order_key)], newer[newer.order_key.isin(older.order_key)]
    if older.empty:
        return np.zeros(0, int)
    if _are_parts(older[older.is_numbered], newer[newer.is_numbered]):
        older, newer = older[~older.is_numbered], newer[~newer.is_numbered]
    # Equal rows without a number are so many orders, and the file that has more of them knows best.
    older_sizes, newer_sizes = (
        each[~each.is_numbered].order_key.value_counts().sort_index() for each in (older, newer)
    )
    kept = [*older_sizes.index[older_sizes > newer_sizes], *_cut_orders(older, newer, newer_edges)]
    return np.r_[older.line[~_among(older, kept)], newer.line[_among(newer, kept)]]


def _among(lines: pd.DataFrame, orders: list[int]) -> Mask:
    return lines.order_key.isin(np.array(orders, np.uint64)).to_numpy()


def _are_parts(older: pd.DataFrame, newer: pd.DataFrame) -> bool:
    """One export that was cut in two shares orders between the files, but not their lines."""
    if older.empty:
        return False

    def in_common(*keys: str) -> int:
        sizes = [each.groupby(list(keys)).size() for each in (older, newer)]
        return int(pd.concat(sizes, axis=1, join="inner").min(axis=1).sum())

    return in_common("order_key", "content") < in_common("order_key") / 2


def _cut_orders(older: pd.DataFrame, newer: pd.DataFrame, newer_edges: pd.Series) -> list[int]:
    """An order in the middle of which the newer file begins or ends is whole only in the older one."""
    cut = []
    for edge, part in (("first_line", pd.Series.tail), ("last_line", pd.Series.head)):
        for order in newer.order_key[newer.line == newer_edges[edge]]:
            whole, rest = older.content[older.order_key == order], newer.content[newer.order_key == order]
            if len(whole) > len(rest) and part(whole, len(rest)).tolist() == rest.tolist():
                cut.append(order)
    return cut
