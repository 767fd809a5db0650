"""Parquet files and DataFrames, whose columns already have types."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as parquet

from segmentation.errors import SegmentationError
from segmentation.limits import Limits
from segmentation.parallel import side_by_side
from segmentation.reading.column import Column
from segmentation.reading.grid import Grid
from segmentation.reading.source import EXPORT_AGAIN
from segmentation.reading.workbook import column_of


def read_parquet(data: bytes, limits: Limits) -> Grid:
    try:
        about = parquet.read_metadata(pa.BufferReader(data))
        limits.check("rows", about.num_rows)
        limits.check("cells", about.num_rows * about.num_columns)
        limits.check("unpacked_bytes", sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        file = parquet.ParquetFile(pa.BufferReader(data), read_dictionary=about.schema.names)
        table = file.read()
        # A long text repeated in every row packs to almost nothing.
        limits.check("unpacked_bytes", sum(_text_size(chunk) for cells in table.columns for chunk in cells.chunks))
        return grid_of(table)
    except pa.ArrowException, OSError, ValueError, KeyError:
        raise SegmentationError("The Parquet file is damaged or was cut short.", EXPORT_AGAIN) from None


def _text_size(cells: pa.Array) -> int:
    if pa.types.is_dictionary(cells.type) and pa.types.is_string(cells.type.value_type):
        return pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0
    return 0


def grid_of(table: pa.Table, first_row: int = 1) -> Grid:
    header = ["" if name.startswith("__index_level_") else name for name in table.column_names]
    rows = np.arange(first_row, first_row + len(table), dtype=np.int32)
    return Grid(header, list(side_by_side(Column.of, table.columns)), rows)


def read_frame(frame: pd.DataFrame) -> Grid:
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    columns = list(side_by_side(_column, [series for _, series in frame.items()]))
    return Grid([str(name) for name in frame.columns], columns, np.arange(1, len(frame) + 1, dtype=np.int32))


def _column(series: pd.Series) -> Column:
    if series.dtype == object or isinstance(series.dtype, pd.PeriodDtype | pd.IntervalDtype | pd.SparseDtype):
        return column_of(series.astype(object).where(series.notna(), None).tolist())
    if series.dtype.kind == "m":
        series = series / pd.Timedelta(days=1)
    return Column.of(pa.array(series, from_pandas=True))
