import pytest

import segmentation as sg
from tests.helpers import labels


def test_movement_is_two_scorings(segmented, shop_file):
    before, after = (labels(segmented.model.score(shop_file, as_of=date)) for date in ("2025-09-30", "2025-11-30"))
    moved = segmented.model.movement(shop_file, "2025-09-30", "2025-11-30")
    frame = moved.frame().set_index("customer_id")
    assert frame.to_segment.to_dict() == after
    assert frame.from_segment.dropna().to_dict() == before
    assert set(frame.from_segment_name[frame.from_segment.isna()]) == {"Newcomer"}
    cell = moved.largest_move()
    assert len(moved.frame(cell)) == moved.moves.customers[cell]
    assert moved.frame(cell).to_spend.sum() == pytest.approx(moved.moves.money[cell])
    assert "email" in frame


def test_movement_between_two_tables(table):
    model = sg.segment(table, k=4).model
    frame = model.movement([table.iloc[:-10], table.iloc[5:]]).frame()
    assert (frame.from_segment.isna().sum(), (frame.to_segment_name == "Departed").sum(), len(frame)) == (
        10,
        5,
        len(table),
    )
    strangers = model.movement([table, table.assign(customer_id="x" + table.customer_id)])
    assert [note.code for note in strangers.moves.notes] == ["few_ids_match"]


@pytest.mark.parametrize("options", [{}, {"focus": False}, {"method": "rfm"}, {"since": "2025-04-01"}], ids=str)
def test_nobody_who_has_just_ordered_has_slipped(shop, options):
    moved = sg.segment(shop, **options).model.movement(shop, "2025-10-31", "2025-12-31")
    frame = moved.frame().set_index("customer_id")
    sales = shop[(shop.order_date > "2025-10-31") & (shop.status == "completed") & (shop.amount > 0)]
    has_ordered = frame.index.isin(sales.customer_id)
    assert set(frame.direction[has_ordered]) == {"up", "same", "new"}
    assert (frame.direction == "new").equals(frame.from_segment.isna())
    assert set(frame.direction[(frame.from_segment == frame.to_segment).fillna(False)]) == {"same"}
    slipped = frame[
        (frame.direction == "down") & (frame.from_segment == moved.largest_move()[0]) & (frame.to_segment > 0)
    ]
    assert moved.headline().startswith(f"{len(slipped)} customers slipped")
    assert set(moved.frame(moved.largest_move(), moved.of_note).customer_id) <= set(slipped.index)
