"""Text formatting for messages and labels."""

from collections.abc import Sequence


def format_count(count: int, noun: str) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_list(items: Sequence[str], max_items: int = 5, total: int | None = None) -> str:
    """As in "a, b and c" and "a, b and 7 more". Give `total` if `items` is already truncated."""
    shown = list(items[:max_items])
    if omitted_count := (len(items) if total is None else total) - len(shown):
        shown.append(f"{omitted_count:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def truncate_text(text: str, max_length: int = 40) -> str:
    """Collapse whitespace, and end overlong text with an ellipsis."""
    line = " ".join(text.split())
    return line if len(line) <= max_length else line[: max_length - 1] + "…"


def format_number(value: float, precision: int = 4) -> str:
    """Round to `precision` significant digits, as in 1,209 and 0.0839."""
    rounded = float(f"{value:.{precision}g}")
    return f"{rounded:,.15g}" if 1e-4 <= abs(rounded) < 1e15 else f"{rounded:.{precision}g}"


def deduplicate_names(names: Sequence[str]) -> list[str]:
    """Number the duplicates, as in "Sales" and "Sales (2)"."""
    reserved, counts, unique_names = set(names), dict.fromkeys(names, 0), []
    for name in names:
        counts[name] += 1
        unique_name = name
        if counts[name] > 1:
            while (unique_name := f"{name} ({counts[name]})") in reserved:
                counts[name] += 1
            reserved.add(unique_name)
        unique_names.append(unique_name)
    return unique_names
