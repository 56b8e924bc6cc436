from lexchoice.languages import FRENCH


def test_inflections_come_from_the_lexicon():
    assert FRENCH.get_inflections("journal") == ["journal", "journaux"]
    assert FRENCH.get_inflections("police") == ["police", "polices"]
    assert "vagues" in FRENCH.get_inflections("vague")
    assert [FRENCH.get_spellings(w) for w in ("côte", "détail")] == [["côte"], ["détail", "detail"]]
    assert FRENCH.get_typed_spellings("chaîne") == ["chaîne", "chaine"]
    assert FRENCH.get_typed_spellings("côte") == ["côte"]


def test_sentences_cover_the_text_and_do_not_end_at_titles():
    text = "M. Roux entra.  Mme. Ott, elle, sortit !\n\nFin"
    actual = [text[start:end] for start, end in FRENCH.split_sentences(text)]
    assert "".join(actual) == text
    assert [s.strip() for s in actual if s.strip()] == [
        "M. Roux entra.",
        "Mme. Ott, elle, sortit !",
        "Fin",
    ]


def test_splitter_gets_a_long_text_in_chunks_that_end_with_sentences(monkeypatch):
    import sentencex

    lengths, segment = [], sentencex.segment
    monkeypatch.setattr(sentencex, "segment", lambda c, t: lengths.append(len(t)) or segment(c, t))
    text = "M. Roux entra dans la salle. " * 900
    assert {text[a:b].strip() for a, b in FRENCH.split_sentences(text)} == {text[:28]}
    assert max(end for _, end in FRENCH.split_sentences("«" * 20_000)) == 20_000
    assert max(lengths) < 10_100
