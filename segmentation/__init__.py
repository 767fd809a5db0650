"""Customer segments from an order export or a customer table.

>>> import segmentation as sg
>>> sg.segment("orders.csv", k=5).customers  # doctest: +SKIP
"""

from importlib import import_module
from typing import Any

__all__ = [
    "Model",
    "Result",
    "SegmentationError",
    "backtest",
    "cohorts",
    "compare_k",
    "compare_skews",
    "fit_table",
    "load_model",
    "measure",
    "rfm",
    "segment",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `--help` and the dashboard's first screen do not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'segmentation' has no attribute {name!r}")
    return getattr(import_module("segmentation.errors" if name == "SegmentationError" else "segmentation.api"), name)
