"""A method's answers on single items, each with its evidence."""

import math
import re
from collections.abc import Iterator
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from lexchoice.errors import LexchoiceError
from lexchoice.evaluation.protocol import COLUMN, Protocol
from lexchoice.reporting.table import Table

type Row = dict[Any, Any]
NEIGHBOUR_COUNT, MAX_ABLATIONS, MAX_NGRAM_LENGTH = 2, 8, 3
TOKEN = re.compile("[\u3400-\u9fff]|[^\\W_\u3400-\u9fff]+")  # a Chinese character, or a word
NON_FEATURE_COLUMNS = {
    "item",
    "document",
    "text",
    "label",
    "test",
    "fold",
    "draw",
    "method",
    COLUMN,
}


def format_errors(
    predictions: pd.DataFrame,
    examples: pd.DataFrame,
    method: str,
    count: int,
    target: str | None,
    item: str | None = None,
    estimator: Any = None,
) -> str:
    """Return HTML; `Notebook.errors` explains the parameters."""
    predictions, examples = _select_first_draw(predictions), _select_first_draw(examples)
    answers = predictions[predictions["method"] == method]
    if answers.empty and not predictions.empty:
        available = ", ".join(map(str, predictions["method"].unique()))
        raise LexchoiceError(f"There is no method `{method}`; there are: {available}.")
    if item is None:
        is_wrong = answers["label"].astype(str) != answers["predicted"].astype(str)
        errors = examples[examples["item"].isin(answers["item"][is_wrong])].drop_duplicates("item")
        errors = errors if target is None else errors[errors["target"] == target]
        shown = errors.sample(min(count, len(errors)), random_state=0)
        title = f"{len(shown)} of the {len(errors):,} errors of <b>{{}}</b>, drawn at random."
    else:
        shown, title = examples[examples["item"] == item][:1], "The answer of <b>{}</b>."
        if shown.empty or not (answers["item"] == item).any():
            raise LexchoiceError(f"`{method}` has no answer for an example `{item}`.")
    entries = (
        "<br>".join(_describe_answer(row, predictions, examples, method, estimator))
        for row in shown.to_dict("records")
    )
    body = "".join(f'<li style="margin-bottom:1em">{entry}</li>' for entry in entries)
    return f'<div class="mathjax_ignore"><p>{title.format(escape(method))}</p><ol>{body}</ol></div>'


def _select_first_draw(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["draw"] == rows["draw"].min()] if "draw" in rows else rows


def _describe_answer(
    example: Row, predictions: pd.DataFrame, examples: pd.DataFrame, method: str, estimator: Any
) -> Iterator[str]:
    rows = predictions[predictions["item"] == example["item"]].drop_duplicates("method")
    answers = {row["method"]: row for row in rows.to_dict("records")}
    answer = answers.pop(method)
    details = {
        name: value
        for name, value in answer.items()
        if name not in {*example, *NON_FEATURE_COLUMNS, "predicted"} and pd.isna(value) is False
    }
    yield _highlight_span(example)
    if isinstance(english := example.get("english"), str) and english:
        yield f"<i>{escape(english)}</i>"
    yield _format_values(
        {"Item": example["item"], "label": example["label"], "answer": answer["predicted"]}
        | details
    )
    if answers:
        others = {name: row["predicted"] for name, row in answers.items()}
        yield f"Other methods. {_format_values(others)}"
    is_trainable = examples.get("train", True) & (examples["fold"] != example["fold"])
    training = examples[is_trainable]
    if estimator is not None:
        yield _format_ablations(example, training, estimator)
    nearest = "".join(
        f"<li>{_highlight_span(row)} (<b>{escape(str(row['label']))}</b>)</li>"
        for row in _find_nearest(example, training).to_dict("records")
    )
    if nearest:
        yield f"Nearest training examples:<ul>{nearest}</ul>"


def _format_values(values: Row) -> str:
    texts = (f"{v:.3g}" if isinstance(v, float) else str(v) for v in values.values())
    pairs = zip(map(str, values), texts, strict=True)
    return "; ".join(f"{escape(name)}: <b>{escape(text)}</b>" for name, text in pairs) + "."


def _highlight_span(row: Row) -> str:
    text, start, end = row["text"], int(row["start"]), int(row["end"])
    span = escape(text[start:end]) or "_"
    return f"{escape(text[:start])}<mark><u>{span}</u></mark>{escape(text[end:])}"


def _find_nearest(example: Row, training: pd.DataFrame) -> pd.DataFrame:
    """By shared character n-grams, weighted by rarity; of the same target if it has examples."""
    if (is_same_target := training["target"] == example["target"]).any():
        training = training[is_same_target]
    query, texts = example["text"].lower(), training["text"].str.lower().tolist()
    lengths = range(1, MAX_NGRAM_LENGTH + 1)
    similarity = np.zeros(len(texts))
    for ngram in sorted({query[i : i + n] for n in lengths for i in range(len(query))}):
        if indices := [index for index, text in enumerate(texts) if ngram in text]:
            similarity[indices] += math.log((len(texts) + 1) / len(indices)) ** 2
    similarity /= np.sqrt([len(text) + 1 for text in texts])
    return training.iloc[(-similarity).argsort(kind="stable")[:NEIGHBOUR_COUNT]]


def _make_ablations(example: Row, protocol: Protocol) -> Iterator[tuple[str, Row]]:
    """Yield copies of `example`, each without one context word or one text feature."""
    text, start, end = example["text"], example["start"], example["end"]
    context = [m for m in TOKEN.finditer(text) if m.end() <= start or m.start() >= end]
    for word in dict.fromkeys(match[0] for match in context):
        characters = list(text)
        for match in (match for match in context if match[0] == word):
            characters[match.start() : match.end()] = " " * len(word)  # keeps the offsets
        yield word, example | {"text": "".join(characters)}
    for name, value in example.items():
        is_fixed = name in {*NON_FEATURE_COLUMNS, *vars(protocol).values(), *protocol.hidden}
        if isinstance(value, str) and value and not is_fixed:
            yield f"{name} = {value}", example | {name: ""}


def _format_ablations(example: Row, training: pd.DataFrame, estimator: Any) -> str:
    """Refit `estimator` for the item's fold, and list the removals that move its answer most."""
    from lexchoice.evaluation.runner import evaluate  # imports scikit-learn

    protocol = Protocol.of(training)
    if group := protocol.fit_each:
        training = training[training[group] == example[group]]
    names, copies = zip(("(nothing)", example), *_make_ablations(example, protocol), strict=True)
    queries = pd.DataFrame(copies).assign(test="ablations", train=False)
    queries["item"] = [f"ablation {index}" for index in range(len(queries))]
    rows = protocol.attach(pd.concat([training.assign(test="", train=True), queries]))
    table = evaluate({"estimator": estimator}, rows).filter(["predicted", "probability"])
    table.insert(0, "removed", names)
    is_changed = table["predicted"] != table["predicted"][0]
    probabilities = table["probability"] if "probability" in table else 0.0 * is_changed
    # A changed answer outranks any change of probability.
    effects = (probabilities - probabilities[0]).abs().mask(is_changed, 1 + probabilities).round(6)
    largest = effects[effects > 0].sort_values(ascending=False, kind="stable")[:MAX_ABLATIONS]
    if largest.empty:
        return "Removing any one word or feature changes neither the answer nor its probability."
    formats = dict.fromkeys(table.filter(["probability"]), ".3f")
    html = Table(table.loc[[0, *largest.index]], formats=formats).to_html()
    return f"The answer with one word or feature removed, by size of effect:{html}"
