"""What a method that takes a K must offer."""

from dataclasses import dataclass
from typing import Protocol

from segmentation.methods.cloud import Sample
from segmentation.methods.placement import Centres
from segmentation.types import Floats, Ints


@dataclass(frozen=True)
class Fit:
    rule: Centres
    converged: bool = True


class Divider(Protocol):
    sample_size: int | None  # None if the fit sees every customer.

    def fit(self, k: int) -> Fit: ...

    def refit(self, fit: Fit, sample: Sample, resamples: Floats) -> Ints:
        """The sample's labels after fitting again under each row of weights."""
