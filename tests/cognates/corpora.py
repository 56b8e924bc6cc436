"""Parallel corpora on disk, for the tests of the cognate study."""

from lexchoice.corpora.own import OwnCorpus


def write_corpus(directory, *pairs, name="corpus", **options):
    """A list of one corpus, from `pairs` of a French and an English sentence."""
    french, english = directory / f"{name}.fr", directory / f"{name}.en"
    for path, lines in zip((french, english), zip(*pairs, strict=True), strict=True):
        path.write_text("\n".join(lines), encoding="utf-8")
    return [OwnCorpus(format="aligned", path=french, english=english, **options)]
