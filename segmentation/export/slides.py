"""The PowerPoint deck: a cover, what to do, and the slides of the Sections that were chosen."""

import io
import textwrap
from typing import Any

from segmentation.export.deck import GREY, HEIGHT, INK, MARGIN, MUTED, PALE, RED, WHITE, WIDTH, Box, Canvas, new_deck
from segmentation.presentation.section import Document
from segmentation.presentation.slides import Bars, Lines, Panel, Ring, Rows, Slide, Text
from segmentation.wording import abridged, shortened

_FULL = WIDTH - 2 * MARGIN
_TOP, _BOTTOM, _GAP = 1.55, HEIGHT - 0.55, 0.25
_ROOMY = 6
_STYLES = {"heading": (14, MUTED), "lead": (17, INK), "body": (15, INK), "point": (19, INK)}


def to_slides(document: Document) -> bytes:
    deck = new_deck()
    _cover(deck, document)
    story, appendix = document.slides_of(document.story), document.slides_of(document.appendix)
    for slide in (*_opening(document), *story):
        _draw(deck, slide)
    if len(appendix) > 1:
        Canvas(deck, "Appendix", cover=True).text((MARGIN, 3.6, _FULL, 1), [("Checks and method", 20, WHITE)])
    for slide in appendix:
        _draw(deck, slide)
    target = io.BytesIO()
    deck.save(target)
    return target.getvalue()


def _opening(document: Document) -> list[Slide]:
    slides = []
    if warnings := document.warnings:
        slides.append(
            Slide("Before you rely on these figures", [Text([("point", each) for each in warnings])], accent=RED)
        )
    if actions := document.actions:
        rows = [("", "About", "What to do"), *((str(each.number or ""), each.about, each.text) for each in actions)]
        table = Rows(rows, (0.4, 3.2, 8.5), [each.colour or MUTED for each in actions])
        slides.append(Slide("What to do", [table], figures=document.figures if len(actions) <= _ROOMY else ()))
    return slides


def _cover(deck: Any, document: Document) -> None:
    cover, before = Canvas(deck, document.title, cover=True), 0.0
    cover.text((MARGIN, 3.6, _FULL, 1.6), [(document.scope, 20, WHITE), (shortened(document.source, 120), 15, GREY)])
    for share, colour in document.band:
        if share:
            cover.block((WIDTH * before, 7.1, WIDTH * share, 0.4), colour)
        before += share


def _draw(deck: Any, slide: Slide) -> None:
    canvas, top, bottom = Canvas(deck, slide.title, slide.accent or INK), _TOP, _BOTTOM
    if slide.figures:
        width = _FULL / len(slide.figures)
        size = min(26, int((width - 0.4) * 120 / max(len(value) for _, value in slide.figures)))
        for place, (name, value) in enumerate(slide.figures):
            left = MARGIN + place * width
            canvas.block((left + 0.1, top, width - 0.12, 1.1), PALE)
            lines = [
                (value, size, INK),
                (abridged(name, 44), 12 if len(name) < 11 * width else 11, MUTED),
            ]
            canvas.text((left + 0.15, top + 0.07, width - 0.22, 1), lines, 0, bold=[0])
        top += 1.3
    if slide.notes:
        height = sum(0.1 + 0.26 * (1 + len(note) // 120) for note in slide.notes)
        bottom -= height + 0.1
        canvas.text((MARGIN, bottom + 0.1, _FULL, height), [(note, 14, MUTED) for note in slide.notes])
    weights, left = slide.widths or [1] * len(slide.panels), MARGIN
    for panel, weight in zip(slide.panels, weights):
        width = (_FULL - _GAP * (len(weights) - 1)) * weight / sum(weights)
        _panel(canvas, panel, (left, top, width, bottom - top), centred=any(isinstance(p, Ring) for p in slide.panels))
        left += width + _GAP


def _panel(canvas: Canvas, panel: Panel, box: Box, centred: bool) -> None:
    left, top, width, room = box
    match panel:
        case Ring():
            height = min(room, 1.4 * width)
            canvas.ring((left, top + (room - height) / 2, width, height), panel)
        case Bars():
            canvas.bars(box, panel)
        case Lines():
            canvas.lines(box, panel)
        case Rows():
            widths = [width * share / sum(panel.widths) - 0.2 for share in panel.widths]

            def needed(size: float) -> list[float]:
                return [max(_height(*cell, size) for cell in zip(row, widths)) + 0.14 for row in panel.rows]

            size = next((size for size in range(14, 8, -1) if sum(needed(size)) <= room), 8)
            height = min(room, sum(needed(size)) + 0.3 * len(panel.rows))
            canvas.table(
                (left, top + ((room - height) / 2 if centred else 0), width, height), panel, size, needed(size)
            )
        case Text():
            headings = [place for place, (style, _) in enumerate(panel.paragraphs) if style == "heading"]
            for scale in (1, 0.94, 0.87, 0.8, 0.74, 0.67, 0.6):
                lines = [
                    (text, round(scale * _STYLES[style][0]), _STYLES[style][1]) for style, text in panel.paragraphs
                ]
                gap = scale * (12 if any(style == "point" for style, _ in panel.paragraphs) else 4)
                if sum(_height(text, width - 0.2, size) + gap / 72 for text, size, _ in lines) <= room - 0.14 * len(
                    headings
                ):
                    break
            canvas.text(box, lines, gap, headings, before_bold=10 * scale)


def _height(text: str, width: float, size: float) -> float:
    """In inches, of wrapped Arial, whose letters are about half as wide as they are high."""
    return max(1, len(textwrap.wrap(text, max(4, int(width * 72 / (0.47 * size)))))) * size * 1.2 / 72
