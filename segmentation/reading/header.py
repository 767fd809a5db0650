"""Find the row that names the columns, among titles, export details and data."""

import re

from segmentation.reading.vocabulary import MISSING, header_keys, known_headers

HEAD_ROWS = 200
_DATE = re.compile(
    r"\d{1,4}[-/.年 ]\d{1,2}[-/.月 ]\d{1,4}|\d{1,2}[-. ]*[^\W\d]{3,9}[-., ]*\d{2,4}\b|^\w{3,9}\.? \d+, \d{4}"
)
_FIGURE = re.compile(r"[^\w]*([A-Z]{1,3}\W)?[^\w]*\d[\d\W]*([eE][-+]?\d+|[A-Z]{3}|元)?")


def find_header(rows: list[list[str]]) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    if not any(filled):
        return 0, False
    usual = sorted(filter(None, filled))[sum(map(bool, filled)) * 3 // 4]
    wide = [i for i, cells in enumerate(filled) if cells > usual / 2]
    figure_columns = _figure_columns([rows[i] for i in wide[len(wide) // 2 :]])
    best, best_score = None, 0.0
    others: list[int] = []
    for i in wide:
        row, known = rows[i], known_count(rows[i])
        over_figures = sum(_is_word(row[c]) for c in figure_columns if c < len(row))
        is_header = not any(_DATE.match(cell.strip()) for cell in row) and (
            known > 0 or over_figures > len(figure_columns) / 2 or not figure_columns
        )
        # Narrower rows above are titles. Rows as full as this one are data, and a header does not follow its data.
        data_above = sum(cells >= filled[i] for cells in others)
        score = 2 * known + over_figures + filled[i] / usual
        if is_header and data_above <= (2 if known > 1 or over_figures else 0) and score > best_score:
            best, best_score = i, score
        if not is_header:
            others.append(filled[i])
        if best is not None and data_above > 2:
            break
    if best is None:
        first = [cell.strip() for cell in rows[wide[0]]]
        # pandas names unnamed columns 0, 1, 2.
        return wide[0], len(first) > 1 and first == [str(number) for number in range(len(first))]
    return best, True


def known_count(row: list[str]) -> int:
    return sum(not known_headers().isdisjoint(header_keys(cell[:100])) for cell in row if _is_word(cell))


def _figure_columns(rows: list[list[str]]) -> list[int]:
    width = max(map(len, rows))
    cells = [[row[c] for row in rows if c < len(row) and row[c].strip()] for c in range(width)]
    return [c for c in range(width) if sum(map(_is_figure, cells[c])) > len(cells[c]) / 2]


def _is_figure(cell: str) -> bool:
    text = cell.strip()[:60]
    return bool(_FIGURE.fullmatch(text) or _DATE.match(text))


def _is_word(cell: str) -> bool:
    return bool(cell.strip()) and cell.strip().lower() not in MISSING and not _is_figure(cell)
