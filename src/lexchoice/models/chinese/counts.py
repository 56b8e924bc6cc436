"""How often each classifier is the correct form in a context, and the features that this gives."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import log, log1p

from lexchoice.classifiers.inventory import CLASSIFIERS, DATES, GENERAL, MEASURES, TIME, VERBAL
from lexchoice.models.chinese.candidates import CLASSIFIER_KINDS, MODEL_KINDS, Candidate
from lexchoice.models.chinese.inventory import AMOUNTS, SELF_COUNTING, VAGUE
from lexchoice.models.chinese.words import MODIFIER, NOUN, WordList

# By the key of a context, then by the correct form: a classifier, or "" where none is needed.
type Counts = Mapping[str, Mapping[str, int]]

COUNTERS = "", "一", "两", "几", "#", "这", "那", "每", "第", "半", "多"
WORD_CLASSES = MEASURES, TIME, VERBAL, AMOUNTS, VAGUE, ("种",)
NEXT_WORD_CLASSES = CLASSIFIERS, SELF_COUNTING, DATES, ("的",), ("",)
NATIVE_KEY_COUNT = 6


def make_keys(candidate: Candidate) -> list[str]:
    """The contexts that are counted in native text, and then those in learners' text, most of
    which include what the learner wrote. A context that the candidate lacks is ""."""
    _, kind, _, _, written, noun, _, counter, previous, following, host, *_ = candidate
    edit = f"{MODEL_KINDS.index(kind)}{written}"
    return [
        f"a{following}",
        noun and f"b{noun}",
        noun and f"c{noun[-1]}",
        f"d{counter} {following}",
        f"e{previous} {counter}",
        f"f{previous} {counter[-1:]} {following[:1]}",
        noun and f"g{noun}",
        f"h{edit}",
        f"i{edit} {host or counter}",
        f"j{edit} {following}",
        noun and f"k{edit} {noun}",
        noun and f"l{edit} {noun[-1]}",
    ]


def count_forms(observations: Iterable[tuple[Candidate, str, bool]]) -> dict[str, Counter[str]]:
    """From each candidate, its correct form, and whether a learner wrote it."""
    counts = defaultdict[str, Counter[str]](Counter)
    for candidate, form, is_learner in observations:
        is_usage = candidate.kind in (*CLASSIFIER_KINDS, "missing")
        if is_learner and candidate.kind in MODEL_KINDS:
            keys = make_keys(candidate)[NATIVE_KEY_COUNT + (not is_usage) :]
        else:
            keys = make_keys(candidate)[:NATIVE_KEY_COUNT] if is_usage else []
        for key in filter(None, keys):
            counts[key][form] += 1
    return dict(counts)


def extract_count_features(candidate: Candidate, counts: Counts, words: WordList) -> list[float]:
    """What is known of a candidate without BERT."""
    written, following, listed = candidate.written, candidate.following, candidate.listed.split()
    keys, role = make_keys(candidate), words.get_role(following)
    features: list[float] = []
    for key in keys:
        forms = counts.get(key, {})
        total, written_count = sum(forms.values()), forms.get(written, 0)
        other_count = max((n for form, n in forms.items() if form != written), default=0)
        odds = (written_count + 0.5) / (total - written_count + 0.5)
        features += log1p(written_count), log1p(other_count), log(odds)
    noun_forms = counts.get(keys[1], {})
    bare_count = counts.get(f"d{candidate.counter} {written}", {}).get("", 0)
    confusable = words.confusable.get(written, "")
    return [
        *features,
        log((noun_forms.get(GENERAL, 0) + 0.5) / (sum(noun_forms.values()) + 1)),
        log1p(bare_count),
        log1p(sum(noun_forms.get(name, 0) for name in confusable)),
        any(name in confusable for name in listed),
        bool(listed),
        written in listed,
        GENERAL in listed,
        listed[:1] == [GENERAL],
        bool(candidate.noun),
        candidate.noun == following,
        min(candidate.after.find(candidate.noun), 8),
        bool(candidate.host),
        candidate.repeat_count - 1,
        len(following),
        role == NOUN,
        role == MODIFIER,
        *(candidate.kind == kind for kind in MODEL_KINDS),
        *(candidate.counter[:1] == counter for counter in COUNTERS),
        *(written in names for names in WORD_CLASSES),
        *(following in names for names in NEXT_WORD_CLASSES),
    ]
