"""The dashboard's session without its pages."""

import io
import zipfile

import pandas as pd

from segmentation.analyses.audience import audience
from segmentation.errors import SegmentationError
from segmentation.export.delimited import to_csv
from segmentation.export.lists import to_zip
from segmentation.model.file import model_to_bytes
from segmentation.reading.source import Source
from segmentation.ui.session import Session
from segmentation.workspace import files
from segmentation.workspace.reporting import report_of

PDF = Source("doc.pdf", b"%PDF-1.4\n" + bytes(range(256)) * 9)


class Analyst(Session):
    """Each step is taken at once."""

    def take(self, step, *args):
        super().take(step, *args)
        self.catch_up()

    def undo(self, steps=1):
        super().undo(steps)
        self.catch_up()

    def redo(self):
        super().redo()
        self.catch_up()

    def drop(self, *sources):
        self.take(files.drop, sources)

    @property
    def said(self):
        return " ".join(message.text for message in self.messages)

    @property
    def members(self):
        return self.segmentation.frame().groupby("segment_name").customer_id.agg(frozenset).to_dict()


def opened(*data):
    """A sample's name, or files."""
    analyst = Analyst()
    analyst.take(files.open_sample, data[0]) if isinstance(data[0], str) else analyst.drop(*data)
    return analyst


def csv(frame: pd.DataFrame, name="orders.csv"):
    return Source(name, frame.to_csv(index=False).encode())


def model_file(result):
    return Source("model.json", model_to_bytes(result.model.learned))


def downloads(workspace):
    """The customers, the model and the lists, or why each cannot be had."""

    def tried(make):
        try:
            return make()
        except SegmentationError as error:
            return error.problem

    def lists():
        """Its files, since a zip holds the time at which it was made."""
        with zipfile.ZipFile(io.BytesIO(to_zip(audience(workspace.study, workspace.recipe)))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    if not workspace.opened:
        return []
    return [
        tried(lambda: to_csv(report_of(workspace)[0].customers())),
        tried(lambda: model_to_bytes(workspace.segmentation.model)),
        tried(lists),
    ]
