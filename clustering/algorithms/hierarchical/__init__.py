"""Agglomerative clustering."""

from clustering.algorithms.base import AlgorithmSpec, FitContext, Tree
from clustering.algorithms.hierarchical import linkage
from clustering.algorithms.hierarchical.tree_cut import cut_tree
from clustering.algorithms.model import ClusterModel


def _build_tree(context: FitContext) -> Tree:
    method = linkage.LINKAGES[str(context.settings.linkage)]
    return linkage.build_tree(context.space, method, context.metric, context.compute_values)


def _fit_model(context: FitContext) -> ClusterModel:
    assert context.tree is not None
    labels = cut_tree(context.tree.merges, context.k)
    centres, sse = context.space.fit_centres(labels, context.k)
    return ClusterModel(labels, sse, centres, notices=context.tree.notices)


SPEC = AlgorithmSpec(
    "Hierarchical",
    "Joins the closest rows step by step into a tree, then cuts it into groups.",
    _fit_model,
    options=("linkage",),
    implied_by=("linkage", "height"),
    build_tree=_build_tree,
)
