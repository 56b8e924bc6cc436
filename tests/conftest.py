import pytest
from hypothesis import settings

from tests import made_up, tiny_networks

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees real corpora, an earlier test's cache, or the model hub."""
    monkeypatch.setenv("LEXCHOICE_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("LEXCHOICE_JOBS", "1")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    for name in "MIRROR", "CACHE", "OUTPUT", "STUDY", "SCHEDULER", "DEVICE":
        monkeypatch.setenv(f"LEXCHOICE_{name}", "")


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    return tiny_networks.bert(tmp_path_factory.mktemp("bert"))


@pytest.fixture(scope="session")
def tiny_t5(tmp_path_factory):
    return tiny_networks.t5(tmp_path_factory.mktemp("t5"))


@pytest.fixture
def study_file(tmp_path):
    """A whole study on made-up corpora, as a user would write it."""
    french, english = made_up.parallel_lines(240)
    more_french, more_english = made_up.background_lines(240)
    french_pool, english_pool = made_up.parallel_lines(40, seed=1)
    files = {
        "seeds.fr": french + more_french,
        "seeds.en": english + more_english,
        "pool.fr": french_pool,
        "pool.en": english_pool,
        "trees.conllu": [made_up.conllu(240)],
        "hownet.txt": ["河\tN\twaters|水域", "书\tN\tpublications|书刊", "江\tN\twaters|水域"],
    }
    for name, lines in files.items():
        (tmp_path / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    path = tmp_path / "study.toml"
    path.write_text(
        """
parallel = [{ format = "aligned", path = "seeds.fr", english = "seeds.en" }]
news = []
french_text = [{ format = "text", path = "pool.fr" }]
english_text = [{ format = "text", path = "pool.en" }]
chinese = [{ format = "conllu", path = "trees.conllu" }]
gold_syntax = []
ontology = { format = "hownet", path = "hownet.txt" }
words = [
  { french = "police", cognate = "police", false_friends = ["insurance", "policy"] },
  { french = "détail", cognate = "detail", false_friends = ["retail"] },
]
k_choices = [3]
bilingual_k = 3
cognate_folds = 3
max_seeds_per_sense = 60
repeats = 1
folds = 4
costs = [1, 32]
gammas = [0.5]
""",
        encoding="utf-8",
    )
    return path


def add_settings(study_file, text):
    study_file.write_text(study_file.read_text(encoding="utf-8") + text + "\n", encoding="utf-8")
