"""The choices in the address bar. A link never carries customer data."""

import base64
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from segmentation.errors import SegmentationError
from segmentation.reading.source import Source
from segmentation.recipe import NUMBERED, Recipe
from segmentation.wording import listing
from segmentation.workspace.samples import SAMPLES

PARAMETERS = ("sample", "file", "model", "without", "choices")
_LONGEST = 20_000
# These say nothing about a particular file.
_GENERAL = (
    "k method purpose reduce cap skew scale missing init restarts tolerance max_iter seed control european extras"
).split()
_LEFT_BEHIND = {
    "exclusions": "its excluded customers",
    "model": "its saved model",
    "suppression": "its list to suppress",
}


@dataclass(frozen=True)
class Link:
    """`mark` tells the file from others, and `model` the saved model. `without` names what a link cannot hold."""

    recipe: Recipe
    sample: str | None = None
    mark: str = ""
    without: tuple[str, ...] = ()
    model: str = ""

    @classmethod
    def to(cls, recipe: Recipe, sample: str | None, mark: str, model: str = "", suppresses: bool = False) -> Link:
        is_left = {
            "exclusions": bool(recipe.reading.exclude) and not sample,
            "model": bool(model),
            "suppression": suppresses,
        }
        without = tuple(part for part in _LEFT_BEHIND if is_left[part])
        return cls(recipe if sample else recipe.changed(exclude=()), sample, mark, without, model)

    @classmethod
    def read(cls, query: Mapping[str, str]) -> Link | None:
        if not query.keys() & {"sample", "file"}:
            return None
        if query.get("sample", "shop") not in SAMPLES:
            raise _mangled()
        without = tuple(part for part in _LEFT_BEHIND if part in query.get("without", ""))
        mark, model = (query.get(name, "")[:16] for name in ("file", "model"))
        return cls(_unpacked(query.get("choices")), query.get("sample"), mark, without, model)

    def query(self) -> dict[str, str]:
        """The packing's checksum shows up a link that was cut."""
        options = self.recipe.options()
        packed = base64.urlsafe_b64encode(zlib.compress(json.dumps(options, separators=(",", ":")).encode(), 9))
        values = (self.sample, self.mark, self.model, ",".join(self.without), options and packed.decode().rstrip("="))
        return {name: str(value) for name, value in zip(PARAMETERS, values) if value}

    def sentence(self) -> str:
        text = "This page's file is no longer held. Open the file again, and its choices come back"
        return f"{text}, apart from {self._missing(False)}." if self.without else f"{text}."

    def has_model(self, loaded: str) -> bool:
        """Whether the model with this mark, or none, is the link's. The first links gave no mark."""
        return bool(loaded) and self.model in ("", loaded) if "model" in self.without else not loaded

    def for_file(self, mark: str, has_model: bool) -> tuple[Recipe, list[str]]:
        """The choices that hold for the file that was opened, and what to say of the others."""
        if mark != self.mark:
            recipe = _general_choices(self.recipe)
            remark = (
                "This may not be the file that the link was made with, so its answers, features, names and merges "
                "were not applied. If it was made with further files, add them."
            )
            return recipe, [remark] if recipe != self.recipe else []
        if missing := self._missing(has_model):
            if missing == _LEFT_BEHIND["suppression"]:
                return self.recipe, [f"The link does not hold {missing}. Add that again before you download a list."]
            remark = f"The link does not hold {missing}. Add that again; names and merges were not applied without it."
            return self.recipe.without(*NUMBERED, "refit"), [remark]
        return self.recipe, []

    def _missing(self, has_model: bool) -> str:
        parts = [_LEFT_BEHIND[part] for part in self.without if not (part == "model" and has_model)]
        return listing(parts) if parts else ""


def _general_choices(recipe: Recipe) -> Recipe:
    general = Recipe().changed(**{option: recipe.value_of(option) for option in _GENERAL})
    # A skew option that was chosen for the outlook must not turn the next file to plain K-means.
    return general.changed(focus=True) if recipe.preparing.focus else general


def file_mark(sources: Sequence[Source]) -> str:
    """A checksum too short to say anything of the content."""
    mark = 0
    for source in sorted(sources, key=lambda source: source.size):
        mark = zlib.crc32(source.content if isinstance(source.content, bytes) else source.name.encode(), mark)
    return f"{mark:08x}"


def _unpacked(choices: str | None) -> Recipe:
    if choices is None:
        return Recipe()
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(choices[:_LONGEST] + "=="), _LONGEST)
        if not unpacker.eof:
            raise _mangled()
        return Recipe().changed(**json.loads(text))
    except ValueError, TypeError, RecursionError, zlib.error, SegmentationError:
        raise _mangled() from None


def _mangled() -> SegmentationError:
    return SegmentationError("The link is incomplete or damaged,", "so the default choices are shown.")
