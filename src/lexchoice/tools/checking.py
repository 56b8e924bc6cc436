"""`check`: judging the classifiers of a Chinese text, with a note on each error."""

import math
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from lexchoice.classifiers.sentences import to_simplified
from lexchoice.config import Config
from lexchoice.errors import LexchoiceError
from lexchoice.models import loading
from lexchoice.models.chinese.detector import Result
from lexchoice.models.chinese.inventory import count_traditional_excess
from lexchoice.models.chinese.model import (
    ChineseModel,
    extract_context,
    load_model,
    spell_classifier,
)
from lexchoice.models.chinese.slots import SENTENCE
from lexchoice.tools.io.cleaning import clean_text
from lexchoice.tools.io.marked import Mark, Marked, build_marked
from lexchoice.tools.io.markup import HAN
from lexchoice.tools.io.pinyin import find_annotation
from lexchoice.tools.io.texts import Source, process_texts
from lexchoice.tools.io.worksheets import find_layout_offsets

COLUMNS = "start end written verdict suggestion probability noun note sentence".split()  # noqa: SIM905
NUMERAL_SPELLINGS = {
    "两": {"": ("兩", "liǎng")},
    "二": {"": ("二", "èr")},
    "三": {"": ("三", "sān")},
}
# Each category and its note. Only the last three are rules; the others are the model's predictions.
NOTES = {
    "general": ("个 for a specific classifier", "{old} is understood, but consider {new} {where}."),
    "doubtful": ("unusual classifier", "{new} may be more usual than {old} {where}."),
    "wrong": ("wrong classifier", "{old} does not seem right {where}: consider {new}."),
    "misspelt": ("similar character", "{old} resembles {new}, which may be meant {where}."),
    "missing": ("missing classifier", "A classifier may be missing {where}: consider {new}."),
    "extra": ("extra classifier", "The word beside it seems to count already: leave {old} out."),
    "needless": ("extra classifier", "{old} may not be needed here."),
    "俩": ("俩 or 仨 with a classifier", "{old} includes 个, so before a classifier write {new}."),
    "二": ("二 for 两", "To count things, “two” is {new}, not {old}."),
    "两": ("两 for 二", "After 第 and within a larger number, “two” is {new}, not {old}."),
}


def check(text: Source, model: str | Path = loading.BEST, config: Config = None) -> Marked:
    """Judge each classifier of a Chinese text, and find the missing ones.

    Parameters
    ----------
    text : str, Path, or list of them
        A string is the text itself, in either script. A Path is a file or a directory of files.
    model : str or Path, default "best"
        "best", or a file that `lexchoice train` wrote.
    config : str, Path, dict or Study, optional
        A study file or its settings. If they change the model, it is trained on first use.

    Returns
    -------
    Marked
        A DataFrame that a notebook shows as the marked text. Each row has a `verdict`, the
        `suggestion` that corrects `text[start:end]`, the `noun`, and a `note` for the learner.
    """
    if model == loading.PAPER:
        raise LexchoiceError("The `paper` model knows too few classifiers to check a text.")
    chinese_model = load_model(model, config)
    return process_texts(text, lambda raw: _check_text(chinese_model, raw))


def _check_text(model: ChineseModel, raw: str) -> Marked:
    cleaned = clean_text(raw)
    if cleaned.text.strip() and not re.search(f"[{HAN}]", cleaned.text):
        raise LexchoiceError(
            "The text has no Chinese characters. If it is from a file, that may have another "
            "encoding, such as gb18030, big5 or utf-16-le."
        )
    layout = find_layout_offsets(to_simplified(cleaned.text), model.words)
    offsets = np.delete(np.arange(len(cleaned.text)), list(layout))  # of `text` in `cleaned.text`
    text = "".join(char for offset, char in enumerate(cleaned.text) if offset not in layout)
    sentences = list(SENTENCE.finditer(text))
    count_text_excess = cache(lambda: count_traditional_excess(text))
    rows, marks = [], []
    for result in model.check_sentences(to_simplified(sentence[0]) for sentence in sentences):
        candidate, verdict = result.candidate, result.verdict
        sentence = sentences[candidate.sentence]
        context, start, end = extract_context(sentence[0], candidate.start, candidate.end)
        first = offsets[sentence.start() + candidate.start]
        last = offsets[sentence.start() + candidate.end - 1]
        span = cleaned.get_raw_span(first, last + 1 if start < end else first)
        noun_start = end + to_simplified(context[end:]).find(candidate.noun)
        written, noun = context[start:end], context[noun_start : noun_start + len(candidate.noun)]
        label = pinyin = suggestion = note = category = ""
        if result.suggestion:
            is_traditional = (count_traditional_excess(context) or count_text_excess()) > 0
            spellings = NUMERAL_SPELLINGS if candidate.kind == "numeral" else model.spellings
            form, reading = spell_classifier(
                spellings, result.suggestion, candidate.after, is_traditional
            )
            label, pinyin = form * candidate.repeat_count, reading * candidate.repeat_count
        if verdict != "ok":
            category, template = NOTES[_get_note_key(result, model)]
            note = template.format(old=written, new=label, where=f"for {noun}" if noun else "here")
            # An insertion imitates the pinyin of the numeral before it.
            annotation = find_annotation(raw, cleaned, last, is_template=start == end)
            suggestion = label and label + (annotation.respell(pinyin) if annotation else "")
            if annotation and start < end:
                span = span[0], annotation.end
        probability = round((1 - math.tanh(result.score / 2)) / 2, 3)
        rows.append((*span, written, verdict, suggestion, probability, noun, note, context))
        marks.append(Mark(*span, verdict, label, pinyin, note, category))
    return build_marked(pd.DataFrame(rows, columns=COLUMNS), raw, "zh", marks)


def _get_note_key(result: Result, model: ChineseModel) -> str:
    candidate = result.candidate
    if candidate.kind == "numeral":
        return candidate.written if candidate.written in NOTES else "俩"
    if not result.suggestion:
        return "extra" if result.verdict == "extra" else "needless"
    if candidate.kind in ("general", "missing"):
        return candidate.kind
    is_similar = result.suggestion in model.words.confusable.get(candidate.written, "")
    return "misspelt" if is_similar else "wrong" if result.verdict == "wrong" else "doubtful"
