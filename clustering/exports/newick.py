"""The tree in the Newick format, which phylogeny programs and tree viewers read."""

import numpy as np

from clustering.algorithms.hierarchical.tree_cut import get_monotonic_heights, index_nodes
from clustering.core import Floats, GroupfinderError
from clustering.pipeline import Analysis


def require_tree(analysis: Analysis) -> Floats:
    if analysis.tree is None:
        problem = f"algorithm={analysis.settings.algorithm} builds no tree."
        raise GroupfinderError("no-tree", problem, "Use hierarchical.")
    return analysis.tree


def encode_newick(analysis: Analysis) -> bytes:
    """Branch lengths match the dendrogram: every leaf's depth equals the height of the root."""
    tree = require_tree(analysis)
    n = len(tree) + 1
    names = analysis.prepared.get_sample_names(np.arange(n))
    children = index_nodes(tree, analysis.partition.labels).children.tolist()
    heights = [0.0] * n + get_monotonic_heights(tree).tolist()
    tokens: list[str] = []
    # Holds node indices and literal text, since a tree can exceed the recursion limit.
    stack: list[int | str] = [";\n", 2 * n - 2]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            tokens.append(node)
        elif node < n:
            tokens.append("'" + " ".join(names[node].splitlines()).replace("'", "''") + "'")
        else:
            first, second = children[node - n]
            lengths = [f":{heights[node] - heights[child]:.12g}" for child in (first, second)]
            stack += [f"{lengths[1]})", second, f"{lengths[0]},", first, "("]
    return "".join(tokens).encode()
