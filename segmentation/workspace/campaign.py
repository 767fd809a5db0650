"""A past campaign's files and answers. They are apart from the open file, and never in a link."""

from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from segmentation.analyses.campaign_result import CampaignResult, are_customers_of, campaign_result, groups_in
from segmentation.errors import SegmentationError
from segmentation.home import HOME
from segmentation.limits import LOCAL
from segmentation.reading.source import Source
from segmentation.recipe import Recipe
from segmentation.study.cache import Cache, Watcher
from segmentation.study.dataset import Dataset
from segmentation.study.study import Study


@dataclass(frozen=True)
class Campaign:
    """`answers` holds the dates, and how to read the orders. `example` says what is true of the generated one."""

    groups: Source | None = None
    orders: Dataset | None = None
    answers: Recipe = field(default_factory=Recipe)
    example: str = ""

    @classmethod
    def generated(cls, watcher: Watcher) -> Campaign:
        folder = HOME / "sample_data"
        groups, shop, extra = (folder / f"{name}.csv" for name in ("campaign_groups", "shop_orders", "campaign_orders"))
        added = pd.read_csv(extra).amount.sum() / (pd.read_csv(groups).group != "control").sum()
        orders = Source("the shop's orders (generated)", shop.read_bytes() + extra.read_bytes().partition(b"\n")[2])
        return cls(
            Source("its groups (generated)", groups.read_bytes()),
            Dataset([orders], None, LOCAL, Cache(watcher)),
            Recipe().changed(start="2025-12-01", end="2025-12-31"),
            f"This campaign is generated. Its true effect in December 2025 is £{added:.2f} per contacted customer.",
        )

    @property
    def files(self) -> list[Source]:
        return [*filter(None, [self.groups]), *(self.orders.sources if self.orders else ())]

    @property
    def is_complete(self) -> bool:
        dates = self.answers.measuring
        return bool(self.groups and self.orders and dates.start and dates.end)

    def result(self, recipe: Recipe) -> CampaignResult:
        """With the costs and the currency sign that the plan has."""
        assert self.groups and self.orders
        answers = self.answers.model_copy(update={"wording": recipe.wording, "costs": recipe.costs})
        return campaign_result(self.groups, self.orders, answers)

    def section(self, study: Study, recipe: Recipe) -> CampaignResult:
        """A campaign outlasts the open file, and must stay out of another shop's report."""
        assert self.groups and self.orders
        result, groups = self.result(recipe), groups_in(self.groups, self.orders, self.answers.measuring.control_group)
        match = partial(are_customers_of, groups, study.customers(recipe.reading))
        if not study.cache.get("campaign's customers", [recipe.reading, self.groups], match, keep=1):
            raise SegmentationError("The campaign under “Did it work?” went to other customers than this file's.", "")
        return result
