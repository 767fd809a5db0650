"""What the customers are expected to do next, and how the same forecast did on the file's own past."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from segmentation.model.segmentation import Segmentation
from segmentation.outlook.outlook import Outlook
from segmentation.presentation.charts import BLUE, GREY, LEGEND_ABOVE, Chart, figure, titled
from segmentation.presentation.section import Block, Section, Sheet, in_words, records
from segmentation.presentation.slides import Lines, Slide
from segmentation.recipe import Recipe
from segmentation.study.study import Study
from segmentation.wording import compact, count, day, percent, roughly, sentence


@dataclass(frozen=True)
class OutlookSection(Section):
    segmentation: Segmentation
    outlook: Outlook
    topic = "forecast"
    is_appendix = True

    @property
    def title(self) -> str:
        return "How the forecast did on the past"

    @property
    def days(self) -> int:
        return self.outlook.forecast.horizon_days

    @property
    def buyers(self) -> tuple[float, float, float]:
        """The low end, the forecast and the high end."""
        chances, miss = self.segmentation.customers.frame.chance_to_buy, self.outlook.check.buyers_miss
        return chances.sum() / miss, chances.sum(), min(chances.sum() * miss, chances.count())

    @property
    def spend(self) -> tuple[float, float, float]:
        total, miss = self.segmentation.customers.frame.expected_spend.sum(), self.outlook.check.spend_miss
        return total / miss, total, total * miss

    @property
    def tenths(self) -> pd.DataFrame:
        table = pd.DataFrame([tenth.model_dump() for tenth in self.outlook.check.tenths])
        return table.set_axis(range(1, len(table) + 1)).rename_axis("tenth").reset_index()

    def headline(self) -> str:
        return f"Next {count(self.days, 'day')}: these customers should spend {_range(self.spend, self._money)}"

    def buyers_sentence(self) -> str:
        return f"{sentence(_range(self.buyers, roughly))} of them should buy."

    def check_sentence(self) -> str:
        check, total, money = self.outlook.check, self.outlook.check.total, self.segmentation.customers.money
        return (
            f"Made on {day(check.cut)} from earlier orders only, this forecast said {total.expected_buyers:,.0f} "
            f"buyers and {money(total.expected_spend, compact)} in spend. There were {total.buyers:,.0f} and "
            f"{money(total.spend, compact)}. The ranges allow for twice that miss. "
            "Seasons and newcomers are not in them."
        )

    def findings(self) -> list[str]:
        return [f"{self.headline()}. {self.buyers_sentence()}"]

    def printed(self) -> list[str]:
        return [*self.findings(), self.check_sentence()]

    def summary(self) -> dict[str, Any]:
        check = self.outlook.check
        totals = {
            name: dict(zip(("low", "expected", "high"), (round(float(each), 2) for each in figures)))
            for name, figures in (("buyers", self.buyers), ("spend", self.spend))
        }
        checked = {"cut": check.cut.isoformat(), "auc": check.auc, "tenths": records(self.tenths)}
        return {"outlook": {"horizon_days": self.days, **totals, "check": checked}}

    def blocks(self) -> list[Block]:
        return [self.check_sentence(), [self._chart("Share who bought", "buyers"), self._chart("Spend each", "spend")]]

    def sheets(self) -> list[Sheet]:
        intro = ["The outlook", *self.findings(), self.check_sentence()]
        return [Sheet("Outlook", in_words(self.tenths), intro=intro)]

    def slides(self) -> list[Slide]:
        names = [str(tenth) for tenth in self.tenths.tenth]
        charts = [
            Lines(f"{title}, from the tenth ranked highest", names, self._per_head(what), form)
            for title, what, form in (("Share who bought", "buyers", "0%"), ("Spend each", "spend", "#,##0"))
        ]
        return [Slide(self.title, charts, notes=[self.check_sentence()])]

    def _money(self, amount: float) -> str:
        return self.segmentation.customers.money(amount, roughly)

    def _per_head(self, what: str) -> dict[str, list[float]]:
        table = self.tenths
        columns = {"Forecast": f"expected_{what}", "Actual": what}
        return {name: (table[column] / table.customers).tolist() for name, column in columns.items()}

    def _chart(self, title: str, what: str) -> Chart:
        series, form = self._per_head(what), ".0%" if what == "buyers" else ",.0f"
        traces = [
            {"type": "bar", "name": name, "x": self.tenths.tenth.tolist(), "y": values, "marker": {"color": colour}}
            for (name, values), colour in zip(series.items(), (GREY, BLUE))
        ]
        say = percent if what == "buyers" else compact
        caption = f"{say(series['Actual'][0])} in the tenth ranked highest, {say(series['Actual'][-1])} in the lowest."
        across = titled("Tenths of customers, by expected spend", dtick=1)
        up = {"tickformat": form, "hoverformat": form}
        return Chart(title, caption, figure(traces, showlegend=True, legend=LEGEND_ABOVE, xaxis=across, yaxis=up))


def _range(figures: tuple[float, float, float], written: Callable[[float], str]) -> str:
    low, middle, high = map(written, figures)
    return f"about {middle}" + ("" if low == high else f" ({low} to {high})")


def section(study: Study, recipe: Recipe) -> OutlookSection | None:
    segmentation = study.segmentation(recipe)
    return OutlookSection(segmentation, segmentation.model.outlook) if segmentation.model.outlook else None
