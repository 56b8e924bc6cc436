import numpy as np
import pandas as pd
import pytest

from lexchoice.models.chinese.estimators import FirstInDictionary, MaskedModel, PretrainedBert
from lexchoice.neural.encoder import Encoder, Span
from lexchoice.neural.masked_head import MASK, load_masked_head, log_softmax


def test_a_rows_weight_counts_in_training(tiny_bert):
    rows = pd.DataFrame({"text": "3_鱼", "start": 1, "label": ["条", "斤"] * 4})
    for weights, heavier in ([9, 1] * 4, "条"), ([1, 9] * 4, "斤"):
        model = MaskedModel(Encoder(tiny_bert, 32), epochs=300, classifiers=())
        model.fit(rows.assign(weight=weights), rows["label"])
        assert model.predict(rows[:1]).item() == heavier
        assert model.predict_proba(rows[:1]).max() == pytest.approx(0.9, abs=0.05)


def test_training_corrects_bert_and_tells_long_classifiers_from_their_last_character(tiny_bert):
    nouns = {"米": "公斤", "鱼": "斤", "河": "条", "书": "次"}
    rows = pd.DataFrame(
        {"text": f"{n % 10}_{noun * 3}{n // 10}", "start": 1, "label": label}
        for n in range(40)
        for noun, label in nouns.items()
    )
    held_out = rows.index // 4 % 7 == 0
    train, test = rows[~held_out], rows[held_out].reset_index(drop=True)
    untrained, trained = (
        MaskedModel(Encoder(tiny_bert, 32), epochs=epochs).fit(train, train["label"])
        for epochs in (0, 600)
    )
    assert (untrained.predict(test) == test["label"]).mean() < 0.5
    assert (trained.predict(test) == test["label"]).mean() > 0.9
    assert trained.score(test, test["label"]) > 0.9
    details = trained.details(test)
    assert [top.split()[0] for top in details["top three"]] == trained.predict(test).tolist()
    assert "次" not in "".join(details["top nominal"])


def test_untrained_bert_reads_a_mask_for_each_character(tiny_bert):
    encoder, head = Encoder(tiny_bert, 32), load_masked_head(tiny_bert)

    def compute_probability(word):
        text = f"3{MASK * len(word)}米"
        spans = [Span(text, 1 + 6 * n, 7 + 6 * n) for n in range(len(word))]
        probabilities = np.exp(log_softmax(head.compute_scores(head.transform(encoder(spans)))))
        return np.prod(
            [
                row[encoder.tokenizer.token_to_id(c)]
                for row, c in zip(probabilities, word, strict=True)
            ]
        )

    rows = pd.DataFrame({"text": ["3_米"], "start": [1]})
    model = PretrainedBert(encoder, ["公斤", "条"]).fit(rows, [])
    [[long, short]] = model.predict_proba(rows)
    assert long / short == pytest.approx(
        compute_probability("公斤") / compute_probability("条"), rel=0.02
    )


def test_the_dictionary_predicts_its_first_entry_or_the_general_classifier():
    rows = pd.DataFrame({"target": ["河", "山"]})
    assert "".join(FirstInDictionary({"山": ["座", "个"]}).predict(rows)) == "个座"
