import html
import io
import re
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pptx

import segmentation as sg
from tests.helpers import refuses

ALL = ["xlsx", "html", "pptx", "lists"]


AWKWARD = ["=1+1", "<img src=x onerror=alert(1)>", "../高价值\x07 $a$"]


def lists_in(folder, **options):
    with zipfile.ZipFile(folder / "lists.zip") as archive:
        return {
            name: pd.read_csv(archive.open(name), dtype=str, encoding="utf-8-sig", **options)
            for name in archive.namelist()
        }


def charts_in(folder):
    return [
        shape.chart
        for slide in pptx.Presentation(str(folder / "report.pptx")).slides
        for shape in slide.shapes
        if shape.has_chart
    ]


def cells_in(file):
    return [cell for sheet in openpyxl.load_workbook(file) for row in sheet.iter_rows() for cell in row]


def test_the_four_exports_agree_on_sizes_names_and_colours(shop, tmp_path):
    result = sg.segment(
        shop, k=5, names={2: "Our regulars"}, ignore_consent=True, backtest_days=90, moved_from="2025-10-31"
    )
    result.save(tmp_path, export=ALL)
    placed = result.customers.query("segment > 0")
    sizes = placed.groupby(["segment", "segment_name"]).size().droplevel(0).to_dict()
    colours = [card.colour[1:] for card in result.report.segmentation.model.segments]
    assert "Our regulars" in sizes

    listed = {each.segment_name[0]: len(each) for name, each in lists_in(tmp_path).items() if not name.startswith("00")}
    rows = list(openpyxl.load_workbook(tmp_path / "segments.xlsx")["Summary"].iter_rows(min_row=6, max_row=10))
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    cards = re.findall(
        r'class="sg-card" style="border-top-color: #(\w+)">.*?<span>(.*?)</span>.*?<b>([\d,]+)</b>', page, re.DOTALL
    )
    pie = charts_in(tmp_path)[0]
    assert listed == sizes
    assert {row[1].value: row[2].value for row in rows} == sizes
    assert {html.unescape(name): int(size.replace(",", "")) for _, name, size in cards} == sizes
    assert {
        name[3:]: round(share * len(placed)) for name, share in zip(pie.plots[0].categories, pie.series[0].values)
    } == sizes
    assert [row[0].fill.fgColor.rgb[2:] for row in rows] == [colour for colour, _, _ in cards] == colours
    assert [str(point.format.fill.fore_color.rgb) for point in pie.series[0].points] == colours
    sheets = openpyxl.load_workbook(tmp_path / "segments.xlsx")
    assert {"Backtest", "Movement"} < set(sheets.sheetnames)
    assert result.model.movement(shop, "2025-10-31", "2025-12-31").sentence() == sheets["Movement"]["A2"].value
    assert "Do the segments predict anything?" in page and "Who moved" in page
    assert not re.search(r"C0\d{4}\b|c0\d{4}@", page.split("<script>")[0])


def test_users_text_stays_text(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(90, 3)), columns=AWKWARD)
    frame = frame.assign(customer_id=[f"{n:04}" for n in range(90)], name="@SUM(A1)")
    sg.segment(frame, k=3, names=dict(enumerate(AWKWARD, 1))).save(tmp_path, export=ALL)
    cells = cells_in(tmp_path / "segments.xlsx")
    assert {"0007", "=1+1", "@SUM(A1)"} <= {cell.value for cell in cells}
    for chart in charts_in(tmp_path):
        cells += cells_in(io.BytesIO(chart.part.chart_workbook.xlsx_part.blob))
    assert not [cell for cell in cells if cell.data_type == "f"]
    assert "<img src=x" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(re.fullmatch(r"0\d [^/<>\\]+\.csv", name) for name in lists_in(tmp_path))


def test_an_input_file_is_never_overwritten(table, tmp_path):
    table.to_csv(tmp_path / "customers.csv", index=False)
    with refuses("input file"):
        sg.segment(tmp_path / "customers.csv", k=3).save(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["customers.csv"]
