"""From a method's groups to a whole Model: numbers, merges, rules and names."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from segmentation.clustering.method import Fit, Method
from segmentation.errors import Choice, Note, SegmentationError
from segmentation.explain.feature_names import feature_names
from segmentation.explain.habit_names import habit_names
from segmentation.explain.habits import Habits
from segmentation.explain.names import VIP, Name, mix_names, unique
from segmentation.explain.profiles import Profiles
from segmentation.explain.tree import Node, TrainingSet, fit_tree, held_out_agreement
from segmentation.features.cloud import Cloud
from segmentation.features.prepare import Features, rule_inputs
from segmentation.model.continuity import continued
from segmentation.model.drift import spreads_of
from segmentation.model.model import Baseline, Model, Segment, palette
from segmentation.model.segmentation import Match, Placed, Segmentation, profile_of
from segmentation.recipe import MODEL_STAGES, Recipe, Shaping
from segmentation.types import Floats, Ints
from segmentation.wording import percent


@dataclass(frozen=True)
class Partition:
    """Who is in which segment, and the rules for it. `numbers` has each group's segment, after one for no group."""

    fit: Fit
    cloud: Cloud
    numbers: Ints
    labels: Ints
    tree: Node
    profiles: Profiles
    baseline: Baseline


def partition(method: Method, fit: Fit, shaping: Shaping) -> Partition:
    features, cloud, placement = method.features, method.cloud, fit.placement
    customers, space = features.customers, features.space
    groups = placement.place(features.values if placement.in_original_units else cloud.points)
    worth, first = _worth(features), 2 if features.vip else 1
    numbers = _by_worth(groups + 1, worth, max(placement.groups) + 1, first)
    if shaping.merge:
        merged = _merged(shaping.merge, first, int(numbers.max()))[numbers]
        numbers = _by_worth(merged[groups + 1], worth, int(merged.max()), first)[merged]
    labels = numbers[groups + 1]
    inputs, asked = rule_inputs(space, features.vip, features.by_outlook), features.rule_values()
    training = TrainingSet.of(asked, labels, cloud.order)
    tree = fit_tree(training, shaping.leaves)
    if shaping.use_rules:
        ruled = tree.place(asked)
        again = _by_worth(ruled, worth, int(numbers.max()), first)
        if shaping.merge_rules:
            merged = _merged(shaping.merge_rules, first, int(again.max()))[again]
            again = _by_worth(merged[ruled], worth, int(merged.max()), first)[merged]
        tree, numbers = tree.renumbered(dict(enumerate(again.tolist()))), again[numbers]
        labels = tree.place(asked)
    elif shaping.merge_rules:
        raise SegmentationError("The rules are not the segments.", "Use them, or merge as usual.", "use_rules", "merge")
    agreeing = np.count_nonzero(tree.place(asked) == labels)

    everyone = np.zeros(len(customers), np.int16)
    everyone[features.grouped] = labels
    if features.vip:
        is_apart = (customers.no_purchase & features.sets_non_buyers_apart) | space.set_aside(customers.frame)
        vips = features.vip.holds(customers.frame) & ~is_apart
        everyone[vips], agreeing = 1, agreeing + np.count_nonzero(vips)
        spend = [each.key for each in inputs].index(features.vip.column)
        tree = Node(input=spend, at_most=features.vip.above, low=tree, high=Node(segment=1))
    profiles = profile_of(customers, inputs, everyone, int(everyone.max()))
    baseline = Baseline(
        rows=customers.receipt.rows,
        customers=len(customers),
        as_of=customers.as_of,
        history_days=customers.history_days,
        spreads=spreads_of(space, customers.frame, everyone > 0),
        rule_agreement=agreeing / profiles.sizes[0],
        held_out_agreement=None if shaping.use_rules else held_out_agreement(training, shaping.leaves),
        sample_size=fit.sample_size,
    )
    return Partition(fit, cloud, numbers, everyone, tree, profiles, baseline)


def build(parts: Partition, features: Features, recipe: Recipe, earlier: Placed | None) -> Segmentation:
    """In the `features`' words. With `earlier`, a saved model's view of them, names and colours carry over."""
    customers, placement, profiles, numbers = features.customers, parts.fit.placement, parts.profiles, parts.numbers
    names = _names(features, profiles, parts.labels, list(zip(numbers[1:].tolist(), placement.group_names)))
    colours = list(islice(palette(), len(names)))
    matches: tuple[Match, ...] = ()
    if earlier:
        names, colours, matches = continued(earlier, parts.labels, names)
    model = Model(
        recipe=_as_saved(recipe),
        plan=customers.plan,
        rfm=customers.rfm,
        space=features.space,
        outlook=features.outlook,
        by_outlook=features.by_outlook,
        mix=features.mix,
        places_non_buyers=not features.sets_non_buyers_apart,
        vip=features.vip,
        placement=placement,
        segment_of_group=np.maximum(numbers[1:], 2 if features.vip else 1).tolist(),
        tree=parts.tree,
        segments=[
            Segment(
                number=n,
                name=name.text,
                colour=colour,
                action=name.typed_advice,
                is_action_typed=bool(name.typed_advice),
                claims=name.claims,
                share=size / profiles.sizes[0],
            )
            for n, (name, colour, size) in enumerate(zip(names, colours, profiles.sizes[1:]), 1)
        ],
        baseline=parts.baseline,
    )
    # The labels that the user gets come from the model alone, as they will for any later file.
    placed = Placed(customers, model, model.place(customers.frame), None if features.vip else parts.cloud, profiles)
    return Segmentation(placed, model, (*features.notes, *_whale_notes(placed), *_giant_notes(model)), matches=matches)


def _worth(features: Features) -> Floats:
    """Spend where it is known. Otherwise how high a customer is on the features taken together."""
    if column := features.customers.rfm.monetary:
        return features.customers.frame[column].fillna(0).to_numpy(float)[features.grouped]
    scaled = features.space.scaled(features.values)
    signs = [-1 if each.column == features.customers.rfm.recency else 1 for each in features.space.inputs]
    return scaled @ (signs / np.maximum(scaled.std(axis=0), 1e-300))


def _by_worth(labels: Ints, worth: Floats, highest: int, first: int) -> Ints:
    """A new number for each label, the most valuable first. Label 0 and empty labels get 0."""
    sizes = np.bincount(labels, minlength=highest + 1)
    means = (np.bincount(labels, worth, highest + 1) / np.maximum(sizes, 1)).astype(np.float32)
    order = [label for label in np.lexsort((-sizes, -means)) if label and sizes[label]]
    numbers = np.zeros(highest + 1, np.int16)
    numbers[order] = np.arange(first, first + len(order))
    return numbers


def _merged(merges: tuple[tuple[int, ...], ...], first: int, last: int) -> Ints:
    target = np.arange(last + 1)
    for together in merges:
        if len(set(together)) < 2 or not all(first <= number <= last for number in together):
            raise SegmentationError(
                f"Segments {', '.join(map(str, together))} cannot be merged.",
                f"Choose two or more, from {first} to {last}.",
            )
        target[np.isin(target, target[list(together)])] = target[together[0]]
    return target


def _names(features: Features, profiles: Profiles, labels: Ints, customary: list[tuple[int, str]]) -> list[Name]:
    """`customary` pairs segments with the method's own names for their groups. A merged segment has several."""
    customers = features.customers
    segments = range(2 if features.vip else 1, len(profiles.sizes))
    if features.mix:
        names = mix_names(profiles, features.mix.titles(customers), segments)
    elif features.are_habits:
        groups = Counter(segment for segment, _ in customary)
        classic = {segment: name for segment, name in customary if groups[segment] == 1}
        names = habit_names(Habits.of(customers, labels > 0), labels[labels > 0], segments, classic)
    else:
        names = feature_names(profiles, features.space.inputs, segments, customers)
    return unique([VIP, *names] if features.vip else names)


def _whale_notes(placed: Placed) -> list[Note]:
    """One account that dwarfs its segment makes the segment's revenue say little about its members."""
    column, notes = placed.customers.rfm_in_units.monetary, []
    for segment in placed.model.segments[bool(placed.model.vip) :] if column else ():
        figures = placed.profiles.of(segment.number, str(column))
        is_huge = 0 < 10 * figures["median"] < figures["most"] and figures["most"] > figures["sum"] / 3
        if is_huge and placed.profiles.sizes[segment.number] >= 10:
            share = percent(figures["most"] / max(figures["sum"], figures["most"]))
            text = f"One account makes up {share} of the revenue of segment {segment.number}."
            apart = None if placed.model.vip else Choice("Set VIPs apart", {"vip": 1})
            notes.append(Note("huge_account", text, apart, warning=True))
    return notes


def _giant_notes(model: Model) -> list[Note]:
    largest = max(model.segments, key=lambda segment: segment.share)
    if largest.share < 0.9 or model.recipe.preparing.purpose == "unusual":
        return []
    if model.recipe.fitting.method == "dbscan" and model.recipe.fitting.eps is None:
        text = "DBSCAN finds one dense mass of customers, and no radius parts it without leaving most of them out."
        return [Note("giant_segment", text, Choice("Divide them with K-means", {"method": "kmeans"}), warning=True)]
    text = (
        f"Segment {largest.number} holds {percent(largest.share)} of customers, so the segments say little about most."
    )
    return [Note("giant_segment", text, warning=True)]


def _as_saved(recipe: Recipe) -> Recipe:
    """Excluded IDs stay out of the file; the plan remembers their fingerprints. Names are kept with the segments."""
    recipe = recipe.changed(exclude=(), columns={}, refit=False)
    return Recipe(**{stage: choices for stage, choices in recipe if stage in MODEL_STAGES})
