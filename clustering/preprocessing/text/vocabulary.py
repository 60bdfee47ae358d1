"""A fitted vocabulary, which drops stop words and merges the inflections of each term."""

import html
import re
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from clustering.core import Floats, GroupfinderError, Ints, Notice
from clustering.preprocessing.text import term_matrix
from clustering.preprocessing.text.language_detection import detect_languages
from clustering.preprocessing.text.stemming import stem_words
from clustering.preprocessing.text.term_matrix import TermMatrix, count_document_frequencies
from clustering.runtime import limits
from clustering.sources.feeds.html_text import extract_text

# Only a complete tag marks a text as HTML: a parser would drop the end of "price<value, but".
_TAG = re.compile(r"<(?:[a-zA-Z][\w:-]*(?:[\s/][^<>]*)?>|/[a-zA-Z]|!--)")
_MIXED_LANGUAGES = Notice(
    "mixed-languages",
    "These texts seem to be in more than one language. Only shared words link texts, so the groups "
    "may follow language and not topic. Group each language by itself to see its topics.",
)


@dataclass(frozen=True, eq=False)
class Vocabulary:
    # The training tokens, and the term index of each, or −1.
    tokens: pd.Index
    token_terms: Ints
    # Per term: its stem, and its inflection with the highest document frequency.
    stems: pd.Index
    words: list[str]
    language_prior: Floats
    notices: tuple[Notice, ...]

    @classmethod
    def fit(cls, tokens: TermMatrix) -> Self:
        languages = detect_languages(tokens)
        token_stems = stem_words(tokens.words, languages.word_languages)
        token_stems[token_stems == ""] = None
        token_terms, stems = pd.factorize(token_stems)
        if not len(stems):
            problem = "These texts hold no words that could tell topics apart."
            remedy = "Use texts with more than numbers, addresses and words such as “the”."
            raise GroupfinderError("no-words", problem, remedy)
        notices = [_MIXED_LANGUAGES] if languages.is_mixed else []
        if len(stems) > limits.TOPIC_WORDS:
            frequencies = count_document_frequencies(_sum_terms(tokens, token_terms, len(stems)))
            kept = np.sort(np.argsort(-frequencies, kind="stable")[: limits.TOPIC_WORDS])
            text = f"Of {len(stems):,} words, the {len(kept):,} that most texts use were kept."
            notices.append(Notice("words-capped", text))
            token_terms, stems = pd.Index(kept).get_indexer(token_terms), stems[kept]
        ranked = np.argsort(-count_document_frequencies(tokens.counts), kind="stable")
        firsts = ranked[np.unique(token_terms[ranked], return_index=True)[1]][-len(stems) :]
        words = [tokens.words[index] for index in firsts.tolist()]
        known_tokens, stems = pd.Index(tokens.words, object), pd.Index(stems, object)
        return cls(known_tokens, token_terms, stems, words, languages.prior, tuple(notices))

    def transform(self, tokens: TermMatrix) -> TermMatrix:
        """An unseen token counts if its stem is in the vocabulary."""
        indices = self.tokens.get_indexer(pd.Index(tokens.words, object))
        terms = self.token_terms[indices]
        if len(unseen := np.flatnonzero(indices < 0)):
            languages = detect_languages(tokens, self.language_prior).word_languages[unseen]
            stems = stem_words([tokens.words[index] for index in unseen], languages)
            terms[unseen] = self.stems.get_indexer(stems)
        return TermMatrix(_sum_terms(tokens, terms, len(self.words)), self.words)


def count_tokens(texts: pd.Series) -> TermMatrix:
    """A text may be HTML. A missing value counts as an empty text."""
    cells = map(str, texts.astype(object).where(texts.notna(), "").tolist())
    return term_matrix.count_terms(
        extract_text(cell) if _TAG.search(cell) else html.unescape(cell) for cell in cells
    )


def _sum_terms(tokens: TermMatrix, terms: Ints, term_count: int) -> sparse.csr_array:
    starts = np.append(0, np.cumsum(terms >= 0))
    return tokens.counts @ term_matrix.build_indicator_matrix(terms[terms >= 0], starts, term_count)
