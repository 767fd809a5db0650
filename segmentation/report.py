"""A result with all its Sections, in the order that reports show them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from segmentation.analyses import (
    backtest,
    campaign_plan,
    choose_k,
    members,
    movement,
    outlook,
    overview,
    profiles,
    profit,
    rules,
    settings,
    slipping,
    traits,
)
from segmentation.analyses.overview import Overview
from segmentation.model.segmentation import Segmentation
from segmentation.presentation.section import Document, Section, Sheet
from segmentation.recipe import Recipe
from segmentation.study.study import Study

# Gives its Section, or None where it has nothing to say.
Analysis = Callable[[Study, Recipe], Section | None]
ANALYSES: tuple[Analysis, ...] = (
    overview.section,
    profiles.section,
    outlook.section,
    traits.section,
    profit.section,
    slipping.section,
    members.section,
    campaign_plan.section,
    movement.section,
    backtest.section,
    rules.section,
    choose_k.section,
    settings.section,
)


@dataclass(frozen=True)
class Report:
    """`more_columns` follow the usual ones in the table of customers."""

    overview: Overview
    recipe: Recipe
    source: str
    sections: tuple[Section, ...]
    more_columns: pd.DataFrame | None = None

    @classmethod
    def of(cls, study: Study, recipe: Recipe, analyses: Iterable[Analysis] = ANALYSES) -> "Report":
        sections = tuple(filter(None, (analysis(study, recipe) for analysis in analyses)))
        return cls(overview.overview(study, recipe), recipe, study.data.name, sections)

    @property
    def segmentation(self) -> Segmentation:
        return self.overview.segmentation

    def with_section(self, section: Section, columns: pd.DataFrame | None = None) -> "Report":
        return replace(self, sections=(*self.sections, section), more_columns=columns)

    def document(self) -> Document:
        sections, band = (*self.sections, _CustomersSection(self)), [(c.share, c.colour) for c in self.overview.cards]
        opening = self.overview.totals(), self.overview.opening_chart()
        return Document("Customer segments", self.overview.scope(), self.source, sections, opening, band)

    def customers(self) -> pd.DataFrame:
        """The columns of customers.csv."""
        frame = self.segmentation.frame(self.recipe.exporting.extras)
        return frame if self.more_columns is None else frame.assign(**self.more_columns)

    def summary(self) -> dict[str, Any]:
        read = settings.reading_summary(self.segmentation.customers, self.segmentation.all_notes)
        return read | _merged(section.summary() for section in self.sections)

    def files(self) -> dict[str, pd.DataFrame]:
        return _merged(section.files() for section in self.sections)


@dataclass(frozen=True)
class _CustomersSection(Section):
    report: Report

    def sheets(self) -> list[Sheet]:
        return [Sheet("Customers", self.report.customers(), colours=self.report.segmentation.model.colours)]


def _merged(parts: Iterable[dict[str, Any]]) -> dict[str, Any]:
    return {key: value for part in parts for key, value in part.items()}
