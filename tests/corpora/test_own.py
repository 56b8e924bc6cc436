import bz2
import gzip
import io
import lzma
import zipfile

import pytest

from lexchoice.corpora import (
    store,
)
from lexchoice.corpora.files import File
from lexchoice.corpora.own import OwnCorpus, check_role, find_files
from lexchoice.corpora.sources import FORMATS, Format
from lexchoice.errors import LexchoiceError


def test_another_encoding_is_named_not_garbled():
    content = "l'accusé".encode("latin-1")
    with pytest.raises(LexchoiceError, match=r"not utf-8 text.*`encoding`"):
        File("h.f", content).decode()
    assert File("h.f", content, "latin-1").decode() == "l'accusé"


@pytest.mark.parametrize(("suffix", "compressor"), [("gz", gzip), ("xz", lzma), ("bz2", bz2)])
def test_a_compressed_utf16_corpus_is_read(tmp_path, suffix, compressor):
    path = tmp_path / f"monde.txt.{suffix}"
    path.write_bytes(compressor.compress("Été.".encode("utf-16")))
    corpus = OwnCorpus(format="text", path=path)
    assert store.load_table(corpus).to_pylist() == [{"document": "monde", "text": "Été."}]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(LexchoiceError, match="Cannot unpack"):
        store.load_table(corpus)


def test_patterns_work_at_any_depth_and_hidden_directories_are_skipped(tmp_path):
    root = tmp_path / ".home" / "corpus [1]"
    for name in "a/1.f", "a/1.e", "b/c/2.f", "a/.ipynb_checkpoints/1.f", ".old/3.f", "Thumbs.db":
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()

    def list_matches(pattern):
        return [file.relative_to(root).as_posix() for file in find_files(root / pattern)]

    assert list_matches("") == list_matches("*") == ["a/1.e", "a/1.f", "b/c/2.f"]
    assert list_matches("*/*.f") == ["a/1.f"]
    assert list_matches("**/*.f") == ["a/1.f", "b/c/2.f"]
    with pytest.raises(ValueError, match=r"1\.e is on both sides"):
        OwnCorpus(format="aligned", path=root / "a", english=root / "a/1.e")


def make_zip(kind):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", f"application/{kind}")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (make_zip("epub+zip"), "an EPUB book"),
        (make_zip("vnd.oasis.opendocument.text"), "an OpenDocument file"),
        (make_zip("other"), "a zip archive"),
        (b"{\\rtf1 La route}", "RTF"),
        (b"%PDF-1.4 route", "a PDF"),
    ],
    ids=range(5),
)
def test_a_file_that_is_not_text_is_named_by_its_format(tmp_path, content, kind):
    (tmp_path / "book").write_bytes(content)
    with pytest.raises(LexchoiceError, match=f"book is {kind}.*plain text"):
        list(OwnCorpus(format="text", path=tmp_path / "book", encoding="latin-1").read())


@pytest.mark.parametrize("last", [b"", b"\r", b"\n", b"\r\n"])
def test_lines_may_end_in_a_carriage_return_alone(tmp_path, last):
    (tmp_path / "fr").write_bytes(b"Une route.\rUn pont." + last)
    (tmp_path / "en").write_bytes(b"A road.\nA bridge.\n")
    [table] = OwnCorpus(format="aligned", path=tmp_path / "fr", english=tmp_path / "en").read()
    assert table["french"].to_pylist() == ["Une route.", "Un pont."]


def test_a_declared_format_is_read_and_checked_against_its_roles(tmp_path, monkeypatch):
    monkeypatch.setitem(FORMATS, "tei", Format(("text",), "running_text.read_tei"))
    (tmp_path / "novel.xml").write_text("<TEI><body><p>Le phare.</p></body></TEI>", "utf-8")
    corpus = check_role(OwnCorpus(format="tei", path=tmp_path / "novel.xml"), ("text",))
    assert store.load_table(corpus).to_pylist() == [{"document": "novel", "text": "Le phare."}]
    with pytest.raises(ValueError, match="the format must be conllu or ctb"):
        check_role(corpus, ("trees",))
    with pytest.raises(ValueError, match="hansard is not one of ud-gsd, "):
        check_role("hansard", ("trees",))
    with pytest.raises(ValueError, match="teii is not one of aligned, "):
        OwnCorpus(format="teii", path=tmp_path / "novel.xml")
