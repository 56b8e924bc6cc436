"""`sense` and `annotate`: the senses of French partial cognates in users' sentences and texts."""

import difflib
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from lexchoice.config import Config
from lexchoice.errors import LexchoiceError
from lexchoice.labels import COG, FF, SENSES
from lexchoice.models import loading
from lexchoice.models.french.occurrences import CONTEXT_CHARACTERS, Occurrence, OccurrenceFinder
from lexchoice.models.french.predictor import FrenchModel, Query, group_by_word
from lexchoice.neural.encoder import Span
from lexchoice.text import split_words
from lexchoice.tools.io.cleaning import CleanedText, clean_text
from lexchoice.tools.io.marked import Mark, Marked, build_marked
from lexchoice.tools.io.rows import BATCH_SIZE, clean_column, join_answers, prepare_table
from lexchoice.tools.io.texts import Source, process_texts

if TYPE_CHECKING:
    from lexchoice.settings import Study

SENSE_COLUMNS = ["sense", "probability", "english", "translation", "note"]
ANNOTATE_COLUMNS = [
    *("start", "end", "form", "word", "sense", "probability", "translation", "note", "sentence")
]


class Answer(NamedTuple):
    sense: str | None = None
    probability: float = np.nan
    translation: str | None = None
    note: str = ""
    candidates: tuple[str, ...] = ()  # in place of a translation, if the model abstains


class Annotator(NamedTuple):
    finder: OccurrenceFinder
    answer_queries: Callable[[Sequence[Query]], list[Answer]]

    def answer_occurrences(self, pairs: Sequence[tuple[str, Occurrence]]) -> list[Answer]:
        """Each of the `pairs` is a sentence and an occurrence in it."""
        queries = [Query(o.word, Span(s, o.start, o.end)) for s, o in pairs if not o.skip_reason]
        batches = batched(queries, BATCH_SIZE, strict=False)
        answers = (answer for batch in batches for answer in self.answer_queries(batch))
        return [
            Answer(translation=o.gloss or None, note=o.skip_reason)
            if o.skip_reason
            else next(answers)
            for _, o in pairs
        ]


def sense(
    table: pd.DataFrame | str,
    model: str | Path = "best",
    config: Config = None,
    word: str | None = None,
    english: Sequence[str] | str | None = None,
) -> pd.DataFrame:
    """Tell the sense of a French word in each sentence.

    Parameters
    ----------
    table : DataFrame or str
        A table with the columns `word` and `sentence`, or one sentence.
    model : str or Path
        "best", "paper", or a model file from `lexchoice train`.
    config : str, Path, dict or Study, optional
        A study file, or its settings.
    word : str, optional
        The word of every row; for one sentence, by default its first listed word. A word that
        is not listed is learnt from the corpora.
    english : list of str or str, optional
        English words for `word` to choose among, without a corpus. A string is split at commas.

    Returns
    -------
    DataFrame
        The table with `sense` (COG or FF), `probability`, `english`, `translation` and `note`.
        A row without an answer has the reason in `note`.
    """
    annotator = _load_annotator(model, config, word and clean_text(word).text.lower(), english)
    finder = annotator.finder
    if isinstance(table, str) and word is None:
        word = next((o.word for o in finder.find_occurrences(clean_text(table).text)), None)
    table = prepare_table(table, ["word", "sentence"], word=word)
    resolve_word = cache(finder.resolve_word)
    describe_unknown = cache(partial(describe_unknown_word, finder))
    answers, selected = [], {}
    words, sentences = clean_column(table, "word"), clean_column(table, "sentence")
    for index, (typed, sentence) in enumerate(zip(words, sentences, strict=True)):
        if not (listed := resolve_word(typed.text)):
            note = describe_unknown(typed.text)
        elif occurrences := list(finder.find_occurrences(sentence.text, listed)):
            occurrence, note = _select_occurrence(occurrences, sentence)
            selected[index] = sentence.text, occurrence
        else:
            note = f"the sentence does not contain {listed}"
        answers.append(Answer(note=note))
    english_words: list[str | None] = [None] * len(answers)
    results = annotator.answer_occurrences(list(selected.values()))
    for (index, (_, occurrence)), answer in zip(selected.items(), results, strict=True):
        notes = filter(None, [answer.note, answers[index].note])
        answers[index], entry = (
            answer._replace(note="; ".join(notes)),
            finder.words[occurrence.word],
        )
        by_sense = {COG: entry.cognate, FF: "; ".join(entry.definition["false_friends"])}
        english_words[index] = by_sense.get(answer.sense or "")
    columns = pd.DataFrame(answers, columns=Answer._fields).assign(english=english_words)
    return join_answers(table, columns[SENSE_COLUMNS])


def annotate(text: Source, model: str | Path = "best", config: Config = None) -> Marked:
    """Mark each listed word of a French text, with the answer that `sense` gives in its sentence.

    Parameters
    ----------
    text : str, Path or list
        The text itself, the `Path` of a file or a directory, or a list of those.
    model : str or Path
        "best", "paper", or a model file from `lexchoice train`.
    config : str, Path, dict or Study, optional
        A study file, or its settings.

    Returns
    -------
    DataFrame
        A row for each occurrence, inflected forms included; `start` and `end` are offsets into
        the text. A notebook shows it as the marked text, and `.page()` gives that as HTML.
    """
    return process_texts(text, partial(_annotate_text, _load_annotator(model, config)))


def _annotate_text(annotator: Annotator, text: str) -> Marked:
    cleaned, finder = clean_text(text), annotator.finder
    pairs, offsets, rows, marks = [], [], [], []
    for start, end in finder.language.split_sentences(cleaned.text):
        sentence = cleaned.text[start:end]
        for occurrence in finder.find_occurrences(sentence):
            pairs.append((sentence, occurrence))
            offsets.append(cleaned.get_raw_span(start + occurrence.start, start + occurrence.end))
    answers = annotator.answer_occurrences(pairs)
    for (start, end), (sentence, occurrence), answer in zip(offsets, pairs, answers, strict=True):
        # A text without full stops is one sentence, which must not be copied into every row.
        left = max(occurrence.start - CONTEXT_CHARACTERS, 0)
        context = sentence[left : occurrence.end + CONTEXT_CHARACTERS].strip()
        result = answer.sense, round(answer.probability, 3), answer.translation, answer.note
        rows.append((start, end, text[start:end], occurrence.word, *result, context))
        marks.append(_make_mark(start, end, answer, finder.words[occurrence.word].cognate))
    frame = pd.DataFrame(rows, columns=ANNOTATE_COLUMNS)
    return build_marked(frame, text, finder.language.code, marks)


def _make_mark(start: int, end: int, answer: Answer, cognate: str) -> Mark:
    if answer.candidates:
        return Mark(start, end, "unsure", "/".join(answer.candidates))
    is_false_friend = answer.sense == FF and answer.translation != cognate
    notes = filter(None, [f"not “{cognate}”" if is_false_friend else "", answer.note])
    return Mark(
        start, end, answer.sense or "note", answer.translation or "", reason="; ".join(notes)
    )


def _load_annotator(
    model: str | Path,
    config: Config,
    word: str | None = None,
    english: Sequence[str] | str | None = None,
) -> Annotator:
    """Training code is imported only where it is needed, since it imports scikit-learn."""
    names = english.split(",") if isinstance(english, str) else english or []
    names = [*dict.fromkeys(clean_text(name).text.lower() for name in names if split_words(name))]
    if english and not (split_words(word or "") and len(names) > 1 and model != loading.PAPER):
        raise LexchoiceError(
            "To choose among English words, give at least two, name the `word`, and use a model "
            "other than paper."
        )
    if model == loading.PAPER:
        from lexchoice.settings import load_study

        study = load_study(config)
        finder = OccurrenceFinder.from_words(study.get_all_words(), study.languages)
        return Annotator(finder, partial(_answer_with_paper_model, study))
    french = FrenchModel.from_artifact(loading.load_artifact("cognates", model, config))
    if word and english:
        from lexchoice.models.french.training import train_word_from_english

        french = train_word_from_english(french, word, names)
    elif (
        word
        and model == loading.BEST
        and not french.finder.resolve_word(word)
        and word in french.finder.language.lemmas  # a typo must not start a long computation
    ):
        from lexchoice.models.french.training import train_word_from_corpora
        from lexchoice.settings import load_study

        settings = load_study(config).get_settings("cognates")
        french = FrenchModel.from_artifact(train_word_from_corpora(word, settings))
    return Annotator(french.finder, partial(_answer_with_best_model, french))


def _answer_with_best_model(model: FrenchModel, queries: Sequence[Query]) -> list[Answer]:
    answers = []
    for query, prediction in zip(queries, model.predictor.predict(queries), strict=True):
        translation, probability, label, sense_probability, alternative = prediction
        if probability < model.threshold:
            note = f"unsure: {translation} or {alternative or 'another meaning'}"
            candidates = tuple(filter(None, [translation, alternative]))
            answers.append(Answer(label, sense_probability, None, note, candidates))
        else:
            unseeded = model.predictor.models[query.word].unseeded_senses
            subject = "answer" if len(unseeded) == len(SENSES) else f"{label} sense"
            note = f"the {subject} rests on English examples alone" if label in unseeded else ""
            answers.append(Answer(label, probability, translation, note))
    return answers


def _answer_with_paper_model(study: Study, queries: Sequence[Query]) -> list[Answer]:
    from lexchoice.models.french.paper_model import predict_ff_probabilities

    answers = [Answer(note="the corpora have too few seeds of one of its senses")] * len(queries)
    cognates = {word.french: word.cognate for word in study.get_all_words()}
    for word, indices in group_by_word(queries).items():
        probabilities = predict_ff_probabilities(
            study, word, [queries[i].span.text for i in indices]
        )
        for index, p in zip(indices, probabilities or [], strict=False):
            answers[index] = Answer(FF, p) if p > 0.5 else Answer(COG, 1 - p, cognates[word])
    return answers


def describe_unknown_word(finder: OccurrenceFinder, typed: str) -> str:
    close = difflib.get_close_matches(typed.lower(), finder.words, 1, 0.8)
    hint = f"did you mean {close[0]}?" if close else "`sense --word` learns any French word"
    return f"unknown word; {hint}"


def _select_occurrence(
    occurrences: list[Occurrence], sentence: CleanedText
) -> tuple[Occurrence, str]:
    """The marked occurrence, else the first that is not skipped; and a note on any others."""
    marked = [o for o in occurrences if any(a < o.end and o.start < b for a, b in sentence.marked)]
    eligible = marked or occurrences
    selected = next((o for o in eligible if not o.skip_reason), eligible[0])
    number = occurrences.index(selected) + 1
    ordinal = "the first" if number == 1 else f"number {number}"
    note = f"{len(occurrences)} uses in the sentence; {ordinal} is judged"
    return selected, note if len(eligible) > 1 else ""
