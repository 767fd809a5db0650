"""Two methods on the same customers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from segmentation.analyses.quality import Quality, quality
from segmentation.clustering.agreement import adjusted_rand, cross_table
from segmentation.model.segmentation import Segmentation
from segmentation.presentation.charts import Chart, heat_map
from segmentation.recipe import METHODS, NUMBERED, Recipe
from segmentation.study.study import Study
from segmentation.types import Floats


@dataclass(frozen=True)
class MethodComparison:
    first: Segmentation
    second: Segmentation
    table: Floats
    agreement: float
    qualities: tuple[Quality, Quality]

    def scores(self) -> pd.DataFrame:
        rows = [
            (
                METHODS[model.recipe.fitting.method],
                len(model.segments),
                scores.silhouette,
                scores.davies_bouldin,
                100 * min(segment.share for segment in model.segments),
                100 * model.baseline.rule_agreement,
            )
            for model, scores in zip((self.first.model, self.second.model), self.qualities)
        ]
        return pd.DataFrame(
            rows, columns=["Method", "Segments", "Separation", "Davies-Bouldin", "Smallest segment", "Rule fit"]
        )

    def chart(self) -> Chart:
        models = self.first.model, self.second.model
        rows, columns = (np.array(["No group", *(f"{s.number}. {s.name}" for s in model.segments)]) for model in models)
        used = np.ix_(self.table.any(axis=1), self.table.any(axis=0))
        table = self.table[used]
        first, second = (METHODS[model.recipe.fitting.method] for model in models)
        texts = [[f"{cell:,.0f}" if cell else "" for cell in row] for row in table]
        caption = (
            f"{first} (rows) and {second} (columns) agree at {self.agreement:.2f}, where 1 is "
            "the same segments and 0 is chance."
        )
        return Chart(
            "Customers in each pair of segments",
            caption,
            heat_map(
                table / table.sum(axis=1, keepdims=True),
                texts,
                rows[used[0][:, 0]].tolist(),
                columns[used[1][0]].tolist(),
            ),
        )


def compare_methods(study: Study, recipe: Recipe, first: str, second: str, k: int) -> MethodComparison:
    recipes = [recipe.without(*NUMBERED, "use_rules").changed(method=method, k=k) for method in (first, second)]
    one, other = (study.segmentation(each) for each in recipes)
    buyers = ~one.placed.customers.no_purchase
    table = cross_table(
        one.placed.labels[buyers],
        other.placed.labels[buyers],
        len(one.model.segments) + 1,
        len(other.model.segments) + 1,
    )
    return MethodComparison(
        one, other, table, adjusted_rand(table), (quality(study, recipes[0]), quality(study, recipes[1]))
    )
