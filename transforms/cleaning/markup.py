"""HTML tags, and the markers that some datasets put in place of line breaks."""

import re

_BLOCKS = (
    "p|br|hr|div|h[1-6]|ul|ol|li|dl|dt|dd|blockquote|pre|table|thead|tbody|tfoot|tr|td|th|caption"
    "|figure|figcaption|article|section|aside|header|footer|main|nav|center|html|head|body|title"
    "|address|details|summary|iframe|video|audio|noscript|form"
)
_INLINE = (
    "a|b|i|u|s|q|em|strong|span|img|sub|sup|small|big|cite|code|abbr|mark|font|time|del|ins|wbr"
    "|picture|source|meta|link|embed|object|param|button|input|label"
)
# Attributes need an "=", so that "if a <b and c> d" stays.
_TAG_END = r"(?:\s+[\w:-]+\s?=[^<>]*+|\s*+/?)>"
_BLOCK = re.compile(rf"</?(?:{_BLOCKS}){_TAG_END}", re.IGNORECASE)
_UNSEEN = re.compile(
    rf"</?(?:{_INLINE}){_TAG_END}|<!doctype[^<>]*+>|<!--(?:(?!<!--).)*?-->"
    rf"|<(script|style){_TAG_END}(?:(?!<script|<style).)*?</\1>",
    re.IGNORECASE | re.DOTALL,
)
_MARKERS = {"NEWLINE_CHAR": "\n", "|||||": "\n\n", "story_separator_special_tag": "\n\n"}


def without_markup(text: str) -> str:
    """The text that a reader would see, with a blank line around each block."""
    for marker, line_break in _MARKERS.items():
        text = text.replace(marker, line_break)
    return _BLOCK.sub("\n\n", _UNSEEN.sub("", text)) if "<" in text else text
