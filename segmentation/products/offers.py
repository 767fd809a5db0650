"""What to offer each customer: a pick of their own, unless best sellers did as well on the file's own past."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segmentation.data.purchases import Purchases
from segmentation.products.picks import NONE, Picker
from segmentation.types import Ints, Mask

Way = Callable[[Picker, Ints], Ints]
_FEWEST_RETURNERS, _MOST_RETURNERS = 30, 20_000
# One-sided, at 5% for the better of two ways.
_BEYOND_CHANCE = 1.96


@dataclass(frozen=True)
class Trial:
    """Of the `customers` who bought again, the shares who bought their pick and who bought the best seller."""

    customers: int
    personal: float
    best_seller: float
    is_better: bool


@dataclass(frozen=True)
class Offer:
    """`trial` is None where too few came back to judge by. Where a pick is not `is_personal`, it is a best seller."""

    picks: Ints
    is_personal: Mask
    trial: Trial | None

    @property
    def is_proven(self) -> bool:
        return self.trial is not None and self.trial.is_better


@dataclass(frozen=True)
class Offers:
    """The trials pick as of `trial_days` ago, and look at what was bought since."""

    purchases: Purchases
    is_excluded: Mask
    horizon: int

    @cached_property
    def next_product(self) -> Offer:
        return self._offer([Picker.favourite, Picker.reordered_favourite], Picker.best_seller)

    @cached_property
    def new_product(self) -> Offer:
        return self._offer([Picker.bought_by_similar], Picker.best_seller_not_had)

    @cached_property
    def today(self) -> Picker:
        return Picker(self.purchases, self.is_excluded, self.horizon)

    @cached_property
    def trial_days(self) -> int:
        return min(self.horizon, int(self.purchases.age.max(initial=0)) // 2)

    def _offer(self, ways: list[Way], plain: Way) -> Offer:
        everyone, personal, trial = np.arange(self.purchases.customers), ways[0], None
        if len(self._returners) >= _FEWEST_RETURNERS:
            trials = {way: self._trial(way, plain) for way in ways}
            personal, trial = max(trials.items(), key=lambda tried: tried[1].personal)
        own = personal(self.today, everyone) if trial is None or trial.is_better else np.full(len(everyone), NONE)
        return Offer(np.where(own != NONE, own, plain(self.today, everyone)), own != NONE, trial)

    def _trial(self, personal: Way, plain: Way) -> Trial:
        """By McNemar's test, which looks at the customers for whom only one of the two was right."""
        returners = self._returners
        own, usual = personal(self._then, returners), plain(self._then, returners)
        own_hits, usual_hits = self._were_bought(np.where(own != NONE, own, usual)), self._were_bought(usual)
        wins, losses = np.count_nonzero(own_hits & ~usual_hits), np.count_nonzero(usual_hits & ~own_hits)
        is_better = wins - losses > _BEYOND_CHANCE * np.sqrt(wins + losses)
        return Trial(len(returners), float(own_hits.mean()), float(usual_hits.mean()), bool(is_better))

    @cached_property
    def _then(self) -> Picker:
        return Picker(self.purchases.as_of(self.trial_days), self.is_excluded, self.horizon)

    @cached_property
    def _since(self) -> Purchases:
        return self.purchases.kept.where(self.purchases.kept.age < self.trial_days)

    @cached_property
    def _returners(self) -> Ints:
        size = self.purchases.customers
        before, since = (
            np.bincount(each.customer, minlength=size) for each in (self._then.purchases.kept, self._since)
        )
        return self.purchases.sample(np.flatnonzero((before > 0) & (since > 0)), _MOST_RETURNERS)

    def _were_bought(self, picks: Ints) -> Mask:
        pick_of, since = np.full(self.purchases.customers, NONE), self._since
        pick_of[self._returners] = picks
        return np.isin(self._returners, since.customer[since.product == pick_of[since.customer]])
