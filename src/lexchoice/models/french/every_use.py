"""The aligned set: every use of a word in the test corpora, with the aligned English word."""

import pandas as pd

from lexchoice.cognates.examples import Words
from lexchoice.evaluation.protocol import EVERY_USE_PROTOCOL
from lexchoice.models.french.marks import assign_halves, hash_documents
from lexchoice.models.french.training_data import build_finder
from lexchoice.models.french.translations import find_translated_uses
from lexchoice.settings import CognateSettings


def build_use_examples(study: CognateSettings, words: Words = ()) -> pd.DataFrame:
    """The uses in the news and everyday corpora, or lacking both, in a fifth of the seeds'
    documents. One that is no name, compound or expression is `plain`."""
    words = words or study.get_all_words()
    rows, finder = find_translated_uses(study, words), build_finder(study, words)
    if study.news or study.everyday:
        rows = rows[rows["test"] != ""]
    else:
        rows = rows[hash_documents(rows["document"]) // 2 % 5 == 0].assign(test="in-domain")
    uses = rows[["target", "text", "start", "end"]].itertuples(index=False)
    return rows.drop(columns="aligned").assign(
        half=assign_halves(rows["document"]),
        plain=[not finder.describe_occurrence(*use).skip_reason for use in uses],
        label=rows["translation"],
        acceptable=rows["translation"],
        fold=0,
        train=False,
    )


def combine_seeds_and_uses(seeds: pd.DataFrame, uses: pd.DataFrame) -> pd.DataFrame:
    """Examples that train on the seeds and test on the uses, whose documents are held out."""
    seeds = seeds[seeds["train"] & ~seeds["document"].isin(uses["document"])]
    uses = uses[uses["target"].isin(seeds["target"])]
    flags = dict.fromkeys(seeds.select_dtypes(bool).columns.difference(uses.columns), False)
    rows = pd.concat([seeds.assign(test="", fold=-1), uses.assign(**flags)], ignore_index=True)
    return EVERY_USE_PROTOCOL.attach(rows)
