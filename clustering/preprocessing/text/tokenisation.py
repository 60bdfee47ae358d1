"""Word tokenisation for any script."""

import re
import unicodedata

import regex  # type: ignore[import-untyped, unused-ignore]

# `re` has no class for combining marks, so it would split Hindi words.
# Persian and Indic words contain zero-width joiners.
_LETTERS = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:[\u200c\u200d][\p{L}\p{M}]+)*")
_URL_OR_EMAIL = re.compile(
    r"""(?: (?:https?|ftp)://
          | (?<![a-z0-9.@+-])
            (?: www\.
              | [a-z0-9.+-]++@[a-z0-9-]++\.
              | (?:[a-z0-9-]++\.)+(?:(?:com|org|net|edu|gov|io)(?![a-z])|[a-z]{2,}/) ))
        # Chinese and Japanese text follows a URL without a space.
        [^\s\u3000-\u9fff\uff00-\uffef]*""",
    re.VERBOSE,
)
_SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_SCRIPTS = rf"\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{_SOUTHEAST_ASIAN}"
_UNSPACED = regex.compile(f"[{_UNSPACED_SCRIPTS}]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_SCRIPT_RUN = regex.compile(
    rf"""(?P<han>\p{{Han}}+) | (?P<southeast>[{_SOUTHEAST_ASIAN}]+)
    | [\p{{Hiragana}}ー]+ | [\p{{Katakana}}ー]+ | [^{_UNSPACED_SCRIPTS}]+""",
    regex.VERBOSE,
)
_GRAPHEME = regex.compile(r"\X")


def tokenise_text(text: str) -> list[str]:
    """Return the alphabetic words of `text` in lower case, without URLs and email addresses."""
    text = text.replace("İ", "i").lower()
    if text.isascii() and text.isalpha():
        return [text]
    text = unicodedata.normalize("NFC", text).replace("\N{SOFT HYPHEN}", "")
    runs = _LETTERS.findall(_URL_OR_EMAIL.sub(" ", text) if "." in text or ":" in text else text)
    if text.isascii() or not _UNSPACED.search(text):
        return runs
    is_japanese = bool(_KANA.search(text))
    return [word for run in runs for word in _segment_run(run, is_japanese)]


def _segment_run(run: str, is_japanese: bool) -> list[str]:
    """A change of script ends a word, which segments most Japanese without a dictionary."""
    words = []
    # NFKC converts full-width Latin letters and half-width kana to their standard forms.
    for match in _SCRIPT_RUN.finditer(unicodedata.normalize("NFKC", run)):
        if match["han"]:
            words += _segment_kanji(match[0]) if is_japanese else _segment_chinese(match[0])
        else:
            words += _list_trigrams(match[0]) if match["southeast"] else [match[0]]
    return words


def _segment_chinese(run: str) -> list[str]:
    import rjieba  # type: ignore[import-untyped, unused-ignore]

    return rjieba.cut(run)


def _segment_kanji(run: str) -> list[str]:
    """Split into pairs, with an odd last character as a suffix: 顧客満足度 gives 顧客 満足度."""
    last_start = max(len(run) // 2 - 1, 0) * 2
    return [*(run[start : start + 2] for start in range(0, last_start, 2)), run[last_start:]]


def _list_trigrams(run: str) -> list[str]:
    """Texts that share a word also share its grapheme trigrams, so no dictionary is needed."""
    graphemes = _GRAPHEME.findall(run)
    return ["".join(graphemes[start : start + 3]) for start in range(max(len(graphemes) - 2, 1))]
