import pandas as pd
import pytest

import segmentation as sg


@pytest.mark.parametrize("which", ["log", "table"])
def test_the_export_uploaded_again_gives_the_same_segments(which, segmented, bank, tmp_path):
    first = segmented if which == "log" else sg.segment(bank, extras=["distances", "membership"])
    first.save(tmp_path)
    again = sg.segment(tmp_path / "customers.csv")
    columns = ["customer_id", "segment", "segment_name"]
    pd.testing.assert_frame_equal(again.customers[columns], first.customers[columns])


@pytest.mark.parametrize("rows", [2, 3, 7, 8])
@pytest.mark.parametrize("method", ["kmeans", "kmedoids", "ward"])
def test_a_tiny_table_works(rows, method, table, tmp_path):
    result = sg.segment(table.head(rows), method=method)
    result.save(tmp_path, export=["xlsx", "html", "pptx", "lists"])
    assert [row["k"] for row in result.summary["k_table"]] == list(range(2, max(rows, 3)))
    assert result.customers.segment.nunique() == result.summary["k"]


@pytest.mark.parametrize("has_forecast", [True, False])
def test_the_download_gives_the_same_names_again(shop, has_forecast, tmp_path):
    first = sg.segment(shop if has_forecast else shop[shop.order_date >= "2025-08-01"])
    assert ("outlook" in first.summary and first.summary["outlook"] is not None) == has_forecast
    first.save(tmp_path)
    names = (
        each.customers.set_index("customer_id").segment_name.to_dict()
        for each in (first, sg.segment(tmp_path / "customers.csv"))
    )
    assert next(names) == next(names)
