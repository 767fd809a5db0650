"""After a refit, names and colours carry over from the saved segments where they are still true."""

from dataclasses import replace

lazy from scipy.optimize import linear_sum_assignment

from segmentation.clustering.agreement import cross_table, overlaps
from segmentation.explain.names import Name, unique
from segmentation.model.model import palette
from segmentation.model.segmentation import Match, Placed
from segmentation.types import Floats, Ints, Mask

_SAME_SEGMENT = 0.3


def successors(overlap: Floats) -> dict[int, int]:
    """Pairs new segments (rows) with old ones (columns), each at most once, where they share enough customers."""

    pairs = zip(*linear_sum_assignment(-overlap))
    return {int(new): int(old) for new, old in pairs if overlap[new, old] >= _SAME_SEGMENT}


def is_mostly_from(table: Floats) -> Mask:
    """Whether most of each new segment (rows) was in each old one (columns). Only then do typed words carry over."""
    return table > table.sum(axis=1, keepdims=True) / 2


def continued(earlier: Placed, labels: Ints, names: list[Name]) -> tuple[list[Name], list[str], tuple[Match, ...]]:
    saved = earlier.model.segments
    table = cross_table(labels, earlier.labels, len(names) + 1, len(saved) + 1)
    overlap, is_mostly = overlaps(table)[1:, 1:], is_mostly_from(table)[1:, 1:]
    pairs = successors(overlap)

    def still_fits(new: int, old: int) -> bool:
        """A typed name has no claims to check."""
        return set(saved[old].claims) <= names[new].truths if saved[old].claims else bool(is_mostly[new, old])

    kept = {new: saved[old] for new, old in pairs.items() if still_fits(new, old)}
    taken = {segment.name for segment in kept.values()}
    spare = (colour for colour in palette() if all(colour != saved[old].colour for old in pairs.values()))
    renamed = [
        replace(name, text=kept[new].name, claims=kept[new].claims)
        if new in kept
        else replace(name, text=f"{name.text} (new)" if name.text in taken else name.text)
        for new, name in enumerate(names)
    ]
    for new, old in pairs.items():
        if saved[old].is_action_typed and is_mostly[new, old]:
            renamed[new] = replace(renamed[new], typed_advice=saved[old].action)
    return (
        unique(renamed),
        [saved[pairs[new]].colour if new in pairs else next(spare) for new in range(len(names))],
        tuple(Match(new + 1, saved[old].name, float(overlap[new, old]), new in kept) for new, old in pairs.items()),
    )
