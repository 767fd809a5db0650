"""Cards, legend, rules and the tree as HTML, the same in the dashboard and in the web report."""

from dataclasses import dataclass
from functools import cache
from itertools import count as counter

from jinja2 import Environment, PackageLoader, StrictUndefined

from segmentation import wording
from segmentation.explain.rules import ANY, Range
from segmentation.explain.tree import Node
from segmentation.report.report import Card, Leaf, Report


@dataclass(frozen=True)
class Branch:
    """A step down the tree: the condition that leads here, then two further branches or a leaf."""

    condition: str
    children: tuple["Branch", ...] = ()
    leaf: Leaf | None = None
    card: Card | None = None

    @property
    def depth(self) -> int:
        return max((1 + child.depth for child in self.children), default=0)


@cache
def templates() -> Environment:
    environment = Environment(
        loader=PackageLoader("segmentation.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"percent": wording.percent, "number": wording.number, "count": wording.count}
    return environment


def part(name: str, report: Report) -> str:
    """One of the macros in parts.html."""
    macro = getattr(templates().get_template("parts.html").module, name)
    return str(macro(branches(report) if name == "tree" else report))


def stylesheet() -> str:
    return templates().get_template("parts.css").render()


def branches(report: Report) -> Branch:
    places = counter()

    def branch(node: Node, condition: str, ranges: dict[int, Range]) -> Branch:
        if node.low is None or node.high is None or node.input is None or node.at_most is None:
            leaf = report.leaves[next(places)]
            return Branch(condition, leaf=leaf, card=report.cards[leaf.rule.segment - 1])
        above, at_most = ranges.get(node.input, ANY)
        sides = ((node.low, (above, node.at_most)), (node.high, (node.at_most, at_most)))
        return Branch(
            condition,
            tuple(
                branch(
                    child,
                    wording.sentence(report.phrasebook.phrase(node.input, limits)),
                    {**ranges, node.input: limits},
                )
                for child, limits in sides
            ),
        )

    return branch(report.model.tree, "All customers", {})
