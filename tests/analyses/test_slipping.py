import pandas as pd
import pytest

import segmentation as sg
from segmentation.analyses import slipping
from segmentation.outlook.rhythm import days_overdue
from tests.helpers import HEADER, source


def test_the_list_is_ranked_and_everyone_on_it_is_overdue(segmented):
    listed = slipping.section(segmented.study, segmented.recipe).customers
    gaps = (listed.tenure_days - listed.recency_days) / (listed.purchase_days - 1)
    assert len(listed) > 10 and listed.monetary.is_monotonic_decreasing
    assert (listed.purchase_days >= 3).all() and (listed.recency_days > 2 * gaps).all()
    assert (listed.usual_gap_days + listed.days_overdue - listed.recency_days).abs().max() <= 1


def test_a_time_line_has_each_order(segmented):
    row = int(segmented.customers.frequency.idxmax())
    (trace,) = slipping.time_line(segmented.study, segmented.recipe, row).figure["data"]
    assert len(trace["x"]) == segmented.customers.frequency[row]


def test_orders_on_one_day_make_nobody_overdue():
    on_time = {"recency_days": [25], "tenure_days": [115], "frequency": [16], "purchase_days": [4]}
    assert days_overdue(pd.DataFrame(on_time)).tolist() == [0]


def test_a_customers_chart_takes_off_their_refunds():
    rows = "A,1,2024-01-10,900\nA,C1,2024-01-10,-900\nA,2,2024-02-10,2.9\nB,3,2024-02-11,5\nC,4,2024-02-12,50\n"
    result = sg.segment(source(HEADER + rows), k=2)
    assert "took back 900 and leave 2.90" in slipping.time_line(result.study, result.recipe, 0).sentence


@pytest.mark.parametrize("options", [{"horizon": 3000}, {"amount": ""}], ids=str)
def test_the_list_needs_no_forecast(shop, options):
    result = sg.segment(shop, k=4, **options)
    assert result.model.learned.outlook is None and len(result.report.files()["slipping.csv"]) > 10
