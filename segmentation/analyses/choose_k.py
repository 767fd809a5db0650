"""How many segments to make, and why."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from segmentation.evaluate.suggestion import VERDICT_MEANINGS, Suggestion, Verdict
from segmentation.presentation.charts import (
    BLUE,
    GREY,
    ORANGE,
    Chart,
    figure,
    titled,
)
from segmentation.presentation.section import Block, Section, records
from segmentation.presentation.slides import Lines, Slide
from segmentation.recipe import Recipe
from segmentation.study.study import Study
from segmentation.wording import percent, sentence

_K_AXIS = titled("Number of segments (K)", dtick=1, showgrid=False)
_SLIDE_TITLES = {
    "natural clusters": "are natural clusters",
    "a reproducible split": "hold up when the data is resampled",
    "unstable": "are one of several possible splits",
}


@dataclass(frozen=True)
class KChoice:
    """`k` is the number in use."""

    suggestion: Suggestion
    k: int
    divides_everyone: bool

    @property
    def verdict(self) -> Verdict | None:
        """Gaps and stability judge a division of everyone, not a search for the few."""
        return self.suggestion.verdicts.get(self.k) if self.divides_everyone else None

    @property
    def verdict_meaning(self) -> str | None:
        return VERDICT_MEANINGS[self.verdict] if self.verdict else None

    def reason(self) -> str:
        suggestion = self.suggestion
        if suggestion.k == self.k:
            return suggestion.reason
        return f"{self.k} segments were chosen by hand. The suggestion was {suggestion.k}. {suggestion.reason}"

    def explanation(self) -> str:
        return f"{self.reason()} {self.verdict_meaning or ''}".strip()

    def charts(self) -> list[Chart]:
        return [_elbow(self.suggestion, self.k), _silhouette(self.suggestion, self.k)]

    def scores(self) -> pd.DataFrame:
        """In the dashboard's words, with shares as percentages."""
        table = self.suggestion.table
        return pd.DataFrame(
            {
                "K": table.k,
                "Verdict": [sentence(verdict) for verdict in self.suggestion.verdicts.values()],
                "Separation": table.silhouette,
                "Stability": table.stability,
                "Smallest segment": 100 * table.smallest_share,
                "Rule fit": 100 * table.purity,
                "Spread": table.inertia,
            }
        )


def k_choice(study: Study, recipe: Recipe) -> KChoice | None:
    """None where the method has no K, or a saved model has fixed it."""
    if not study.compares_k(recipe):
        return None
    return KChoice(study.suggestion(recipe), study.k(recipe), recipe.preparing.purpose == "divide")


@dataclass(frozen=True)
class KSection(Section):
    """The comparison of K is left until something shows it."""

    study: Study
    recipe: Recipe
    topic = "k"
    is_appendix = True

    @cached_property
    def choice(self) -> KChoice | None:
        return k_choice(self.study, self.recipe)

    @property
    def title(self) -> str:
        return f"Why {self.study.segmentation(self.recipe).model.k} segments"

    def printed(self) -> list[str]:
        return [self.choice.reason()] if self.choice else []

    def summary(self) -> dict[str, Any]:
        k, suggestion = self.study.segmentation(self.recipe).model.k, self.choice and self.choice.suggestion
        table = suggestion.table.assign(verdict=suggestion.table.k.map(suggestion.verdicts)) if suggestion else None
        return {
            "k": k,
            "elbow": suggestion and suggestion.elbow,
            "k_table": [] if table is None else records(table),
            "suggested_k": suggestion and suggestion.k,
            "reason": suggestion and suggestion.reason,
            "verdict": suggestion and suggestion.verdicts.get(k),
            "silhouette_is_estimate": suggestion and not suggestion.silhouette_is_exact,
        }

    def blocks(self) -> list[Block]:
        return [self.choice.explanation(), self.choice.charts()] if self.choice else []

    def slides(self) -> list[Slide]:
        if not (choice := self.choice):
            return []
        table, verdict = choice.suggestion.table, choice.suggestion.verdicts.get(choice.k, "unstable")
        ks, remaining = [str(k) for k in table.k], [1.0, *(table.inertia / choice.suggestion.total_inertia)]
        scores = {"Stability": table.stability.tolist(), "Separation (silhouette)": table.silhouette.tolist()}
        charts = [
            Lines("Differences left within segments, by their number", ["1", *ks], {"Left": remaining}, "0%", 1),
            Lines("Stability and separation", ks, scores, "0.0", 1),
        ]
        return [Slide(f"The {choice.k} groups {_SLIDE_TITLES[verdict]}", charts, notes=[choice.explanation()])]


def section(study: Study, recipe: Recipe) -> Section:
    return KSection(study, recipe)


def _curve(ks: list[int], values: list[float], chosen: int, form: str) -> dict[str, object]:
    marker = {
        "size": [13 if k == chosen else 7 for k in ks],
        "color": [ORANGE if k == chosen else BLUE for k in ks],
        "opacity": 1,
    }
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "x": ks,
        "y": values,
        "line": {"color": BLUE},
        "marker": marker,
        "hovertemplate": f"K = %{{x}}: %{{y:{form}}}<extra></extra>",
    }


def _elbow(suggestion: Suggestion, k: int) -> Chart:
    ks, inertia = [1, *suggestion.table.k], [suggestion.total_inertia, *suggestion.table.inertia]
    caption, notes = "The curve flattens gradually, with no sharp bend at any one number.", []
    if suggestion.elbow:
        caption = (
            f"The curve bends at {suggestion.elbow}, where segments capture "
            f"{percent(1 - inertia[suggestion.elbow - 1] / inertia[0])} of the differences."
        )
        notes = [
            {
                "x": suggestion.elbow,
                "y": inertia[suggestion.elbow - 1],
                "text": "Elbow",
                "ax": 34,
                "ay": -38,
                "arrowcolor": GREY,
                "standoff": 7,
            }
        ]
    across = titled("Spread within segments (inertia)", rangemode="tozero", tickformat=",~r")
    return Chart(
        "Elbow", caption, figure([_curve(ks, inertia, k, ",.4~r")], xaxis=_K_AXIS, yaxis=across, annotations=notes)
    )


def _silhouette(suggestion: Suggestion, k: int) -> Chart:
    table = suggestion.table.set_index("k").silhouette
    yours = f", and {table[k]:.2f} at {k}" if k in table and k != table.idxmax() else ""
    caption = f"Separation is highest at {table.idxmax()} ({table.max():.2f}){yours}." + (
        "" if suggestion.silhouette_is_exact else " Estimated from a sample."
    )
    across = titled("Separation (silhouette)", rangemode="tozero")
    return Chart(
        "Silhouette",
        caption,
        figure([_curve(list(table.index), table.tolist(), k, ".3f")], xaxis=_K_AXIS, yaxis=across),
    )
