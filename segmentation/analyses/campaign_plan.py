"""Before a campaign: what it costs, the lift at which it pays, and what its control group could show."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from segmentation.analyses.audience import Audience, audience
from segmentation.analyses.consent import consent
from segmentation.campaign import money
from segmentation.errors import Choice, Note
from segmentation.presentation.section import Block, Facts, Section, Sheet, in_words, records
from segmentation.presentation.slides import Rows, Slide
from segmentation.recipe import Costs, Exporting, Recipe
from segmentation.study.study import Study, remembered
from segmentation.wording import compact, count, listing, mid_sentence, number, percent, quoted, roughly

# The squared coefficient of variation of what one buyer spends, as seen on real shops.
_SCATTER = 0.8
# A control group in which fewer would buy, or a lift that would have to be larger, tells nothing.
_FEWEST_BUYERS, _LARGEST_LIFT = 5, 1.0
_YARDSTICK = 0.2
_PLAN_OPTIONS = ("target", "where", "budget", "control", "assumed_lift")


@dataclass(frozen=True)
class CampaignPlan(Section):
    audience: Audience
    costs: Costs
    topic = "plan"

    @property
    def title(self) -> str:
        return "The campaign plan"

    @property
    def options(self) -> Exporting:
        return self.audience.options

    @cached_property
    def _anyway(self) -> pd.DataFrame | None:
        """Without a campaign: each customer's `chance` to buy, and their `spend` with its `variance`."""
        customers, outlook = self.audience.customers, self.audience.segmentation.model.outlook
        frame, days = customers.frame[self.audience.listed], self.options.campaign_days
        if outlook:
            ahead = outlook.forecast.model_copy(update={"horizon_days": days}).of(frame).fillna(0)
            chance, spend = ahead.chance_to_buy.to_numpy(), ahead.expected_spend.to_numpy()
        elif customers.history_days and customers.has_money:
            pace = days / (customers.history_days + 1)
            chance = -np.expm1(-pace * frame.purchase_days.to_numpy())
            spend = pace * frame.monetary.clip(lower=0).to_numpy()
        else:
            return None
        variance = spend**2 * ((1 + _SCATTER) / np.maximum(chance, 1e-9) - 1)
        return pd.DataFrame({"chance": chance, "spend": spend, "variance": variance})

    @cached_property
    def file_margin(self) -> float | None:
        customers = self.audience.customers
        if not (customers.profit and customers.has_money):
            return None
        known = customers.frame.loc[self.audience.listed, [customers.profit, customers.rfm.monetary]].dropna().sum()
        return float(known.iloc[0] / known.iloc[1]) if known.iloc[1] > 0 else None

    @property
    def margin(self) -> float | None:
        return money.margin_of(self.costs, self.file_margin)

    @cached_property
    def _members(self) -> pd.DataFrame:
        listed = self.audience.listed
        members = {"segment": self.audience.segmentation.placed.labels[listed], "held": self.audience.held_back[listed]}
        anyway = self._anyway if self._anyway is not None else dict.fromkeys(("chance", "spend", "variance"), np.nan)
        return pd.DataFrame(members).assign(**anyway)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per segment. Lifts are shares of what they are expected to spend anyway."""
        names = self.audience.segmentation.model.names | {0: "No segment"}
        groups = sorted(self._members.groupby("segment"), key=lambda group: group[0] or math.inf)
        rows = [{"segment": int(n), "segment_name": names[n], **self._figures(part)} for n, part in groups]
        return pd.DataFrame(rows, columns=["segment", "segment_name", *self.overall])

    @cached_property
    def overall(self) -> dict[str, float]:
        return self._figures(self._members)

    def _figures(self, members: pd.DataFrame) -> dict[str, float]:
        contacted, control = members[~members.held], members[members.held]
        spend, buyers = float(contacted.spend.sum()), float(contacted.chance.sum())
        cost = money.planned_cost(self.costs, len(contacted), spend, buyers)
        kept = money.kept_of_extra(self.costs, self.margin, spend, buyers) if self.margin else np.nan
        extra = cost / kept if kept > 0 and cost else np.nan
        lift, spend = (self.options.assumed_lift or np.nan) / 100, spend if self._anyway is not None else np.nan
        return {
            "reachable": len(members),
            "contacted": len(contacted),
            "control": len(control),
            "expected_spend": spend,
            "cost": cost,
            "break_even_spend": extra,
            "break_even_lift": extra / spend if spend > 0 else np.nan,
            "detectable_lift": money.detectable_lift(
                members.spend.mean(), members.variance.mean(), len(contacted), len(control)
            ),
            "control_buyers": control.chance.sum() if self._anyway is not None else np.nan,
            "profit_at_assumed_lift": lift * spend * kept - cost,
        }

    def sentence(self) -> str:
        whole, cash, parts = self.overall, self.audience.customers.money, []
        if whole["expected_spend"] > 0:
            days = count(self.options.campaign_days, "day")
            anyway = cash(whole["expected_spend"], roughly)
            basis = "" if self.audience.segmentation.model.outlook else ", at their average pace so far"
            parts.append(f"Without the campaign they would spend about {anyway} in {days}{basis}.")
        if whole["cost"]:
            offers = ""
            if self.costs.offer or self.costs.voucher:
                offers = " before the offer" if self._anyway is None else ", with the offer on those orders"
            parts.append(f"It costs {cash(whole['cost'], compact)}{offers}.")
            parts.append(self._break_even_sentence())
        if np.isfinite(profit := whole["profit_at_assumed_lift"]):
            parts.append(
                f"At the lift that you assume, {number(self.options.assumed_lift or 0)}%, it would "
                f"{'earn' if profit >= 0 else 'lose'} about {cash(abs(profit), roughly)}."
            )
        return " ".join(parts)

    def _break_even_sentence(self) -> str:
        whole = self.overall
        if not self.margin:
            return "Give the margin to see the lift at which it pays."
        margin = f"At {'a' if self.costs.margin else 'the file’s'} margin of {percent(self.margin)}"
        if not np.isfinite(whole["break_even_spend"]):
            return f"{margin}, the offer takes all the profit, so no lift makes it pay."
        lift = f", a lift of {percent(whole['break_even_lift'])}" if np.isfinite(whole["break_even_lift"]) else ""
        extra = self.audience.customers.money(whole["break_even_spend"], roughly)
        return f"{margin}, it pays from {extra} of extra spend{lift}."

    def control_sentence(self) -> str:
        whole, members = self.overall, self._members
        if members.empty:
            return ""
        if not whole["control"]:
            text = "Without a control group, nothing will show whether the campaign worked."
        elif np.isfinite(whole["detectable_lift"]):
            text = f"This control group can detect a lift of about {percent(whole['detectable_lift'])} or more."
        else:
            return "What this control group can detect is not known without past orders and their amounts."
        if not members.spend.mean() > 0:
            return text
        lift, what = _YARDSTICK, f"a lift of {percent(_YARDSTICK)}, for example,"
        if self.options.assumed_lift:
            lift, what = self.options.assumed_lift / 100, f"your assumed {number(self.options.assumed_lift)}%"
        elif np.isfinite(whole["break_even_lift"]):
            lift, what = whole["break_even_lift"], f"the break-even lift of {percent(whole['break_even_lift'])}"
        mean, variance, size = members.spend.mean(), members.variance.mean(), len(members)
        if share := money.enough_control(mean, variance, size, lift):
            return f"{text} Detecting {what} takes a control group of at least {math.ceil(100 * share)}%."
        best = money.detectable_lift(mean, variance, size - size // 2, size // 2)
        needed = roughly(size * (best / lift) ** 2)
        return f"{text} Detecting {what} would take about {needed} customers, with half held back."

    def notes(self) -> list[Note]:
        return [*self._budget_notes(), *self._loss_notes(), *self._small_control_notes()]

    def _loss_notes(self) -> list[Note]:
        """The segments' advice is to make them no offer."""
        customers = self.audience.customers
        losing = int((customers.frame[customers.profit][self.audience.listed] < 0).sum()) if customers.profit else 0
        if not losing:
            return []
        leave_out = Choice("Leave out the loss-making", {"where": self.options.where | {customers.profit: "0.."}})
        text = f"The lists hold {count(losing, 'loss-making account')}."
        return [Note("loss_making", text, leave_out, warning=bool(self.costs.offer or self.costs.voucher))]

    def _small_control_notes(self) -> list[Note]:
        table = self.table[self.table.segment > 0]
        is_small = (
            (table.control < 10) | (table.control_buyers < _FEWEST_BUYERS) | (table.detectable_lift > _LARGEST_LIFT)
        )
        if not (self.options.control and is_small.any()):
            return []
        names = listing((quoted(name) for name in table.segment_name[is_small]), most=8)
        which = (
            "Every segment's control group is"
            if is_small.all() and len(table) > 1
            else f"For {names}, the control group is"
        )
        return [Note("small_control", f"{which} too small to tell anything on its own.", warning=True)]

    def _budget_notes(self) -> list[Note]:
        budget, cash = self.options.budget, self.audience.customers.money
        if budget is None or self.overall["cost"] <= budget:
            return []
        text = f"That is {cash(self.overall['cost'] - budget)} over the budget."
        table = self.table.assign(merit=self.table.expected_spend / self.table.cost)
        ranked = table[table.segment > 0].sort_values("merit", ascending=False, kind="stable")
        kept = ranked[ranked.cost.cumsum() <= budget]
        if kept.empty:
            first = listing(map(quoted, ranked.segment_name[:1])) or "the list"
            return [Note("over_budget", f"{text} Even {first} alone is over it, so narrow that.", warning=True)]
        assumption = (
            "the more valuable segments respond better"
            if self._anyway is None
            else "the campaign lifts every segment's spend by the same percentage"
        )
        names = listing(quoted(name) for name in table.segment_name[~table.segment.isin(kept.segment)])
        text += f" Leaving out {names} brings it to {cash(kept.cost.sum())}. That choice assumes that {assumption}."
        return [
            Note("over_budget", text, Choice("Leave them out", {"target": sorted(kept.segment.tolist())}), warning=True)
        ]

    def shown(self) -> pd.DataFrame:
        """In words, with a last row for all and without the columns that have nothing to say."""
        table = pd.concat([self.table, pd.DataFrame([{"segment": 0, "segment_name": "All", **self.overall}])])
        cash = self.audience.customers.money
        columns = {
            "Reachable": (table.reachable, number),
            "Held back": (table.control, number),
            "Would spend anyway": (table.expected_spend, lambda amount: cash(amount, roughly)),
            "Cost": (table.cost, lambda amount: cash(amount, compact)),
            "Lift to break even": (table.break_even_lift, percent),
            "Detectable lift": (table.detectable_lift, percent),
            "Profit at your lift": (table.profit_at_assumed_lift, lambda amount: cash(amount, roughly)),
        }
        titles = [f"{n}. {name}" if n else name for n, name in zip(table.segment, table.segment_name)]
        cells = {
            name: [written(value) if np.isfinite(value) else "–" for value in values.astype(float)]
            for name, (values, written) in columns.items()
            if values.astype(float).fillna(0).any()
        }
        return pd.DataFrame({"Segment": titles, **cells})

    def _sentences(self) -> list[str]:
        return list(filter(None, [f"{self.audience.narrowing()} {self.sentence()}".strip(), self.control_sentence()]))

    def _paragraphs(self) -> list[str]:
        return [*self._sentences(), *(note.text for note in self.notes())]

    def findings(self) -> list[str]:
        return [f"The campaign plan: {mid_sentence(self.audience.headline())}."]

    def printed(self) -> list[str]:
        return [f"Plan: {self.audience.headline()}.", *self._sentences()]

    def summary(self) -> dict[str, Any]:
        overall = records(pd.DataFrame([self.overall]))[0]
        name = self.audience.campaign_name
        return {
            "plan": {
                "campaign": name,
                "days": self.options.campaign_days,
                "overall": overall,
                "segments": records(self.table),
            }
        }

    def blocks(self) -> list[Block]:
        return [f"{self.audience.headline()}.", *self._paragraphs(), Facts(self.shown(), holds_figures=True)]

    def sheets(self) -> list[Sheet]:
        table = in_words(self.table).dropna(axis=1, how="all")
        intro = [self.title, self.audience.headline(), *self._paragraphs()]
        return [
            Sheet(
                "Campaign plan",
                table,
                [name for name in table if name in ("Break even lift", "Detectable lift")],
                self.audience.segmentation.model.colours,
                intro,
            )
        ]

    def slides(self) -> list[Slide]:
        return [Slide(f"The plan: {self.audience.headline()}", [Rows.of(self.shown())], notes=self._paragraphs())]


@remembered(key=lambda study, recipe: [*study.listed_key(recipe), recipe.exporting, recipe.costs], keep=2)
def campaign_plan(study: Study, recipe: Recipe) -> CampaignPlan:
    return CampaignPlan(audience(study, recipe), recipe.costs)


def section(study: Study, recipe: Recipe) -> Section | None:
    """Once the analyst has planned anything, and it is known to reach someone."""
    is_planned = recipe.costs != Costs() or any(getattr(recipe.exporting, name) for name in _PLAN_OPTIONS)
    if not is_planned or consent(study, recipe).ask:
        return None
    plan = campaign_plan(study, recipe)
    return plan if plan.audience.listed.any() else None
