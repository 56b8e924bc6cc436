"""Decoding of bytes to text, shared by corpora and user files."""

import codecs
import re

from turbohtml.detect import detect

from lexchoice.errors import LexchoiceError

ZIP, OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
BINARY_SIGNATURES = {
    ZIP + b".{26}mimetype.{0,40}epub": "an EPUB book",
    ZIP + b".{26}mimetype.{0,80}opendocument": "an OpenDocument file",
    ZIP: "a zip archive or an Office file",
    OLD_OFFICE: "an old or encrypted Office file",
    b"%PDF-": "a PDF",
    rb"\{\\rtf": "RTF",
    b"\x89PNG|\xff\xd8\xff|GIF8[79]a|\0\0\0.ftyphei": "a picture",
}


def format_encoding_hint(option: str) -> str:
    return f"Name its encoding with {option} (such as cp1252 or gb18030)."


def decode_text(content: bytes, encoding: str, name: str, advice: str) -> str:
    """Decode `content` as `encoding`, unless it has a byte-order mark or is valid UTF-8.

    The error message names the file `name` and ends with `advice`.
    """
    for signature, kind in BINARY_SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise LexchoiceError(f"{name} is {kind}. Save its text as plain text.")
    try:
        # Two-byte Chinese can be valid UTF-8 by chance (一只猫 in GBK); UTF-8 Chinese has three.
        is_two_byte = "一".encode(encoding, "ignore") and not re.search(b"[\xe0-\xff]", content)
        match = detect(content)
        is_unicode = match.bom or (match.encoding == "UTF-8" and not is_two_byte)
        # detect() reports the byte-order mark of UTF-32LE as that of UTF-16LE.
        if is_unicode and "utf-32" not in codecs.lookup(encoding).name:
            encoding = str(match.encoding).lower().removesuffix("-sig")
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise LexchoiceError(f"{name} is not {encoding} text. {advice}") from None
    except LookupError:
        raise LexchoiceError(f"There is no encoding called {encoding}. {advice}") from None
    if "\0" in text:
        raise LexchoiceError(f"{name} is not {encoding} text: it holds NUL bytes. {advice}")
    return text
