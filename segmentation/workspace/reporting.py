"""The dashboard's report, in which a part that fails takes no other part with it."""

from functools import partial

from segmentation.errors import SegmentationError
from segmentation.presentation.section import Section
from segmentation.recipe import Recipe
from segmentation.report import ANALYSES, Analysis, Report
from segmentation.study.study import Study
from segmentation.workspace.state import Workspace


def report_of(workspace: Workspace) -> tuple[Report, list[SegmentationError]]:
    """With the reason for each part that it leaves out."""
    problems: list[SegmentationError] = []

    def tried(analysis: Analysis, study: Study, recipe: Recipe) -> Section | None:
        try:
            return analysis(study, recipe)
        except SegmentationError as error:
            problems.append(error)
            return None

    campaign, analyses = workspace.campaign, ANALYSES
    if campaign.is_complete and (workspace.sample == "shop" or not campaign.example):
        analyses = (*analyses, campaign.section)
    return Report.of(workspace.study, workspace.recipe, [partial(tried, each) for each in analyses]), problems
