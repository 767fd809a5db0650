"""The model as a JSON file."""

import json
import re

from pydantic import ValidationError

from segmentation.errors import SegmentationError
from segmentation.limits import Limits
from segmentation.model.migrations import VERSION, migrate
from segmentation.model.model import Model
from segmentation.recipe import MODEL_STAGES

FORMAT = "segmentation-model"
_SAVE_AGAIN = "Use the model.json that the dashboard or the segment command saved."


def model_to_bytes(model: Model) -> bytes:
    content = {"format": FORMAT, "version": VERSION} | model.model_dump(mode="json", exclude={"recipe", "tree"})
    # Every choice is written out, so that a later change of defaults cannot alter a saved model.
    content["recipe"] = model.recipe.model_dump(mode="json", include=MODEL_STAGES)
    content["tree"] = model.tree.model_dump(exclude_none=True)
    text = json.dumps(content, indent=1, ensure_ascii=False)
    # A list of numbers reads better on one line. Line breaks occur only between JSON's own tokens.
    text = re.sub(r"\[\n[-+\d.e,\s]*\]", lambda found: "[" + " ".join(found[0][1:-1].split()) + "]", text)
    return text.encode() + b"\n"


def model_from_bytes(data: bytes, limits: Limits) -> Model:
    limits.check("model_bytes", len(data))
    try:
        content = json.loads(data)
    except ValueError, RecursionError:
        raise SegmentationError(
            "The model file is damaged or was cut short: it is not valid JSON.", _SAVE_AGAIN
        ) from None
    if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
        raise SegmentationError("This is not a segmentation model file.", _SAVE_AGAIN)
    version = content.pop("version", None)
    if not isinstance(version, int) or version < 1:
        raise SegmentationError("The model file is damaged: it does not say its version.", _SAVE_AGAIN)
    if version > VERSION:
        raise SegmentationError(
            f"The model file is of version {version}, which is newer than this program reads ({VERSION}).",
            "Update the program.",
        )
    try:
        migrate(content, version)
    except LookupError, TypeError, AttributeError:
        raise SegmentationError(
            f"The model file is damaged: it is not a whole file of version {version}.", _SAVE_AGAIN
        ) from None
    try:
        return Model.model_validate(content)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ascii(".".join(map(str, fault["loc"][:4])) or "the whole")[:80]
        if fault["type"] == "extra_forbidden":
            raise SegmentationError(
                f"The model file holds {place}, which this program does not know. A newer one may have saved it.",
                "Update the program.",
            ) from None
        raise SegmentationError(f"The model file is damaged at {place}: {fault['msg'][:100]}.", _SAVE_AGAIN) from None
