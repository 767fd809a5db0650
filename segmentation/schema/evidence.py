"""How a role gets its column: each candidate gathers points from its header and its values.

A clear winner is taken. A close call is taken too, but marked as a doubt, which becomes a question.
"""

from collections.abc import Callable, Container, Mapping
from copy import copy
from functools import cached_property

from segmentation.errors import SegmentationError
from segmentation.reading.table import Table
from segmentation.reading.vocabulary import RANKS, header_keys, key, known_headers
from segmentation.recipe import ROLES, Reading
from segmentation.schema.header_words import names_an_order, speaks_against, speaks_for
from segmentation.schema.plan import Plan
from segmentation.schema.presets import preset_for
from segmentation.schema.relations import Relations
from segmentation.schema.sample import ColumnSample, sample_of
from segmentation.wording import listing, quoted

# A known name gets EXACT and up to one more for its rank, which settles any call between two known names.
EXACT, LOOSE, AGAINST = 4.0, 3.0, -1.0
SURE, MARGIN = 1.5, 1.0


class Evidence:
    """The user's word comes first, then a saved model's, then the shop's preset, and only then the points."""

    def __init__(self, table: Table, reading: Reading, saved: Plan | None) -> None:
        self.table, self.reading, self.relations = table, reading, Relations(table)
        self.preset = preset_for(table.own.columns)
        self.given = {role: find_column(table, name) for role, name in reading if role in ROLES and name}
        self._saved_roles = saved.roles.columns() if saved else {}
        self.saved_consents = saved.roles.consents if saved else {}
        # The plan, if this file has the columns that it was made for.
        self.saved = saved if saved and set(saved.roles.essential.columns().values()) <= table.columns.keys() else None
        self._keys = {name: header_keys(name) for name in table.columns}
        if not {"r", "f", "m"} <= {bare for _, bare in self._keys.values()}:
            # A lone letter means recency or money only beside the other two.
            self._keys = {name: ("", "") if keys[1] in ("r", "f", "m") else keys for name, keys in self._keys.items()}
        self.roles: dict[str, str | None] = {}
        self.points: dict[str, float] = {}
        # For a role that is in doubt, its candidates, the best first.
        self.doubts: dict[str, list[str]] = {}

    def afresh(self) -> "Evidence":
        """For another reading of the same table, which need not measure it again."""
        other = copy(self)
        other.roles, other.points, other.doubts = {}, {}, {}
        return other

    def sample(self, name: str) -> ColumnSample:
        return sample_of(self.table, name)

    def is_named(self, column: str | None, names: Container[str]) -> bool:
        return column is not None and any(spelled in names for spelled in self._keys[column])

    def header(self, column: str, role: str) -> float:
        """What the header says for the role: 0 if nothing, and AGAINST if it names something else."""
        ranks = RANKS.get(role, {})
        if known := [ranks[spelled] for spelled in self._keys[column] if spelled in ranks]:
            return EXACT + 1 - min(known) / (max(ranks.values()) + 1)
        if speaks_for(column, role):
            return LOOSE
        names_another = self.is_named(column, known_headers() - {"id"})
        return AGAINST if names_another or speaks_against(column, role) else 0.0

    def free(self) -> list[str]:
        taken = {*self.roles.values(), *self.given.values()}
        return [name for name in self.table.columns if name not in taken and name not in self._looked_up]

    @cached_property
    def _looked_up(self) -> set[str]:
        """A product list's quantity is its stock, and a customer list's date or total is not an order's."""
        roles = ("quantity", "date", "order", "status", "discount", "refund", "amount")
        return {
            name
            for name in lookups(self.table)
            if any(self.header(name, role) > 0 for role in roles) and self.header(name, "price") <= 0
        }

    def is_new(self, column: str, role: str) -> bool:
        """Under a saved model, only a column that its file did not have, and under a known name, can take a role."""
        return not self.saved or (column not in self.saved.seen and self.header(column, role) >= EXACT)

    def is_open(self, role: str) -> bool:
        return self._fixed(role) is None

    def settle(self, role: str, points: Callable[[str], float], named_as: str = "") -> str | None:
        """Values are weighed only for as many columns as it takes: a known name that they bear out ends the search."""
        if (fixed := self._fixed(role)) is not None:
            return self.take(role, fixed or None, EXACT)
        # An email may be the customer's ID too.
        free = [name for name in (self.table.columns if role == "email" else self.free()) if self.is_new(name, role)]
        known = [name for name in free if self.header(name, named_as or role) >= EXACT]
        scores = {name: points(name) for name in known}
        if max(scores.values(), default=0) < EXACT:
            scores |= {name: points(name) for name in free if name not in known}
        return self.choose(role, scores)

    def settle_on(self, role: str, column: str | None) -> None:
        """For a role whose best column is already known, unless the user or a saved model has settled it."""
        fixed = self._fixed(role)
        self.take(role, column if fixed is None else fixed or None)

    def choose(self, role: str, scores: Mapping[str, float]) -> str | None:
        ranked = sorted((name for name in scores if scores[name] > 0), key=lambda name: -scores[name])
        if not ranked:
            return self.take(role, None)
        best = scores[ranked[0]]
        is_close = best < EXACT and any(best - scores[rival] < MARGIN for rival in ranked[1:])
        if best < SURE or is_close:
            self.doubts[role] = ranked[:4]
        return self.take(role, ranked[0], best)

    def take(self, role: str, column: str | None, points: float = 0) -> str | None:
        self.roles[role], self.points[role] = column, points if column else 0
        return column

    def take_only_if_sure(self, role: str) -> None:
        """For a role that a file can do without."""
        if self.doubts.pop(role, None):
            self.take(role, None)

    def _fixed(self, role: str) -> str | None:
        """The role's column, "" if it is settled that there is none, or None if the points must decide."""
        if getattr(self.reading, role, None) is not None:
            return self.given.get(role, "")
        available = list(self.table.columns) if role == "email" else self.free()
        # What hangs on the amount is looked for again when the user names another.
        has_other_amount = "amount" in self.given and self.given["amount"] != self._saved_roles.get("amount")
        if self._saved_roles.get(role) in available and not (has_other_amount and role in ("currency", "refund")):
            return self._saved_roles[role]
        if self.saved:
            return "" if role in ROLES and ROLES[role].shapes else None
        headers = self.preset.roles.get(role)
        if headers is None:
            return None
        named = [name for header in headers for name in available if key(name) == key(header)]
        return next(iter(named), None if headers else "")


def lookups(table: Table) -> list[str]:
    """The joined columns that hold for many orders alike: those of a product or a customer."""
    keys = {by for by in table.joined.values() if not names_an_order(by) and sample_of(table, by).repeats}
    return [name for name, by in table.joined.items() if by in keys]


def find_column(table: Table, wanted: str) -> str:
    matches = [name for name in table.columns if name == wanted] or [n for n in table.columns if key(n) == key(wanted)]
    if not matches:
        columns = listing(map(quoted, table.columns), "or", most=30)
        raise SegmentationError(f"The file has no column {quoted(wanted)}.", f"Choose {columns}.")
    return matches[0]
