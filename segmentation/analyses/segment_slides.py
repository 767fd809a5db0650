"""A full slide for each segment: its figures, what sets it apart, what to do, and a chart."""

import numpy as np

from segmentation.analyses.cards import Card
from segmentation.analyses.overview import Overview
from segmentation.analyses.rules import Rules
from segmentation.analyses.traits import shown_values
from segmentation.explain.profiles import EVERYONE
from segmentation.explain.traits import Traits
from segmentation.model.segmentation import Placed
from segmentation.presentation.slides import Bars, Panel, Rows, Slide, Style, Text
from segmentation.schema.line_columns import GOODS
from segmentation.wording import compact, count, percent, short_names, shortened

_BARS, _MEASURES = 6, 7


def segment_slides(overview: Overview) -> list[Slide]:
    rules, placed, slides = Rules(overview.segmentation), overview.segmentation.placed, []
    for card in (card for card in overview.cards if card.customers):
        revenue = f", {percent(card.revenue_share)} of revenue" if card.revenue_share is not None else ""
        panels = [
            _text(card, rules),
            _by_column(overview.traits, card) or _shares(overview, card) or _medians(placed, card),
        ]
        title = f"{card.name}: {percent(card.share)} of customers{revenue}"
        slides.append(Slide(title, panels, (6.4, 5.4), _figures(overview, card), accent=card.colour))
    return slides


def _figures(overview: Overview, card: Card) -> list[tuple[str, str]]:
    """Typical always means the median, here and on the cards."""
    reach = "Customers" if card.reachable in (None, card.customers) else f"Customers; {card.reachable:,} reachable"
    further = []
    if card.horizon_days and card.chance_to_buy is not None and card.expected_spend is not None:
        further.append((f"Should buy in {count(card.horizon_days, 'day')}", percent(card.chance_to_buy)))
        further.append(("Expected revenue, roughly", overview.money(card.expected_spend)))
    if card.profit is not None:
        margin = "" if card.margin is None else f", {percent(card.margin)} margin"
        further.append((f"Profit{margin}", overview.money(card.profit, compact)))
    typical = [(f"{name}, typical", value) for name, value in card.typical]
    if len(further) > 1:  # With room for two, the last order and the spend say most.
        typical = typical[::2]
    return [(reach, f"{card.customers:,}"), *typical[: 4 - len(further)], *further]


def _text(card: Card, rules: Rules) -> Text:
    sellers = [name for name, _ in card.best_sellers]
    # Whole rules only: a rule that is cut short means something else.
    texts = [f"Or: {leaf.text}" if place else leaf.text for place, leaf in enumerate(rules.of(card.number)[:3])]
    room = 160 if card.traits or sellers else 420
    texts = [text for place, text in enumerate(texts) if not place or sum(map(len, texts[: place + 1])) < room]
    parts: list[tuple[str, Style, list[str]]] = [
        ("What to do", "lead", [card.action] if card.action else []),
        ("What sets them apart", "body", [f"{subject} ({comparison})" for subject, comparison in card.traits]),
        ("Best sellers", "body", ["; ".join(sellers)] if sellers else []),
        ("How to recognise them, roughly", "body", texts),
    ]
    paragraphs: list[tuple[Style, str]] = []
    for heading, style, lines in parts:
        if lines:
            paragraphs += [("heading", heading), *((style, line) for line in lines)]
    return Text(paragraphs)


def _by_column(traits: Traits, card: Card) -> Panel | None:
    """The column that sets the segment apart most or, failing that, its categories."""
    customers = traits.customers
    telling = [trait for trait in traits.of(card.number) if trait.kind in ("spend", "customers")]
    goods = {name for name, basket in traits.baskets.items() if basket.subject in GOODS}
    columns = [trait.column for trait in telling if trait.value in traits.breakdowns[trait.column].values]
    columns.sort(key=lambda name: name not in goods)
    columns += [name for name, basket in traits.baskets.items() if basket.subject == "category"]
    if not columns:
        return None
    breakdown = traits.breakdowns[columns[0]]
    own, named = np.nan_to_num(breakdown.shares[card.number]), {trait.value for trait in telling}
    places = shown_values(breakdown, len(breakdown.values))
    places = sorted(places, key=lambda at: (breakdown.values[at] not in named, -own[at]))[:_BARS]
    places.sort(key=lambda at: -own[at])
    what = "customers" if not breakdown.is_of_lines else "spend" if customers.has_money else "items"
    names = [
        shortened(name, 56)
        for name in short_names([customers.value_label(columns[0], breakdown.values[at]) for at in places])
    ]
    title = "Share of spend" if columns[0] in customers.plan.sums else f"{customers.label(columns[0])}: share of {what}"
    form = "0%" if own.max() >= 0.1 else "0.0%"
    return Bars(title, names, own[places].tolist(), form, [card.colour], breakdown.overall[places].tolist())


def _shares(overview: Overview, card: Card) -> Panel | None:
    if card.revenue_share is None or not overview.segmentation.customers.has_rfm:
        return None
    shares = {"Customers": card.share, "Revenue so far": card.revenue_share}
    for title, field in (("Expected revenue", "expected_spend"), ("Profit", "profit")):
        whole = sum(getattr(each, field) or 0 for each in overview.cards)
        if whole > 0 and getattr(card, field) is not None:
            shares[title] = getattr(card, field) / whole
    return Bars("Their share of all", list(shares), list(shares.values()), "0%", [card.colour] * len(shares), top=1)


def _medians(placed: Placed, card: Card) -> Panel:
    """As a chart of ratios where those mean something, and otherwise as a table."""
    telling, say = placed.profiles.most_telling(card.number, _MEASURES), placed.customers.say
    keys = [key for key in placed.measures if key in telling and key in placed.customers.columns]
    medians = {key: [placed.profiles.of(each, key)["median"] for each in (card.number, EVERYONE)] for key in keys}
    ratios = {
        placed.measures[key]: own / everyone - 1
        for key, (own, everyone) in medians.items()
        if everyone > 0 and own >= 0 and placed.customers.columns[key].unit != "year"
    }
    if len(ratios) >= max(2, len(keys) / 2):
        form, colours = "+0%;-0%;0%", [card.colour] * len(ratios)
        return Bars("Typical value, against everyone's", list(ratios), list(ratios.values()), form, colours)
    rows = [(placed.measures[key], *(say(key, value) for value in pair)) for key, pair in medians.items()]
    return Rows([("Typical", "This segment", "Everyone"), *rows], (2.7, 1.45, 1.15), figures_from=1)
