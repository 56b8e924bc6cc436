"""`lookup` for French: the listed words, a word's meanings, or the French for an English word."""

import pandas as pd

from lexchoice.config import Config
from lexchoice.errors import LexchoiceError
from lexchoice.models import loading
from lexchoice.models.french.predictor import FrenchModel
from lexchoice.tools.io.cleaning import clean_text
from lexchoice.tools.senses import describe_unknown_word

EXAMPLE_COUNT, PREFERRED_LENGTH = 2, 50  # for each English word; characters


def lookup_word(word: str | None, config: Config = None) -> pd.DataFrame:
    finder, predictor, _ = FrenchModel.from_artifact(
        loading.load_artifact("cognates", config=config)
    )
    meanings = pd.DataFrame(
        [
            (french, sense, english)
            for french in sorted(finder.words)
            for english, sense in predictor.models[french].senses.items()
            if english
        ],
        columns=["word", "sense", "translation"],
    )
    if word is None:
        table = meanings.groupby(["word", "sense"])["translation"].agg("; ".join).unstack()
        return table.reindex(columns=["COG", "FF"]).rename_axis(columns=None).reset_index()
    typed = clean_text(word).text
    if french := finder.resolve_word(typed):
        examples = _find_examples({**finder.words[french].definition}, config)
        return meanings[meanings["word"] == french].merge(examples, how="left").fillna("")
    if (matches := meanings[meanings["translation"] == typed.lower()]).empty:
        raise LexchoiceError(f"“{typed}” is an {describe_unknown_word(finder, typed)}")
    return matches.reset_index(drop=True)


def _find_examples(entry: dict, config: Config) -> pd.DataFrame:
    from lexchoice.cognates.examples import build_word_examples
    from lexchoice.settings import load_study
    from lexchoice.wordlist import parse_word_entry

    [rows] = build_word_examples(load_study(config), [parse_word_entry(entry)])
    rows = rows[rows["confirmed"]]
    rows = rows.sort_values(
        "text", key=lambda t: abs(t.str.len() - PREFERRED_LENGTH), kind="stable"
    )
    rows = rows.groupby("translation").head(EXAMPLE_COUNT)[["translation", "text", "english"]]
    return rows.rename(columns={"text": "example", "english": "in English"})
