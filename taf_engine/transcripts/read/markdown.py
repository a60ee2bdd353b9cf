"""Markdown, as the text that a person would read out."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from taf_engine.transcripts.read.markup import closed_tags, without_tags

_HEADING = re.compile(r"^#{1,6} \S", re.MULTILINE)
_OTHER_MARKUP = re.compile(r"\]\(\S|\*\*\w|^(?:[-*] |```|#{2,6} )", re.MULTILINE)
_FRONT_MATTER = re.compile(r"\s*---+ *\n(\w[\w-]*:.*?\n)(?:---+|\.\.\.) *(?:\n|\Z)", re.DOTALL)
_SHOWN = "title|subtitle|author|speaker|abstract|description"
_UNSHOWN_FIELD = re.compile(rf"^(?!{_SHOWN})\w.*(?:\n[ -].*)*", re.MULTILINE)
_FIELD_MARKUP = re.compile(r"""^\w+: *[|>]?-?|^ *- |["\[\]]""", re.MULTILINE)
_UNSPOKEN = re.compile(r"<!--(?:(?!<!--).)*?-->|\[\^[\w-]{1,40}\]:?", re.DOTALL)
"""A comment, or a footnote's mark."""
_CHECKBOX = re.compile(r"^\[[ xX]\] ")
_PROSE = ("", "text", "txt", "plain")
"""What a fence may be marked as, if it holds no program."""


def is_markdown(opening: str) -> bool:
    return bool(_HEADING.search(opening) and _OTHER_MARKUP.search(opening))


def without_markdown(text: str) -> str:
    """Plain text, in which each heading, item and cell is a paragraph."""
    paragraphs = []
    if front_matter := _FRONT_MATTER.match(text):
        paragraphs.append(_FIELD_MARKUP.sub("", _UNSHOWN_FIELD.sub("", front_matter[1])))
        text = text[front_matter.end() :]
    # With HTML on, the parser would take "List<String>" for a tag.
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    for block in parser.parse(_UNSPOKEN.sub("", text)):
        if block.type == "inline":
            paragraphs.append(_CHECKBOX.sub("", "".join(_pieces(block))))
        elif block.type in ("code_block", "fence") and block.info.strip() in _PROSE:
            paragraphs.append(block.content)
    return "\n\n".join(paragraphs)


def _pieces(inline: Token) -> Iterator[str]:
    closed = closed_tags(inline.content)
    for token in inline.children or ():
        if token.type == "text":
            yield without_tags(token.content, closed)
        elif token.type == "code_inline":
            yield token.content
        elif token.type in ("softbreak", "hardbreak"):
            yield "\n"
