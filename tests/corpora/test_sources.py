from lexchoice.corpora.sources import FORMATS, SOURCES, import_reader


def test_every_entry_with_a_role_names_a_reader_that_exists():
    for entry in *SOURCES.values(), *FORMATS.values():
        assert not entry.roles or callable(import_reader(entry.reader)), entry


def test_an_entry_inherits_the_archive_but_not_the_role():
    pairs, side = SOURCES["spanish"], SOURCES["spanish-text"]
    assert (side.archive, side.origin, side.digest) == ("spanish", pairs.origin, pairs.digest)
    assert (side.roles, side.languages) == (("text",), ("es",))
