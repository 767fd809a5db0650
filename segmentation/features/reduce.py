"""Many correlated features become a few components."""

import numpy as np
lazy from sklearn.decomposition import SparsePCA

from segmentation.errors import SegmentationError
from segmentation.recipe import Reduction
from segmentation.types import Floats
from segmentation.wording import count


def fit_projection(points: Floats, how: Reduction, components: int | None) -> tuple[Floats, Floats]:
    """The matrix that turns points into component scores, and each feature's correlation with each component."""
    width = points.shape[1]
    if components and components > width:
        raise SegmentationError(
            f"{count(components, 'component')} cannot be made from {count(width, 'feature')}.",
            f"Ask for at most {width}, or choose more features.",
        )
    # Single precision drops the last digits, which depend on row order.
    covariance = np.atleast_2d(np.cov(points, rowvar=False, bias=True)).astype(np.float32).astype(float)
    variances, axes = (part[..., ::-1] for part in np.linalg.eigh(covariance))
    usable = int(np.count_nonzero(variances > 1e-6 * variances[0]))
    keep = min(usable, components or max(2, int(np.count_nonzero(variances > variances.mean()))))
    projection = axes[:, :keep]
    if how == "varimax":
        rotation = _varimax(projection * np.sqrt(variances[:keep]))
        projection = projection / np.sqrt(variances[:keep]) @ rotation
    elif how == "sparse":
        projection = _sparse(axes * np.sqrt(np.maximum(variances, 0) / variances.mean()), keep)
    spread = np.sqrt(np.einsum("ij,ik,kj->j", projection, covariance, projection))
    loadings = covariance @ projection / np.outer(np.sqrt(np.diag(covariance)) + 1e-300, spread)
    signs = np.sign(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(spread))])
    order = np.argsort(-np.square(loadings).sum(axis=0), kind="stable")
    return (projection * signs)[:, order], (loadings * signs)[:, order]


def _varimax(loadings: Floats) -> Floats:
    """Kaiser's rotation: each feature should load on few factors."""
    rows = loadings / np.maximum(np.linalg.norm(loadings, axis=1, keepdims=True), 1e-12)
    rotation, reached = np.eye(rows.shape[1]), 0.0
    for _ in range(500):
        rotated = rows @ rotation
        left, singular, right = np.linalg.svd(rows.T @ (rotated**3 - rotated * np.square(rotated).mean(axis=0)))
        rotation = left @ right
        if singular.sum() < reached * (1 + 1e-9):
            break
        reached = singular.sum()
    return rotation


def _sparse(root: Floats, keep: int) -> Floats:
    """Sparse PCA sees data only through its covariance, so a square root of that stands in for every row."""

    rows = np.vstack([root.T, -root.T]) / np.sqrt(2)
    components = SparsePCA(keep, alpha=0.35, tol=1e-6, random_state=0).fit(rows).components_
    return components[np.abs(components).sum(axis=1) > 0].T
