"""The choices in the address bar. A link never carries customer data."""

import base64
import json
import zlib
from collections.abc import Mapping

from segmentation.errors import SegmentationError
from segmentation.recipe import Recipe
from segmentation.ui.samples import SAMPLES

_LONGEST = 20_000


def to_query(sample: str | None, recipe: Recipe) -> dict[str, str]:
    """Excluded IDs are customer data, so they stay behind. The packing's checksum shows up a link that was cut."""
    options = recipe.options() if sample else recipe.changed(exclude=()).options()
    packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(options, separators=(",", ":")).encode(), 9))
    return ({"sample": sample} if sample else {"file": "own"}) | (
        {"choices": packed.decode().rstrip("=")} if options else {}
    )


def choices_from(query: Mapping[str, str]) -> Recipe:
    if "choices" not in query:
        return Recipe()
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(query["choices"][:_LONGEST] + "=="), _LONGEST)
        if not unpacker.eof:
            raise _mangled()
        return Recipe().changed(**json.loads(text))
    except (ValueError, TypeError, RecursionError, zlib.error, SegmentationError):
        raise _mangled() from None


def sample_from(query: Mapping[str, str]) -> str | None:
    if query.get("sample", "shop") not in SAMPLES:
        raise _mangled()
    return query.get("sample")


def _mangled() -> SegmentationError:
    return SegmentationError("The link is incomplete or damaged,", "so the default choices are shown.")
