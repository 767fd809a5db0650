"""IDs stay text, and come back as written less spreadsheet wrappers."""

import unicodedata

import pyarrow as pa
import pyarrow.compute as pc

from segmentation.errors import SegmentationError
from segmentation.reading.column import SPACES, Column, as_text, blank_to_null, without
from segmentation.reading.vocabulary import MISSING_IDS
from segmentation.wording import quoted

EMAIL = r"^[^@\s]+@[^@\s]+$"


def unwrapped(values: pa.Array) -> pa.Array:
    """Text without `="…"` or a leading apostrophe, with accents and spaces in one spelling."""
    text = as_text(values)
    if any(pc.any(pc.starts_with(text, mark)).as_py() for mark in "='"):
        text = pc.utf8_trim(pc.replace_substring_regex(text, r"""(?s)^="(.*)"$|^'(.*)$""", r"\1\2"), SPACES)
    accented = pc.invert(pc.string_is_ascii(text)).fill_null(False)
    if pc.any(accented).as_py():
        composed = [unicodedata.normalize("NFC", v).replace("\u00a0", " ") for v in text.filter(accented).to_pylist()]
        text = pc.replace_with_mask(text, accented, pa.array(composed, pa.string()))
    return blank_to_null(text)


def identifiers(column: Column, name: str) -> Column:
    """One code per ID. Emails match whatever their case."""
    text = unwrapped(column.values)
    text = without(text, pc.is_in(text, pa.array(MISSING_IDS)))
    if pc.any(pc.match_substring(text, "@")).as_py():
        text = pc.if_else(pc.match_substring_regex(text, EMAIL), pc.utf8_lower(text), text)
    if len(pointed := text.filter(pc.ends_with(text, ".0"))) not in (0, len(text) - text.null_count):
        # One export wrote 17850 and another 17850.0.
        plain = pc.utf8_slice_codeunits(pointed, 0, -2)
        twins = pointed.filter(pc.and_(pc.is_in(plain, text), pc.utf8_is_digit(plain)))
        text = pc.if_else(pc.is_in(text, twins), pc.utf8_slice_codeunits(text, 0, -2), text)
    rounded = text.filter(pc.match_substring_regex(text, r"^\d([.,]\d{1,9})?E\+[1-9]\d$"))
    if len(rounded):
        raise SegmentationError(
            f"A spreadsheet has rounded the IDs in {quoted(name)}, such as {quoted(rounded[0])}, "
            "so different ones can no longer be told apart.",
            "Use the export as it was downloaded, without saving it from Excel, or choose another column.",
        )
    return column.recoded(text)
