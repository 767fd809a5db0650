"""The web report: one file that opens offline. It has no scatter and no notes, since those can name a customer."""

from plotly.offline import get_plotlyjs

from segmentation.report.charts import choosing, overtime, segments
from segmentation.report.charts.base import CONFIG
from segmentation.report.html import branches, templates
from segmentation.report.report import Report
from segmentation.report.summary import settings


def to_webpage(report: Report) -> bytes:
    advice, test, movement = report.advice, report.backtest, report.movement
    page = (
        templates()
        .get_template("report.html")
        .render(
            report=report,
            pies=segments.pies(report),
            profile_map=segments.profile_map(report),
            tree=branches(report),
            choosing=advice and [choosing.elbow(advice, report.k), choosing.silhouette(advice, report.k)],
            outcomes=test and overtime.later_outcomes(test),
            gains=test and overtime.gains(test),
            movement=movement and [overtime.movement_flow(movement), overtime.movement_matrix(movement)],
            settings=settings(report),
            receipt=report.customers.receipt.frame(),
            plotly=get_plotlyjs(),
            config=CONFIG,
        )
    )
    return page.encode(errors="replace")
