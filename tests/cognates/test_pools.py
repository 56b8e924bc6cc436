from lexchoice.cognates.examples import build_examples
from lexchoice.cognates.pools import english_pool, french_pool
from lexchoice.settings import load_study
from tests import made_up
from tests.cognates.corpora import write_corpus


def test_no_test_sentence_is_in_a_pool(study_file):
    for side in "fr", "en":
        pool = study_file.with_name(f"pool.{side}")
        texts = (
            study_file.with_name(f"{name}.{side}").read_text("utf-8") for name in ("pool", "seeds")
        )
        pool.write_text("".join(texts).upper(), encoding="utf-8")
    study = load_study(study_file)
    tested = {text.split()[-1].upper() for text in build_examples(study)["text"]}
    for pool in french_pool(study), english_pool(study):
        assert len(pool) >= 40
        assert not tested & {text.split()[-1] for text in pool["text"]}


def test_pools_from_other_corpora_exclude_the_extra_test_items(study_file):
    directory = study_file.parent
    pairs = list(zip(*made_up.parallel_lines(30, seed=4), strict=True))
    write_corpus(directory, *pairs, name="all")
    study = load_study(
        study_file,
        extra_everyday=write_corpus(directory, *pairs[:20]),
        everyday_french_text={"format": "text", "path": "all.fr"},
        everyday_english_text={"format": "text", "path": "all.en"},
    )
    french, english = zip(*pairs[20:], strict=True)
    assert set(french_pool(study, study.everyday_french_text)["text"]) == set(french)
    assert set(english_pool(study, study.everyday_english_text)["text"]) == set(english)
