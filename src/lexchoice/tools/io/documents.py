"""Running text from a plain-text, HTML, subtitle or Word file."""

import html
import io
import re
import zipfile
import zlib

from lxml import etree

from lexchoice.decoding import ZIP, decode_text, format_encoding_hint
from lexchoice.errors import LexchoiceError
from lexchoice.tools.io.markup import HAN, LATIN
from lexchoice.tools.io.rendering import render_html
from lexchoice.tools.io.word import read_word

MAX_TEXT_LENGTH = 2_000_000  # characters
MAX_FILE_BYTES = 100 * 10**6  # compressed or uncompressed
# zipfile raises RuntimeError for an encrypted member.
ZIP_ERRORS = zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError
HTML_SIGNATURE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html)\b", re.IGNORECASE)
SUBTITLE_SIGNATURE = re.compile(
    r"\s*+(?:(?P<vtt>WEBVTT\s)|(?P<ass>\[Script Info\])|(?P<srt>(?:\d+\s+)?\d+:\d+:[\d,.]+ *-->))"
)
# WebVTT syntax that pysubs2 reads as dialogue: ruby text, and the timestamps of single words.
VTT_ANNOTATION = re.compile(r"<rt>[^<]*|<\d[\d:.]*>")
CUE_LINE_WRAP = re.compile(
    f"(?<=[{HAN}，、]) *\n *(?=[{HAN}])|(?<=[{LATIN},;:]) *(\n) *(?=[{LATIN}])"
)


def check_length(length: int, name: str) -> None:
    if length > MAX_TEXT_LENGTH:
        raise LexchoiceError(
            f"{name} is over the limit of {MAX_TEXT_LENGTH:,} characters; split it."
        )


def check_size(size: int, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise LexchoiceError(f"{name} is over the limit of {MAX_FILE_BYTES // 10**6} MB; split it.")


def read_document(content: bytes, name: str, encoding: str | None = None) -> str:
    """Return the displayed text of the file called `name`, with LF line endings.

    `encoding` is that of the command line; a Python call has none, and reads UTF-8.
    """
    check_size(len(content), name)
    if content.startswith(ZIP) and b"word/document" in content:
        text = _read_docx(content, name)
    else:
        advice = format_encoding_hint("--encoding") if encoding else "Save it as UTF-8."
        text = decode_text(content, encoding or "utf-8", name, advice)
        text = io.StringIO(text, newline=None).read()
        check_length(len(text), name)
        if name.lower().endswith((".html", ".htm", ".xhtml")) or HTML_SIGNATURE.match(text):
            text = render_html(text)
        elif signature := SUBTITLE_SIGNATURE.match(text):
            text = _read_subtitles(text, str(signature.lastgroup), name)
    check_length(len(text), name)
    return text


def _read_docx(content: bytes, name: str) -> str:
    try:
        package = zipfile.ZipFile(io.BytesIO(content))
        check_size(sum(part.file_size for part in package.infolist()), f"Unpacked, {name}")
        return read_word(package, name)
    except (*ZIP_ERRORS, IndexError, ValueError, etree.XMLSyntaxError):
        raise LexchoiceError(f"{name} is not a readable .docx. Save it again.") from None


def _read_subtitles(text: str, format_name: str, name: str) -> str:
    """Return each cue as a paragraph. Only a change of speaker or script starts a new line."""
    import pysubs2

    if format_name == "vtt":  # pysubs2 appends notes and cue identifiers to the previous cue
        cues = re.findall(r"(?m)^.*-->.*(?:\n.+)*", VTT_ANNOTATION.sub("", text))
        text = "\n\n".join(cues)
    try:
        events = pysubs2.SSAFile.from_string(text, format_name)
    except ValueError, pysubs2.Pysubs2Error:
        raise LexchoiceError(f"{name} is not a readable {format_name} subtitle file.") from None
    # An ASS file may repeat a cue on several layers.
    unique = dict.fromkeys((e.start, e.plaintext.strip()) for e in sorted(events) if e.is_text)
    dialogue = html.unescape("\n\n".join(cue for _, cue in unique if cue))
    return CUE_LINE_WRAP.sub(lambda match: " " if match[1] else "", dialogue)
