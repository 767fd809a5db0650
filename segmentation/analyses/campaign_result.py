"""After a campaign: what the contacted spent against their control group, and whether chance could explain it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd

from segmentation.campaign import money
from segmentation.campaign.experiment import experiment_of
from segmentation.campaign.groups import Groups, read_groups
from segmentation.campaign.lift import Lift
from segmentation.campaign.matching import match_members
from segmentation.campaign.trial import Comparison, Trial, run_trial
from segmentation.data.customers import Customers
from segmentation.data.labels import currency_sign
from segmentation.data.people import address_of
from segmentation.errors import Note, SegmentationError
from segmentation.presentation.charts import BLUE, GREY, ORANGE, Chart, figure, named_rows, titled
from segmentation.presentation.section import Block, Document, Facts, Section, Sheet, in_words, records
from segmentation.presentation.slides import Bars, Rows, Slide
from segmentation.reading.source import Source
from segmentation.recipe import Costs, Recipe
from segmentation.study.dataset import Dataset
from segmentation.wording import (
    amount,
    count,
    day,
    listing,
    percent,
    quoted,
    roughly,
    sentence,
    signed,
    with_sign,
)

_COLOURS = {"helped": BLUE, "harmed": ORANGE, "too small to tell": GREY}


@dataclass(frozen=True)
class CampaignResult(Section):
    trial: Trial
    costs: Costs
    currency_sign: str
    source: str
    # On reading the orders.
    remarks: tuple[Note, ...]
    topic = "result"

    @property
    def title(self) -> str:
        return "Did the campaign work?"

    @property
    def notes(self) -> list[Note]:
        return [*self.trial.notes, *(note for note in self.remarks if note.warning)]

    def cash(self, value: float, written: Callable[[float], str] = amount) -> str:
        return signed(written(value), self.currency_sign)

    def headline(self) -> str:
        lift = self.trial.overall.lift
        assert lift
        if lift.low is None or lift.high is None:
            return "Any effect is too small to tell with these groups"
        each, low, high = map(self.cash, (lift.lift, lift.low, lift.high))
        if lift.verdict == "too small to tell":
            return f"Any effect is too small to tell: it lies between {low} and {high} per contacted customer"
        size = f"{each} per contacted customer ({low} to {high})"
        if lift.verdict == "harmed":
            return f"The campaign harmed: spend changed by {size}"
        if (profit := self._profit(self.trial.overall)) and profit.lift < 0:
            return f"The campaign helped sales, by {size}, but made a loss"
        return f"The campaign helped: it added {size}"

    def sentence(self) -> str:
        whole = self.trial.overall
        text = (
            f"Of {count(whole.contacted, 'contacted customer')}, {percent(whole.contacted_bought)} bought, against "
            f"{percent(whole.control_bought)} of the {whole.control:,} held back."
        )
        figures = self._figures(whole)
        if figures["low"] is None:
            return text
        extra = [self.cash(figures[name] * whole.contacted, roughly) for name in ("lift", "low", "high")]
        text += " Extra revenue is about {} ({} to {})".format(*extra)
        if not (profit := self._profit(whole)):
            return f"{text}. Give the margin to see the profit."
        has_costs = self.costs.contact_cost or self.costs.offer or self.costs.voucher
        text += f", and extra profit {'after costs' if has_costs else 'with no costs given'}"
        text += f" about {self.cash(profit.lift, roughly)}"
        if profit.low is not None and profit.high is not None:
            text += f" ({self.cash(profit.low, roughly)} to {self.cash(profit.high, roughly)})"
        if self.costs.margin:
            return f"{text}, at a margin of {percent(self.costs.margin / 100)}."
        return f"{text}, by what the file says that these orders earned."

    def segments_sentence(self) -> str:
        parts = [
            f"{verdict} {listing(quoted(each.name) for each in found)}"
            for verdict in ("helped", "harmed")
            if (found := [each for each in self.trial.segments if each.verdict == verdict])
        ]
        return (
            f"On their own figures, it {', and '.join(parts)}." if parts else "No single segment shows a clear effect."
        )

    def method(self) -> str:
        text = (
            "Pairs are contacted / control. Ranges are 95% intervals, from drawing the control group again at random."
        )
        if len(self.trial.segments) > 1:
            text += " The segments' are widened, so that all of them hold together 19 times in 20."
            text += " In all, the control group is weighed to have the same mix of segments."
        if self.trial.is_adjusted:
            text += " The lift allows for what customers spent before, so it can differ from the plain difference."
        return text

    def scope(self) -> str:
        return f"Orders from {day(self.trial.start)} to {day(self.trial.end)}."

    def _profit(self, group: Comparison) -> Lift | None:
        """For all the contacted, after the contacts. The file's own profit has the offer taken off already."""
        if not (found := group.lift if self.costs.margin else group.profit):
            return None

        def total(each: float) -> float:
            if margin := self.costs.margin:
                each = money.profit_at_margin(self.costs, margin / 100, each, group.purchases, group.contacted_bought)
            return (each - self.costs.contact_cost) * group.contacted

        return Lift(total(found.lift), *(None if end is None else total(end) for end in (found.low, found.high)))

    def _figures(self, group: Comparison) -> dict[str, Any]:
        lift, profit = vars(group.lift) if group.lift else dict.fromkeys(("lift", "low", "high")), self._profit(group)
        extra = None if lift["lift"] is None else lift["lift"] * group.contacted
        described = {name: value for name, value in vars(group).items() if name not in ("purchases", "profit")}
        return (
            described
            | lift
            | {"verdict": group.verdict, "extra_revenue": extra, "extra_profit": profit and profit.lift}
        )

    def table(self) -> pd.DataFrame:
        """The columns of campaign.csv: all together, and then each segment."""
        table = pd.DataFrame(map(self._figures, [self.trial.overall, *self.trial.segments]))
        figures = ["lift", "low", "high", "extra_revenue", "extra_profit"]
        return table.astype({"segment": "Int64"} | dict.fromkeys(figures, float)).round(6)

    def shown(self) -> pd.DataFrame:
        rows = []
        for group in (*self.trial.segments, self.trial.overall):
            figures = self._figures(group)
            each = {
                name: "–" if figures[name] is None else self.cash(figures[name])
                for name in ("lift", "low", "high", "contacted_spend", "control_spend")
            }
            rows.append(
                {
                    "Segment": group.title,
                    "Verdict": sentence(group.verdict),
                    "Contacted / control": f"{group.contacted:,} / {group.control:,}",
                    "Bought": f"{percent(group.contacted_bought)} / {percent(group.control_bought)}",
                    "Spend each": f"{each['contacted_spend']} / {each['control_spend']}",
                    "Lift each": each["lift"],
                    "Range": "–" if figures["low"] is None else f"{each['low']} to {each['high']}",
                    **{
                        title: "–" if figures[name] is None else self.cash(figures[name], roughly)
                        for title, name in (("Extra revenue", "extra_revenue"), ("Extra profit", "extra_profit"))
                        if name == "extra_revenue" or self._profit(self.trial.overall)
                    },
                }
            )
        return pd.DataFrame(rows)

    def chart(self) -> Chart | None:
        groups = [self.trial.overall, *self.trial.segments]
        ranged = [(group, group.lift) for group in groups if group.lift and group.lift.low is not None]
        if len(ranged) < 2:
            return None
        traces = [
            {
                "type": "scatter",
                "mode": "lines+markers",
                "x": [lift.low, lift.lift, lift.high],
                "y": [place] * 3,
                "marker": {"size": [0, 11, 0], "color": _COLOURS[lift.verdict], "opacity": 1},
                "line": {"color": _COLOURS[lift.verdict], "width": 3},
                "hovertemplate": "%{x:,.2f}<extra></extra>",
            }
            for place, (_, lift) in enumerate(ranged)
        ]
        across = titled("Extra spend per contacted customer", zeroline=True, zerolinecolor=GREY)
        drawn = figure(traces, 80 + 36 * len(ranged), xaxis=across, yaxis=named_rows([g.title for g, _ in ranged]))
        return Chart(
            "The lift, with its range", f"{self.segments_sentence()} A range that crosses zero is grey.", drawn
        )

    def document(self) -> Document:
        return Document("Campaign result", self.scope(), self.source, [self])

    def _warnings(self) -> list[str]:
        return [note.text for note in self.notes if note.warning]

    def findings(self) -> list[str]:
        return [f"{self.headline()}."]

    def printed(self) -> list[str]:
        return [f"{self.headline()}.", self.sentence(), *([self.segments_sentence()] if self.trial.segments else [])]

    def summary(self) -> dict[str, Any]:
        overall, *segments = records(self.table())
        dates = {"from": str(self.trial.start), "to": str(self.trial.end)}
        del overall["segment"], overall["name"]
        return {"campaign": dates | {"sentence": f"{self.headline()}.", "overall": overall, "segments": segments}}

    def blocks(self) -> list[Block]:
        opening = f"{self.headline()}. {self.scope()} {self.sentence()}"
        return [
            opening,
            *self._warnings(),
            *filter(None, [self.chart()]),
            Facts(self.shown(), holds_figures=True),
            self.method(),
        ]

    def sheets(self) -> list[Sheet]:
        intro = [self.title, self.headline(), self.scope(), self.sentence(), *self._warnings(), self.method()]
        return [Sheet("Campaign result", in_words(self.table()), ["Contacted bought", "Control bought"], intro=intro)]

    def slides(self) -> list[Slide]:
        whole, names, colours = self.trial.overall, ["Contacted", "Held back"], [BLUE, GREY]
        charts = [
            Bars("Share who bought", names, [whole.contacted_bought, whole.control_bought], "0.0%", colours),
            Bars(
                with_sign("Spend per customer", self.currency_sign),
                names,
                [whole.contacted_spend, whole.control_spend],
                "#,##0.00",
                colours,
            ),
        ]
        slides = [Slide(self.headline(), charts, notes=[f"{self.scope()} {self.sentence()}", *self._warnings()])]
        if self.trial.segments:
            slides.append(Slide(self.segments_sentence()[:-1], [Rows.of(self.shown())], notes=[self.method()]))
        return slides

    def files(self) -> dict[str, pd.DataFrame]:
        return {"campaign.csv": self.table()}


def groups_in(source: Source, orders: Dataset, control_group: str | None) -> Groups:
    read = partial(read_groups, source, control_group, orders.limits)
    return orders.cache.get("groups", [source, control_group], read, "Reading the groups", keep=1)


def are_customers_of(groups: Groups, customers: Customers) -> bool:
    """Whether most of the groups' members are these customers, or most of these are members."""
    ids = customers.frame.customer_id
    people = pd.DataFrame({"customer_id": ids, "address": address_of(customers.people, None)})
    try:
        member = match_members(groups.frame, people, has_history=True).member
    except SegmentationError:
        return False
    return bool((member >= 0).sum() > min(len(ids), len(groups.frame)) / 2)


def campaign_result(source: Source, orders: Dataset, recipe: Recipe) -> CampaignResult:
    measuring = recipe.measuring
    start, end, cache = measuring.start, measuring.end, orders.cache
    reading = recipe.reading.model_copy(update={"kind": "orders"})
    groups = groups_in(source, orders, measuring.control_group)
    log = orders.order_log(reading)
    if not (start and end):
        raise SegmentationError("The campaign's first and last day are needed.", "Give both dates.")

    def compare() -> Trial:
        return run_trial(experiment_of(groups, log, start, end, reading.as_of, measuring.held_since))

    trial = cache.get("trial", [source, reading, measuring], compare, "Comparing the groups", keep=2)
    names, remarks = f"{source.name}; {orders.name}", (*log.notes, *log.unusable())
    return CampaignResult(trial, recipe.costs, currency_sign(log.plan, recipe.wording), names, remarks)
