"""The PowerPoint deck: each title states a finding."""

import io
from typing import Any

from segmentation.evaluate.advice import Advice
from segmentation.explain.profiles import EVERYONE
from segmentation.export.deck import INK, MARGIN, MUTED, PALE, WHITE, WIDTH, Slide, new_deck
from segmentation.overtime.backtest import Backtest
from segmentation.overtime.movement import Movement
from segmentation.report.report import Card, Report
from segmentation.report.summary import settings
from segmentation.wording import abridged, count, number, percent, quoted, shortened

_FULL = WIDTH - 2 * MARGIN


def to_slides(report: Report) -> bytes:
    deck = new_deck()
    cover = Slide(deck, "Customer segments", cover=True)
    cover.text((MARGIN, 3.6, _FULL, 1.6), [(report.scope(), 20, WHITE), (shortened(report.source, 120), 15, "#B8C2D0")])
    for place, card in enumerate(report.cards):
        before = sum(other.share for other in report.cards[:place])
        if card.customers:
            cover.block((WIDTH * before, 7.1, WIDTH * card.share, 0.4), card.colour)
    _shares(deck, report)
    if report.importance.any():
        _what_matters(deck, report)
    for card in report.cards:
        _segment(deck, report, card)
    if report.advice:
        _why_this_k(deck, report, report.advice)
    if report.backtest:
        _backtest(deck, report.backtest)
    if report.movement:
        _movement(deck, report.movement)
    rows = [
        ("Rows", report.customers.receipt.sentence()),
        *((name, shortened(text, 260)) for name, text in settings(report) if name != "Columns"),
    ]
    slide = Slide(deck, f"How the segments were made, from {count(report.customers.receipt.used.rows, 'row')} of data")
    slide.table((MARGIN, 1.55, _FULL, 0.36 * (len(rows) + 1)), [("Step", "Choice"), *rows], (1, 6), 12)
    target = io.BytesIO()
    deck.save(target)
    return target.getvalue()


def _shares(deck: Any, report: Report) -> None:
    slide, cards = Slide(deck, report.headline()), report.slices
    pies = {"Share of customers": [card.share for card in cards]}
    pies |= {"Share of revenue": [card.revenue_share or 0 for card in cards]} if report.has_revenue else {}
    for place, (title, shares) in enumerate(pies.items()):
        width = 6.2 / len(pies)
        slide.doughnut(
            (0.35 + place * width, 1.9, width, 4.3),
            title,
            [card.title for card in cards],
            shares,
            [card.colour for card in cards],
        )
    rows = [
        (str(c.number), abridged(c.name, 64), f"{c.customers:,}", percent(c.revenue_share or 0))[: 2 + len(pies)]
        for c in cards
    ]
    height = min(5.4, 0.48 * (len(rows) + 1))
    header, size = (
        ("", "Segment", "Customers", "Revenue")[: 2 + len(pies)],
        13 if len(rows) <= 8 else 10 if len(rows) <= 13 else 8,
    )
    slide.table(
        (6.7, 4.2 - height / 2, 6.1, height),
        [header, *rows],
        (0.5, 3.5, 1.25, 1.05)[: 2 + len(pies)],
        size,
        [c.colour for c in cards],
        2,
    )


def _what_matters(deck: Any, report: Report) -> None:
    importance = report.importance.head(8)
    slide = Slide(deck, f"{quoted(importance.index[0], 50)} does most to tell the segments apart")
    names = [abridged(name, 40) for name in importance.index]
    slide.bars(
        (MARGIN, 1.5, _FULL, 4.7), "Importance in the rules", names, importance.tolist(), [INK] * len(names), "0%"
    )
    slide.text((MARGIN, 6.35, _FULL, 0.6), [(report.rules_sentence(), 16, MUTED)])


def _segment(deck: Any, report: Report, card: Card) -> None:
    revenue = f", {percent(card.revenue_share)} of revenue" if card.revenue_share is not None else ""
    slide = Slide(deck, f"{card.name}: {percent(card.share)} of customers{revenue}", card.colour)
    figures = [
        ("Customers", f"{card.customers:,}"),
        *(
            (f"Typical: {name}" if not report.customers.has_rfm else f"{name} (typical)", value)
            for name, value in card.typical
        ),
    ]
    width = _FULL / len(figures)
    for place, (name, value) in enumerate(figures):
        slide.block((MARGIN + place * width + 0.1, 1.55, width - 0.2, 1.2), PALE)
        slide.text(
            (MARGIN + place * width + 0.2, 1.62, width - 0.4, 1.1),
            [(value, 26, INK), (abridged(name, 40), 13, MUTED)],
            0,
            bold=[0],
        )
    # Whole rules only: a rule that is cut short means something else.
    rules = [leaf.text for leaf in report.rules_for(card.number)[:3]]
    rules = [text for place, text in enumerate(rules) if not place or sum(map(len, rules[: place + 1])) < 480]
    size = 16 if sum(map(len, rules)) < 260 else 12 if len(rules[0]) < 600 else 9
    lines = [
        ("What to do", 14, MUTED),
        (card.action, 18, INK),
        (" ", 4, INK),
        ("How to recognise most of them", 14, MUTED),
    ]
    lines += [("Or: " * bool(place) + text, size, INK) for place, text in enumerate(rules)]
    slide.text((MARGIN, 3.05, 6.3, 3.9), lines, bold=[0, 3])
    profiles = report.placed.profiles
    telling = (profiles.table.loc[card.number].standing - 0.5).abs().fillna(0).nlargest(6).index
    rows = [
        (abridged(name, 40), number(profiles.of(card.number, key)["mean"]), number(profiles.of(EVERYONE, key)["mean"]))
        for key, name in report.measures.items()
        if key in telling
    ]
    slide.table(
        (7.3, 3.15, 5.33, 0.5 * (len(rows) + 1)),
        [("Average", "This segment", "Everyone"), *rows],
        (2.7, 1.45, 1.15),
        13,
        figures_from=1,
    )


def _why_this_k(deck: Any, report: Report, advice: Advice) -> None:
    titles = {
        "natural clusters": "are natural clusters",
        "a reproducible split": "hold up when the data is resampled",
        "unstable": "are one of several possible splits",
    }
    slide = Slide(deck, f"The {report.k} groups {titles[advice.verdicts.get(report.k, 'unstable')]}")
    ks, half = [str(k) for k in advice.table.k], _FULL / 2
    remaining = [1.0, *(advice.table.inertia / advice.total_inertia)]
    slide.lines(
        (MARGIN, 1.4, half, 4.2),
        "Differences left within segments, by their number",
        ["1", *ks],
        {"Left": remaining},
        "0%",
    )
    scores = {"Stability": advice.table.stability.tolist(), "Separation (silhouette)": advice.table.silhouette.tolist()}
    slide.lines((MARGIN + half, 1.4, half, 4.2), "Stability and separation", ks, scores, "0.0")
    slide.text((MARGIN, 5.7, _FULL, 1.3), [(report.why_this_k() or "", 15, INK), (report.trust() or "", 13, MUTED)])


def _backtest(deck: Any, test: Backtest) -> None:
    slide, table, half = Slide(deck, test.sentence()), test.table, _FULL / 2
    names = [f"{row.segment}. {abridged(row.name, 40)}" for row in table.itertuples()]
    colours = [test.segmentation.model.segments[number - 1].colour for number in table.segment]
    slide.bars((MARGIN, 1.6, half, 4.7), "Bought again", names, table.repurchase_rate.tolist(), colours, "0%")
    slide.bars(
        (MARGIN + half, 1.6, half, 4.7),
        "Later spend per customer",
        names,
        table.spend_per_customer.tolist(),
        colours,
        "#,##0",
    )
    slide.text(
        (MARGIN, 6.4, _FULL, 0.6),
        [(f"The segments were made again from the orders up to that day. {test.verdict()}", 14, MUTED)],
    )


def _movement(deck: Any, movement: Movement) -> None:
    slide, segments, table = Slide(deck, movement.sentence()), movement.model.segments, movement.moves.customers
    change = (table.sum(axis=0) - table.sum(axis=1))[1:-1]
    names = [f"{segment.number}. {abridged(segment.name, 50)}" for segment in segments]
    title = "Change in customers, {} to {}".format(*movement.periods)
    slide.bars(
        (MARGIN, 1.6, _FULL, 5.3),
        title,
        names,
        change.tolist(),
        [segment.colour for segment in segments],
        "+#,##0;-#,##0;0",
    )
