"""A row per member of the groups: what they did during the campaign and before it, as sums over net lines."""

import datetime as dt
from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.campaign.coverage import check_coverage
from segmentation.campaign.groups import Groups
from segmentation.campaign.matching import Match, match_members
from segmentation.data.order_log import OrderLog
from segmentation.data.tally import last_day
from segmentation.errors import Choice, Note, SegmentationError
from segmentation.outlook.fit import fit_forecast
from segmentation.outlook.outlook import FEWEST_BUYERS
from segmentation.types import Floats, Ints
from segmentation.wording import count, day, percent, quoted

_MOST_UNKNOWN_PROFIT = 0.1


@dataclass(frozen=True)
class Experiment:
    """`members` has the groups' columns and then:

    spend, profit             of the orders placed in the campaign's days; profit only where the file tells it
    purchases                 that spend, without refunds that name no order
    expected, spent_before    from the orders before the control group was first held back

    A control group that `is_standing` was held back from earlier campaigns too, which have since changed segments.
    """

    members: pd.DataFrame
    start: dt.date
    end: dt.date
    is_standing: bool
    notes: tuple[Note, ...]


def experiment_of(
    groups: Groups, log: OrderLog, start: dt.date, end: dt.date, as_of: dt.date | None, held_since: dt.date | None
) -> Experiment:
    if not log.plan.roles.money:
        raise SegmentationError("The orders have no amounts to compare.", "Name the amount's column.", "amount")
    as_of, size = as_of or last_day(log.tally.days), len(groups.frame)
    notes = [*groups.notes, *check_coverage(log, start, end, as_of)]
    match = match_members(groups.frame, log.people(), has_history=log.first_day < start)
    orders = log.orders(as_of, start)
    orders = orders[orders.order_day <= pd.Timestamp(end)]
    member = match.members_of(orders.customer_id)
    orders, member = orders[member >= 0], member[member >= 0]
    outcomes = {"spend": orders.net, "purchases": orders.net.clip(lower=0)}
    if refunds := int(orders.copies[orders.net < 0].sum()):
        text = f"Spend is less {count(refunds, 'refund')} with no sale named, which may be of earlier orders."
        notes.append(Note("unattached_refunds", text))
    if "profit" in orders:
        profit, profit_notes = _profit(orders, groups.frame.is_control.to_numpy()[member])
        outcomes, notes = outcomes | ({} if profit is None else {"profit": profit}), notes + profit_notes

    draw, is_standing = groups.draw, False
    if held_since:
        is_standing = held_since < min(start, draw.as_of if draw and draw.as_of else start)
    elif draw and draw.campaign:
        is_standing = True
    before: dict[str, Floats] = {"expected": np.zeros(size), "spent_before": np.zeros(size)}
    if held_since or not is_standing:
        # What an earlier campaign changed must not be allowed for, or its effect is charged to this one.
        first_held = held_since if held_since and is_standing else start
        untouched_until = max(first_held, log.first_day) - dt.timedelta(1)
        before = _before(log.history(untouched_until), match, size, (end - start).days + 1)
    notes += _standing_notes(groups, start, held_since) if is_standing else []
    members = groups.frame.assign(**{name: _summed(each, member, size) for name, each in outcomes.items()}, **before)
    return Experiment(members, start, end, is_standing, (*notes, *match.notes))


def _summed(values: pd.Series, member: Ints, size: int) -> Floats:
    return np.bincount(member + 1, values.to_numpy(float), size + 1)[1:].astype(float).round(6)


def _before(history: pd.DataFrame, match: Match, size: int, days: int) -> dict[str, Floats]:
    member = match.members_of(history.customer_id)
    is_buyer = (history.frequency > 0).to_numpy() & (member >= 0)
    buyers = history[is_buyer]
    expected: Floats = np.zeros(size)
    if len(buyers) >= FEWEST_BUYERS:
        expected = _summed(fit_forecast(buyers, min(days, 3650)).of(buyers).expected_spend, member[is_buyer], size)
    return {"expected": expected, "spent_before": _summed(history.monetary, member, size)}


def _profit(orders: pd.DataFrame, is_control: np.ndarray) -> tuple[pd.Series | None, list[Note]]:
    """A few orders of unknown cost are taken to have their group's margin."""
    is_unknown = orders.profit.isna()
    if not is_unknown.any():
        return orders.profit, []
    share = orders.net[is_unknown].abs().sum() / (orders.net.abs().sum() or 1)
    text = f"The file gives no profit for {percent(share)} of the campaign's spend"
    if share > _MOST_UNKNOWN_PROFIT:
        return None, [Note("unknown_profit", f"{text}, so its profit is not used.", warning=True)]
    known = orders[["net", "profit"]].mask(is_unknown, 0, axis=0).groupby(is_control).transform("sum")
    margin = (known.profit / known.net.where(known.net > 0)).fillna(orders.profit.sum() / orders.net[~is_unknown].sum())
    return orders.profit.fillna(orders.net * margin), [
        Note("unknown_profit", f"{text}. That is taken to have the margin of the rest.", warning=True)
    ]


def _standing_notes(groups: Groups, start: dt.date, held_since: dt.date | None) -> list[Note]:
    draw, choice = groups.draw, None
    if held_since:
        text = f"This control group has been held back since {day(held_since)}"
    else:
        text = f"This control group was drawn by the name {quoted(draw and draw.campaign)}, so it may be a standing one"
        choice = Choice("It was drawn for this campaign", {"held_since": str(start)})
    text += (
        ". Earlier campaigns may have moved customers between segments, so there is one result for all. It includes "
        "whatever those campaigns still add."
    )
    text += "" if held_since else " Saying since when it has been held back narrows the range."
    notes = [Note("standing_holdout", text, choice, warning=True)]
    if draw and draw.is_narrowed:
        text = (
            "These lists hold only some customers. If earlier campaigns changed who is among them, the two groups are "
            "no longer alike, and the result cannot be trusted."
        )
        notes.append(Note("narrowed_holdout", text, warning=True))
    return notes
