"""Converts HTML to plain text."""

from typing import Any

_INVISIBLE_TAGS = ("script", "style", "template", "head")
_FORMATTING_TAGS = {"b", "em", "font", "i", "mark", "s", "small", "strong", "u"}
# Every other tag is a word boundary.
_INLINE_TAGS = _FORMATTING_TAGS | {"a", "abbr", "code", "span", "wbr"}


def parse_html(markup: str) -> Any:
    """Return the lxml tree of a page or a fragment, which may be malformed."""
    from lxml.etree import Element, HTMLParser, fromstring

    # Without huge_tree, all text after 256 unclosed tags is lost.
    parser = HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    tree = fromstring(markup.encode(errors="replace"), parser)
    return Element("html") if tree is None else tree


def extract_text(markup: str) -> str:
    """Return the visible text, with its whitespace collapsed."""
    if "<" not in markup and "&" not in markup:
        return collapse_whitespace(markup)
    from lxml.etree import iterwalk

    fragments = []
    walker = iterwalk(parse_html(markup), events=("start", "end"))
    for event, element in walker:
        if element.tag not in _INLINE_TAGS:
            fragments.append(" ")
        if event == "end":
            fragments.append(element.tail or "")
        elif element.tag in _INVISIBLE_TAGS:
            walker.skip_subtree()
        else:
            fragments.append(element.text or "")
    return collapse_whitespace("".join(fragments))


def collapse_whitespace(text: str) -> str:
    return " ".join(text.split())
