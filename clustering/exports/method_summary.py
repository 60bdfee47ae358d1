"""The description of the method, for reports and workbooks."""

from clustering.core.formatting import format_count, format_list, format_number
from clustering.core.settings import OPTIONS, get_given_values
from clustering.core.version import VERSION
from clustering.evaluation.verdict import VERDICT_HEADLINES
from clustering.pipeline import Analysis
from clustering.preprocessing.scaling import SCALERS


def describe_method(analysis: Analysis) -> dict[str, str]:
    """Return sentences by topic. Joined in order, they form a methods paragraph for a paper."""
    source, verdict = analysis.source, analysis.evaluation.verdict
    rows = format_count(len(analysis.dataset.table), analysis.settings.by or "row")
    clusters, sse = format_count(analysis.k, "group"), format_number(analysis.sse, 6)
    headline = VERDICT_HEADLINES[verdict.level].lower()
    sentences = {
        "Data": f"The data were {rows} from “{source.title}”. {source.description}".strip(),
        "Preparation": _describe_preprocessing(analysis),
        "Distance": f"Rows were compared by {analysis.prepared.metric.term}.",
        "Algorithm": _describe_algorithm(analysis),
        "Result": f"This gave {clusters} (SSE {sse}).",
        "Verdict": f"A test of the density between neighbouring groups found {headline}.",
        "Notices": " ".join(notice.text for notice in [*analysis.notices, *verdict.notices]),
        "Software": f"The analysis was made with Groupfinder {VERSION}.",
    }
    return {topic: text for topic, text in sentences.items() if text}


def _describe_preprocessing(analysis: Analysis) -> str:
    settings = analysis.settings
    scale = SCALERS[str(settings.scale)].label.lower()
    return analysis.prepared.modality.method_template.format(
        columns=format_list(analysis.columns, 12),
        dimensions=len(analysis.prepared.features.columns),
        scaling="unscaled" if settings.scale == "none" else f"with {scale} scaling",
        transposition="Rows and columns were swapped. " if settings.transpose else "",
    )


def _describe_algorithm(analysis: Analysis) -> str:
    values = get_given_values(analysis.settings)
    phrases = [
        (OPTIONS[name].describe_value or f"{name} {{}}".format)(values[name])
        for name in (*analysis.algorithm.options, "height")
        if name in values
    ]
    text = f"The algorithm was {analysis.algorithm.label} ({', '.join(phrases)})."
    if analysis.clustering.is_k_automatic:
        text += " The number of groups was chosen automatically."
    return text
