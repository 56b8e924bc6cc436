import pytest

from lexchoice.errors import LexchoiceError
from lexchoice.tools.io.documents import read_document

SRT = """1
00:00:05,000 --> 00:00:06,500
<i>Il paie
la note.</i>

2
00:00:07,000 --> 00:00:08,000
{\\an8}- 有五
条鱼吗？
- 有。
"""
VTT = """WEBVTT - essai

NOTE clé

intro
00:05.000 --> 00:06.500 align:start
<v Anne>Il <00:05.200>paie<00:05.600>
la note.

NOTE clé

suite
00:07.000 --> 00:08.000
- 有五
条<ruby>鱼<rt>yú</rt></ruby>吗？
- 有。
"""
ASS = r"""[Script Info]
Title: clé

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:07.00,0:00:08.00,Default,,0,0,0,,- 有五\N条鱼吗？\N- 有。
Comment: 0,0:00:05.00,0:00:06.50,Default,,0,0,0,,clé
Dialogue: 0,0:00:05.00,0:00:06.50,Default,,0,0,0,,{\p1}m 0 0 l 9 9
Dialogue: 0,0:00:05.00,0:00:06.50,Default,,0,0,0,,{\i1}Il paie\Nla note.
Dialogue: 1,0:00:05.00,0:00:06.50,Default,,0,0,0,,Il paie\Nla note.
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_unicode_encodings_and_newlines(encoding, newline):
    assert read_document(f"Été{newline}书".encode(encoding), "a.txt") == "Été\n书"


@pytest.mark.parametrize(
    ("text", "encoding"), [("Un café", "cp1252"), ("À l’école", "mac_roman"), ("五条鱼。", "gbk")]
)
def test_the_encoding_option_applies_only_to_files_that_are_not_unicode(text, encoding):
    for actual_encoding in encoding, "utf-8", "utf-8-sig", "utf-16":
        assert read_document(text.encode(actual_encoding), "a.txt", encoding) == text


@pytest.mark.parametrize(
    ("actual_encoding", "encoding"),
    [("utf-32-le", "utf-32"), ("utf-32-be", "UTF32"), ("utf-32-le", "utf-32-le")],
)
def test_utf32_with_a_byte_order_mark(actual_encoding, encoding):
    assert read_document("\ufeffÉté".encode(actual_encoding), "a.txt", encoding) == "Été"


@pytest.mark.parametrize("subtitles", [SRT, VTT, ASS], ids=["srt", "vtt", "ass"])
def test_only_the_dialogue_of_subtitles_is_read(subtitles):
    content = subtitles.replace("\n", "\r\n").encode("utf-8-sig")
    assert read_document(content, "a") == "Il paie la note.\n\n- 有五条鱼吗？\n- 有。"


def test_html_is_recognized_without_a_file_name():
    assert read_document(b"\n<!DOCTYPE html><p>Oui", "stdin") == "Oui"
    assert read_document(b"<b>Oui</b>\nNon", "stdin") == "<b>Oui</b>\nNon"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7", "is a PDF"),
        (b"{\\rtf1 note}", "is RTF"),
        (b"PK\x03\x04", "a zip archive"),
        (b"[Script Info]\n[Events]\nDialogue: 0,?,?,,,0,0,0,,x", "not a readable ass subtitle"),
        ("été".encode("cp1252"), "is not utf-8 text"),
        (b"x" * 2_000_001, "limit of 2,000,000 characters"),
    ],
    ids=["pdf", "rtf", "zip", "ass", "cp1252", "long"],
)
def test_unreadable_files_are_rejected(content, message):
    with pytest.raises(LexchoiceError, match=message):
        read_document(content, "a")


def test_short_gbk_that_is_also_valid_utf8_is_read_as_named():
    content = "一只猫".encode("gbk")
    assert content.decode("utf-8") != "一只猫"
    assert read_document(content, "a.txt", "gbk") == "一只猫"
    assert read_document("一只猫".encode(), "a.txt", "gbk") == "一只猫"


@pytest.mark.parametrize(("encoding", "advice"), [(None, "Save it as"), ("utf-8", "--encoding")])
def test_only_the_command_line_is_advised_an_option(encoding, advice):
    with pytest.raises(LexchoiceError, match=advice):
        read_document("Une pièce.".encode("cp1252"), "a.txt", encoding)
