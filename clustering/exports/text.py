"""Plain-text output: the summary of an analysis or a prediction, and the tree."""

from clustering.algorithms.hierarchical.tree_cut import index_nodes
from clustering.core import NO_CLUSTER, Floats
from clustering.core.formatting import format_count, format_number
from clustering.evaluation.verdict import VERDICT_HEADLINES
from clustering.pipeline import Analysis, Placement
from clustering.pipeline.row_queries import list_examples
from clustering.selection.settings_summary import describe_algorithm

# Unlimited indentation would take megabytes for a tree that is thousands of merges deep.
_MAX_INDENT_DEPTH = 40


def format_summary(analysis: Analysis) -> str:
    verdict = analysis.evaluation.verdict
    lines = [
        f"{analysis.source.title}: {format_count(analysis.k, 'group')} "
        f"({describe_algorithm(analysis.settings)}; SSE {format_number(analysis.sse, 6)})",
        analysis.explanation,
        f"{VERDICT_HEADLINES[verdict.level]}. {verdict.reason}",
    ]
    for cluster in analysis.clusters:
        heading = f"{cluster.title} ({format_count(cluster.size, 'row')})"
        examples = "; ".join(example.label for example in list_examples(analysis, cluster))
        lines += ["", heading, f"   {cluster.description}", f"   Typical: {examples}"]
    if notices := [*analysis.notices, *verdict.notices]:
        lines += ["", *(f"Note: {notice.text}" for notice in notices)]
    return "\n".join(lines)


def format_placement(placement: Placement) -> str:
    labels = placement.labels
    lines = [f"{placement.dataset.title}: {format_count(len(labels), 'new row')}", ""]
    for cluster in placement.analysis.clusters:
        lines.append(f"{cluster.title}: {format_count(labels.count(cluster.number), 'row')}")
    return "\n".join([*lines, *(f"Note: {notice.text}" for notice in placement.notices)])


def format_tree(analysis: Analysis, tree: Floats) -> str:
    """Return one line per merge, with its height, and one per row, with its cluster number."""
    n, labels = len(tree) + 1, analysis.partition.labels
    names = [analysis.names[row] for row in analysis.partition.positions]
    children = index_nodes(tree, labels).children.tolist()
    lines, stack = [], [(2 * n - 2, 0)]
    while stack:
        node, depth = stack.pop()
        indent = "  " * min(depth, _MAX_INDENT_DEPTH)
        if depth > _MAX_INDENT_DEPTH:
            indent += f"(depth {depth}) "
        if node < n:
            name = " ".join(names[node].splitlines())
            cluster = "no group" if labels[node] == NO_CLUSTER else f"group {labels[node] + 1}"
            lines.append(f"{indent}{name}  [{cluster}]")
        else:
            lines.append(f"{indent}- {format_number(tree[node - n, 2])}")
            stack += [(child, depth + 1) for child in reversed(children[node - n])]
    return "\n".join(lines)
