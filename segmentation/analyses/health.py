"""Checks that speak only when something is wrong, each with a change that mends it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from segmentation.analyses.features import correlations, distance_shares
from segmentation.errors import Choice, Note
from segmentation.evaluate.suggestion import STABLE, TINY, Suggestion
from segmentation.evaluate.sweep import Sweep
from segmentation.features.prepare import Features
from segmentation.model.model import Model
from segmentation.recipe import MAX_K, Fitting, Recipe
from segmentation.study.study import Study, remembered
from segmentation.wording import listing, percent, quoted

_RESHAPE = Choice("Handle skew automatically", {"skew": "auto", "skews": {}, "scale": "standard", "k": None})


@dataclass(frozen=True)
class HealthCheck:
    features: Features
    sweep: Sweep
    recipe: Recipe
    model: Model
    suggestion: Suggestion | None

    def findings(self) -> list[Note]:
        checks = [*self._dominance(), *self._correlation(), *self._sizes()]
        return checks + (list(self._fit(self.suggestion, self.model.recipe.shaping.k or 2)) if self.suggestion else [])

    def _dominance(self) -> Iterator[Note]:
        shares, label = distance_shares(self.features), self.features.customers.label
        if self.model.mix:
            return
        if len(shares) > 1 and shares.max() > max(0.6, 1.6 / len(shares)) and self.sweep.method.uses_distances:
            parts = listing(
                (f"{label(name)} {percent(share)}" for name, share in shares.sort_values(ascending=False).items()),
                most=5,
            )
            text = (
                f"{quoted(label(shares.idxmax()))} decides nearly alone who is close to whom. "
                f"Shares of the distance: {parts}."
            )
            yield Note(
                "dominant_feature",
                text,
                Choice("Give each feature the same say", {"scale": "standard", "weights": {}}),
                True,
            )

    def _correlation(self) -> Iterator[Note]:
        table, label = correlations(self.features), self.features.customers.label
        if (
            len(table) < 2
            or self.model.mix
            or self.recipe.preparing.reduce != "none"
            or not self.sweep.method.uses_distances
        ):
            return
        strength = np.triu(np.nan_to_num(table.abs().to_numpy()), 1)
        first, second = (table.columns[place] for place in np.unravel_index(strength.argmax(), strength.shape))
        if strength.max() > 0.9 and not self.model.by_outlook:
            text = (
                f"{quoted(label(first))} and {quoted(label(second))} say nearly the same (correlation "
                f"{table.loc[first, second]:.2f}), so that one thing counts twice."
            )
            rest = [name for name in self.features.space.columns if name != second]
            drop = Choice(f"Leave out {quoted(label(second), 30)}", {"features": rest})
            yield Note(
                "correlated",
                text,
                Choice("Combine them into factors", {"reduce": "varimax"}) if len(table) > 4 else drop,
                True,
            )

    def _sizes(self) -> Iterator[Note]:
        if self.recipe.preparing.purpose == "unusual" or not self.sweep.method.has_k:
            return
        segments, k = self.model.segments[bool(self.model.vip) :], self.model.recipe.shaping.k or 2
        smallest, largest = min(segments, key=lambda s: s.share), max(segments, key=lambda s: s.share)
        untreated = self.recipe.preparing.skew == "none" or self.recipe.preparing.scale == "none"
        # By outlook, a small segment with much of the revenue is a finding.
        if smallest.share < TINY * sum(s.share for s in segments) and not self.model.by_outlook:
            fewer = Choice(f"Use {k - 1} segments", {"k": k - 1}) if k > 2 else Choice("Cap the extremes", {"cap": 1})
            text = (
                f"{quoted(smallest.name)} holds only {percent(smallest.share)} of customers, "
                "too few for a campaign of its own."
            )
            yield Note("tiny_segment", text, _RESHAPE if untreated else fewer, True)
        if largest.share > 0.8:
            more = Choice(f"Use {min(MAX_K, k + 2)} segments", {"k": min(MAX_K, k + 2)})
            text = f"{quoted(largest.name)} holds {percent(largest.share)} of customers, so it says little about them."
            yield Note("giant_segment", text, _RESHAPE if untreated else more, True)

    def _fit(self, suggestion: Suggestion, k: int) -> Iterator[Note]:
        divides, stability = self.recipe.preparing.purpose == "divide", suggestion.table.set_index("k").stability
        if divides and k != suggestion.k and suggestion.verdicts.get(k) == "unstable" and stability.max() >= STABLE:
            steady = min(stability.index[stability >= STABLE], key=lambda other: abs(other - k))
            text = f"With {k} segments, another draw of customers would give noticeably different ones."
            yield Note("unstable", text, Choice(f"Use {steady} segments", {"k": int(steady)}), True)
        if (
            divides
            and suggestion.elbow is None
            and not self.model.by_outlook
            and suggestion.verdicts.get(k) != "natural clusters"
            and not self.recipe.shaping.use_rules
        ):
            exact = Choice("Use the simple rules as the segments", {"use_rules": True})
            text = (
                "The elbow curve has no sharp bend, so no number of segments is the true one. Pick what you can act on."
            )
            yield Note(
                "no_elbow",
                text,
                Choice(f"Use the suggested {suggestion.k}", {"k": None}) if k != suggestion.k else exact,
            )
        misfits = {
            n: float(np.average(s < 0, weights=self.sweep.sample.weights)) for n, s in self.sweep.silhouettes.items()
        }
        if misfits.get(k, 0) > 0.15:
            best = min((n for n in misfits if n != k), key=misfits.__getitem__, default=k)
            text = f"{percent(misfits[k])} of customers are closer to another segment's members than to their own."
            other_k, k_means = Choice(f"Use {best} segments", {"k": best}), Choice("Use K-means", {"method": "kmeans"})
            yield Note(
                "negative_silhouettes",
                text,
                other_k if self.recipe.fitting.method == Fitting().method else k_means,
                True,
            )
        if not self.sweep.split(k).fit.converged:
            limit = self.recipe.fitting.max_iter
            text = f"K-means was stopped at its limit of {limit:,} rounds, before the centres had settled."
            yield Note(
                "not_converged",
                text,
                Choice("Allow more rounds", {"max_iter": min(10_000, max(300, limit * 10))}),
                True,
            )


@remembered(key=Study.named_key)
def health_checks(study: Study, recipe: Recipe) -> list[Note]:
    suggestion = study.suggestion(recipe) if study.compares_k(recipe) else None
    return HealthCheck(
        study.features(recipe), study.sweep(recipe), recipe, study.segmentation(recipe).model, suggestion
    ).findings()
