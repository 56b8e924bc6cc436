"""Readers of parallel corpora, which yield the columns document, french and english."""

import re
from collections.abc import Iterable, Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import stopwordsiso

from lexchoice.corpora.files import File, make_string_schema, name_documents
from lexchoice.errors import LexchoiceError

SCHEMA = make_string_schema("document", "french", "english")
MAX_DOCUMENT_LINES = 1000
ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


def read_europarl(files: Iterable[File]) -> Iterator[pa.Table]:
    """Europarl-ConcoDisco. Arrow's string kernels are as fast as xz; an XML parser is not."""
    for file in files:
        text = pa.array([file.content], pa.binary())
        text = pc.replace_substring_regex(text, r"</?(?:Alignment|DiscourseConnective)[^>]*>", "")
        chunks = pc.split_pattern(text, "<en>").flatten()[1:]
        french = pc.list_element(pc.split_pattern(chunks, "<fr>"), 1)
        yield pa.table(
            [[file.stem] * len(chunks), _extract_text(french), _extract_text(chunks)], schema=SCHEMA
        )


def _extract_text(starts: pa.Array) -> pa.Array:
    """The text up to the closing tag. Its whitespace is normalized later, in matches only."""
    text = pc.list_element(pc.split_pattern(starts, "<", max_splits=1), 0).cast(pa.string())
    if pc.any(pc.match_substring_regex(text, "&")).as_py():
        for entity, character in ENTITIES.items():
            text = pc.replace_substring(text, entity, character)
    return text


def align(french: File, english: File, *, one_document: bool) -> pa.Table:
    """Two files in which line n translates line n."""
    left, right = french.split_lines(), english.split_lines()
    # Trailing blank lines come from an editor, and are no misalignment.
    for lines in left, right:
        while len(lines) > min(len(left), len(right)) and not lines[-1].strip():
            lines.pop()
    if len(left) != len(right):
        raise LexchoiceError(
            f"{french.name} has {len(left)} lines and {english.name} has {len(right)}: "
            "parallel files must match line for line."
        )
    length = len(left) if one_document else min(max(len(left) // 100, 1), MAX_DOCUMENT_LINES)
    return pa.table([name_documents(french.stem, len(left), length), left, right], schema=SCHEMA)


def check_sides(
    french_lines: Sequence[str], english_lines: Sequence[str], languages: Sequence[str], name: str
) -> None:
    """Refuse a sample whose sides are the same text, or are not in `languages` in that order."""
    pairs = zip(french_lines, english_lines, strict=True)
    is_equal = [french.split() == english.split() for french, english in pairs if french.strip()]
    if sum(is_equal) > len(is_equal) / 2:
        raise LexchoiceError(f"The two sides of {name} are the same text.")
    for lines, (expected, other) in (french_lines, languages), (english_lines, languages[::-1]):
        words = re.findall(r"\w+", " ".join(lines).lower())
        expected_words, other_words = map(stopwordsiso.stopwords, (expected, other))
        expected_count = sum(map((expected_words - other_words).__contains__, words))
        other_count = sum(map((other_words - expected_words).__contains__, words))
        if other_count > max(2 * expected_count, len(words) / 10, 2):
            raise LexchoiceError(
                f"The `{expected}` side of {name} reads as `{other}`. Are the sides swapped? "
                f"`path` takes the `{languages[0]}` files and `english` the `{languages[1]}` files."
            )


def _pair_files(files: Iterable[File], french_suffix: str) -> Iterator[tuple[File, File]]:
    unpaired: dict[str, File] = {}
    for file in files:
        if other := unpaired.pop(file.stem, None):
            yield (file, other) if file.name.endswith(french_suffix) else (other, file)
        else:
            unpaired[file.stem] = file


def read_hansard(files: Iterable[File]) -> Iterator[pa.Table]:
    return (align(*pair, one_document=True) for pair in _pair_files(files, ".f"))


def read_wmt(files: Iterable[File]) -> Iterator[pa.Table]:
    return (align(*pair, one_document=False) for pair in _pair_files(files, ".fra"))


def read_tatoeba(files: Iterable[File]) -> Iterator[pa.Table]:
    return read_wmt(file for file in files if "/eng-fra/" in file.name)


def read_spanish(files: Iterable[File]) -> Iterator[pa.Table]:
    return (align(*pair, one_document=False) for pair in _pair_files(files, ".spa"))


def read_spanish_side(files: Iterable[File]) -> Iterator[pa.Table]:
    for pairs in read_spanish(files):
        yield pairs.select(["document", "french"]).rename_columns(["document", "text"])


def read_comtrans(files: Iterable[File]) -> Iterator[pa.Table]:
    """Triples of lines: English, French, word links."""
    for file in files:
        lines = File(file.name, file.content, "latin-1").split_lines()
        french, english = lines[1::3], lines[0::3]
        documents = name_documents(file.stem, len(french), MAX_DOCUMENT_LINES // 4)
        yield pa.table([documents, french, english], schema=SCHEMA)
