"""Likert responses, such as disagree, neutral and agree, as scores."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from clustering.core import GroupfinderError
from clustering.core.formatting import format_list, truncate_text
from clustering.runtime import limits
from clustering.sources.tables.cell_parser import LABELLED_SCORE

# A pattern for each score. Responses that only a seven-point scale has get half points.
_SCALES: tuple[dict[float, str], ...] = (
    {
        1: "(strongly|completely|totally) disagree|disagree strongly",
        2: "disagree",
        2.5: "(somewhat|slightly|tend to) disagree",
        3: "neutral|undecided|neither|neither (dis)?agree n?or (dis)?agree",
        3.5: "(somewhat|slightly|tend to) agree",
        4: "agree",
        5: "(strongly|completely|totally) agree|agree strongly",
    },
    {
        1: "(very|extremely) ((dis|un)satisfied|unlikely|unimportant)|not at all [a-z]+",
        2: "(somewhat )?((dis|un)satisfied|unlikely|unimportant)|not important",
        3: r"neutral|neither \w+ nor \w+",
        4: "(somewhat )?(satisfied|likely|important)",
        5: "(very|extremely) (satisfied|likely|important)",
    },
    {
        1: "never|nie|jamais|nunca",
        2: "rarely|seldom|selten|rarement|rara vez|casi nunca",
        3: "sometimes|occasionally|manchmal|gelegentlich|parfois|a veces",
        4: "often|frequently|usually|oft|häufig|souvent|a menudo|casi siempre",
        5: "always|immer|toujours|siempre",
    },
    {
        1: "(stimme|trifft) (gar|überhaupt) nicht zu|pas du tout d'accord"
        "|(totalmente|muy) en desacuerdo",
        2: "(stimme|trifft) nicht zu|pas d'accord|en desacuerdo",
        2.5: "(stimme|trifft) eher nicht zu|plutôt pas d'accord",
        3: "neutral|neutre|teils[-/, ]+teils|weder noch|ni d'accord,? ni .*|ni de acuerdo,? ni .*",
        3.5: "(stimme|trifft) eher zu|plutôt d'accord",
        4: "(stimme|trifft) zu|d'accord|de acuerdo",
        5: "(stimme|trifft) (voll|völlig|voll und ganz) zu|tout à fait d'accord"
        "|(totalmente|muy) de acuerdo",
    },
)
_NON_RESPONSE = re.compile(
    "(i )?(don't|do not) know|not sure|no opinion|not applicable|prefer not to (say|answer)"
    "|weiß nicht|keine angabe|(je )?ne sais pas|sans opinion|no sé|no sabe|ns/nc"
)
_NUMBERED = re.compile(rf"(?:{LABELLED_SCORE})|(10|\d)")


@dataclass(frozen=True)
class LikertEncoder:
    scores: dict[str, float]

    @classmethod
    def fit(cls, column: pd.Series) -> Self | None:
        scores = score_responses(column.dropna().unique())
        return None if scores is None else cls(scores)

    def transform(self, column: pd.Series) -> pd.Series:
        """An unseen response must be on the same scale as the training responses."""
        unseen = [cell for cell in column.dropna().unique() if cell not in self.scores]
        if (scores := score_responses([*self.scores, *unseen])) is None:
            responses = format_list([f"“{truncate_text(cell)}”" for cell in unseen[:3]], 3)
            problem = f"“{column.name}” has answers that are not on its scale: {responses}."
            raise GroupfinderError("unsuitable-role", problem, "Use the same answers as before.")
        return column.map(scores | self.scores).astype(np.float64)


def score_responses(responses: Collection[str]) -> dict[str, float] | None:
    """Return None unless all are on one scale. A non-response such as "don't know" is omitted."""
    if len(responses) > limits.CATEGORY_VALUES:
        return None
    texts = {response: response.strip().lower().replace("’", "'") for response in responses}
    texts = {key: text for key, text in texts.items() if not _NON_RESPONSE.fullmatch(text)}
    for scale in (*_SCALES, None):
        if all(_find_score(text, scale) is not None for text in texts.values()):
            return {response: _find_score(text, scale) or 0.0 for response, text in texts.items()}
    return None


def _find_score(text: str, scale: dict[float, str] | None) -> float | None:
    if scale is None:
        match = _NUMBERED.fullmatch(text)
        return float(match[1] or match[2]) if match else None
    return next((score for score, pattern in scale.items() if re.fullmatch(pattern, text)), None)
