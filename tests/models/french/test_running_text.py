"""Drawing the uses to label."""

import pyarrow as pa

from lexchoice.cognates.index import Index
from lexchoice.models.french import running_text
from lexchoice.models.french.marks import TEST
from lexchoice.models.french.occurrences import OccurrenceFinder
from lexchoice.wordlist import PartialCognate

NOTE = PartialCognate(french="note", cognate="note", false_friends=["bill"])
TEXTS = ["Une note, deux notes.", "La note est salée.", "Une note, deux notes.", "Ta note monte."]


def draw_uses(monkeypatch, texts, size):
    """From the documents that end in 0. The last of `TEXTS` is in an earlier test set."""
    documents = ["11" if "salée" in text else "10" for text in texts]
    table = pa.table({"document": documents, "text": texts})
    monkeypatch.setattr(
        running_text, "index_sentences", lambda *_: (table, Index.of(table["text"]))
    )
    monkeypatch.setattr(running_text, "load_table", lambda _: pa.table({"french": TEXTS[-1:]}))
    finder = OccurrenceFinder.from_words([NOTE], ("fr", "en"))
    return running_text.draw_uses(running_text.Sample(TEST, "news", "made-up", "0", size), finder)


def test_each_held_out_sentence_gives_all_its_uses_once(monkeypatch):
    uses = draw_uses(monkeypatch, TEXTS, 10)
    assert uses["text"].tolist() == 2 * TEXTS[:1]
    assert [item.partition("-")[2] for item in uses["item"]] == ["4-8", "15-20"]


def test_the_sample_does_not_depend_on_the_order_of_the_corpus(monkeypatch):
    texts = [f"La note du {day}." for day in ("lundi", "mardi", "mercredi", "jeudi", "vendredi")]
    forward, backward = (draw_uses(monkeypatch, order, 2) for order in (texts, texts[::-1]))
    assert len(forward) == 2
    assert forward.equals(backward)
