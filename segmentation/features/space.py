"""The learned way from a customer's columns to a point."""

from collections.abc import Callable
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from segmentation.features.reshape import Step
from segmentation.types import Floats, Mask, Record
from segmentation.wording import exact, label


class Input(Record):
    """A numeric column, or with `category` the 0/1 answer to "is the column this value?"."""

    column: str
    category: str | float | None = None
    # What to call the column, where its header would not do.
    title: str | None = None
    fill: float = 0
    step: Step = Step()

    @property
    def key(self) -> str:
        return self.column if self.category is None else f"{self.column} = {self.category}"

    @property
    def column_label(self) -> str:
        return self.title or label(self.column)

    @property
    def label(self) -> str:
        return self.column_label if self.category is None else f"{self.column_label} is {self.category_text}"

    @property
    def category_text(self) -> str:
        return exact(self.category) if isinstance(self.category, float) else str(self.category)

    def titled(self, title: str) -> Input:
        return self if title == self.column_label else self.model_copy(update={"title": title})

    def read(self, frame: pd.DataFrame) -> Floats:
        if self.category is not None:
            return (frame[self.column] == self.category).to_numpy(float)
        values = frame[self.column].to_numpy(float)
        missing = np.isnan(values)
        return np.where(missing, self.fill, values) if missing.any() else values


class Component(Record):
    name: str
    weights: tuple[float, ...]
    loadings: tuple[float, ...]
    step: Step = Step()


class Space(Record):
    inputs: tuple[Input, ...] = Field(min_length=1)
    components: tuple[Component, ...] = ()
    sets_missing_aside: bool = False

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if any({len(c.weights), len(c.loadings)} != {len(self.inputs)} for c in self.components):
            raise ValueError("a component needs one weight per input")
        return self

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.column for each in self.inputs))

    @property
    def numeric_columns(self) -> tuple[str, ...]:
        return tuple(each.column for each in self.inputs if each.category is None)

    @property
    def axes(self) -> list[str]:
        return [component.name for component in self.components] or [each.label for each in self.inputs]

    def titled(self, label_of: Callable[[str], str]) -> Space:
        """Under these labels. A component is named after the one or two inputs that it follows most closely."""
        inputs, components = tuple(each.titled(label_of(each.column)) for each in self.inputs), dict[str, Component]()
        for position, component in enumerate(self.components, 1):
            loading = np.array(component.loadings)
            first, *second = (i for i in np.argsort(-np.abs(loading))[:2] if abs(loading[i]) >= 0.6 * loading.max())
            name = inputs[first].label + "".join(
                f" {'and' if loading[i] > 0 else 'against'} {inputs[i].label}" for i in second
            )
            name = f"{name} ({position})" if name in components else name
            components[name] = component.model_copy(update={"name": name})
        return self.model_copy(update={"inputs": inputs, "components": tuple(components.values())})

    def set_aside(self, frame: pd.DataFrame) -> Mask:
        if not self.sets_missing_aside:
            return np.zeros(len(frame), bool)
        return frame[list(self.numeric_columns)].isna().any(axis=1).to_numpy()

    def values(self, frame: pd.DataFrame) -> Floats:
        """One column per input, in original units, with blanks filled."""
        return np.array([each.read(frame) for each in self.inputs]).T

    def scaled(self, values: Floats) -> Floats:
        return np.array([each.step.apply(column) for each, column in zip(self.inputs, values.T)]).T

    def points(self, values: Floats) -> Floats:
        scaled = self.scaled(values)
        if not self.components:
            return scaled
        return np.array([component.step.apply(scaled @ component.weights) for component in self.components]).T
