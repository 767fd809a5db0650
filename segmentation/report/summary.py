"""summary.json, and the settings in words."""

import json
from typing import Any

import pandas as pd

from segmentation.customers.customers import Customers
from segmentation.errors import Note
from segmentation.features.space import Input
from segmentation.recipe import MODEL_STAGES
from segmentation.report.report import Report
from segmentation.report.terms import METHODS, PLACEMENTS, REDUCTIONS, ROLES, SCALES, SKEWS
from segmentation.wording import count, day, label, listing, number


def reading_summary(customers: Customers, notes: list[Note] | None = None) -> dict[str, Any]:
    return {
        "as_of": customers.as_of and customers.as_of.isoformat(),
        "receipt": customers.receipt.to_json(),
        "notes": [{"code": note.code, "text": note.text} for note in notes or customers.notes],
    }


def summary(report: Report) -> dict[str, Any]:
    advice, model = report.advice, report.model
    found = reading_summary(report.customers, report.notes) | {
        "k": report.k,
        "elbow": advice and advice.elbow,
        "k_table": _records(advice.table.assign(verdict=advice.table.k.map(advice.verdicts))) if advice else [],
        "suggested_k": advice and advice.k,
        "reason": advice and advice.reason,
        "verdict": advice and advice.verdicts.get(report.k),
        "silhouette_is_estimate": advice and not advice.silhouette_is_exact,
        "segments": [
            {
                "segment": c.number,
                "name": c.name,
                "customers": c.customers,
                "share": c.share,
                "revenue": c.revenue,
                "revenue_share": c.revenue_share,
                "colour": c.colour,
                "action": c.action,
            }
            for c in report.cards
        ],
        "unplaced": report.unplaced,
        "rules": [
            report.phrasebook.to_json(leaf.rule) for card in report.cards for leaf in report.rules_for(card.number)
        ],
        "rule_agreement": report.rule_agreement,
        "held_out_agreement": model.baseline.held_out_agreement,
        "features": list(model.space.columns),
        "placement": PLACEMENTS[model.recipe.fitting.method],
        "fitted_on_sample": model.baseline.sample_size,
        "settings": model.recipe.model_dump(mode="json", include=MODEL_STAGES),
    }
    if test := report.backtest:
        found["backtest"] = {
            "days": test.days,
            "sentence": test.sentence(),
            "gini": test.gains.gini,
            "grid_gini": test.grid_gains.gini,
            "variance_explained": test.gains.variance_explained,
            "grid_variance_explained": test.grid_gains.variance_explained,
            "segments": _records(test.table),
        }
    return found


def settings(report: Report) -> list[tuple[str, str]]:
    """How the segments were made, for a reader who was not there."""
    model, customers = report.model, report.customers
    recipe, roles = model.recipe, customers.plan.roles
    sample = (
        f" It was fitted on a sample of {model.baseline.sample_size:,} customers." if model.baseline.sample_size else ""
    )
    placement = "The rules decide each customer's segment." if recipe["use_rules"] else PLACEMENTS[recipe["method"]]
    numeric = {each.column: each for each in model.space.inputs if each.category is None}
    lines = {
        "Source": report.source,
        "Period": customers.as_of and " to ".join(day(date) for date in (customers.first_day, customers.as_of) if date),
        "Columns": "; ".join(
            f"{ROLES[roles.kind].get(role, role)}: {column}" for role, column in roles.columns().items()
        ),
        "Features": "; ".join(_feature(name, numeric.get(name)) for name in model.space.columns),
        "Scaling": SCALES[recipe["scale"]],
        "Focus": model.is_focused and "Recency counts triple, and recent and repeat buyers weigh more in the fit.",
        "Weights": listing(f"{label(name)} × {number(weight)}" for name, weight in recipe["weights"].items()),
        "Extremes": recipe["cap"] and f"Capped at the lowest and highest {number(recipe['cap'])}%",
        "Missing values": "Set aside" if model.space.sets_missing_aside else "Filled with the median",
        "Reduction": model.space.components and f"{REDUCTIONS[recipe['reduce']]}: {listing(model.space.axes)}",
        "VIP tier": model.vip and f"Spend over {number(model.vip.above)}",
        "Method": f"{METHODS[recipe['method']]}. {placement}{sample}",
        "Starts": recipe["method"] == "kmeans"
        and (
            f"{count(recipe['restarts'], 'start')} by {recipe['init']}, tolerance "
            f"{recipe['tolerance']:g}, at most {recipe['max_iter']:,} rounds"
        ),
        "Saved model": report.segmentation.is_scored
        and "Customers were placed with a saved model; nothing was refitted.",
        "Seed": str(recipe["seed"]),
    }
    return [(name, str(text)) for name, text in lines.items() if text]


def _feature(name: str, numeric: Input | None) -> str:
    if numeric is None:
        return f"{label(name)} (category)"
    return f"{label(name)} ({'as it is' if numeric.step.skew == 'none' else SKEWS[numeric.step.skew]})"


def _records(frame: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(frame.to_json(orient="records", double_precision=12))
