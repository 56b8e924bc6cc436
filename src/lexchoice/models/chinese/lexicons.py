"""The word list and the classifiers' spellings, from CC-CEDICT and the tagged corpora."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from lexchoice.classifiers.extraction import read_tagged
from lexchoice.classifiers.inventory import NOMINAL, VERBAL
from lexchoice.classifiers.sentences import get_converter
from lexchoice.corpora.store import Corpus, load_dataframe
from lexchoice.models.chinese.edits import read_correct_sentences
from lexchoice.models.chinese.inventory import SELF_COUNTING
from lexchoice.models.chinese.slots import is_cued
from lexchoice.models.chinese.words import MODIFIER, NOUN, WordList
from lexchoice.storage.cache import cached

MIN_RAW_COUNT = 3
ROLES = {"NOUN": NOUN, "ADJ": MODIFIER, "PROPN": MODIFIER}
# CC-CEDICT has 隻 for every noun, but rings and some containers take 只 in traditional text too.
NOUNS_WITH_ZHI = "戒", "镯", "箱", "花瓶"
# Model-listed: classifiers with several readings or forms, where CC-CEDICT does not say which of
# them counts things, or gives a rarer one.
FIXED_SPELLINGS = (
    "台 台 tái, 台次 台次 táicì, 里 里 lǐ, 载 載 zǎi, 溜 溜 liù, "
    "肚子 肚子 dùzi, 坛 罈 tán, 周 週 zhōu, 个 個 gè"
)
# Model-listed: a character, then a classifier of nearly the same shape but another sound.
SHAPES = (
    "木本 夲本 介个 今个 令个 巴把 坏杯 怀杯 裸棵 棵颗 颗棵 四匹 友支 俩辆 两辆 遍篇 牛件 问间 项顶"
)


def read_dictionary() -> dict[str, tuple[str, ...]]:
    """The classifiers that CC-CEDICT lists for each noun, the usual one first."""
    entries = load_dataframe("cedict").query("word != '' and classifier != ''")
    entries = entries.drop_duplicates(["word", "classifier"])
    return entries.groupby("word")["classifier"].agg(tuple).to_dict()


def read_headwords() -> dict[str, list[str]]:
    """The traditional forms of each simplified headword."""
    entries = load_dataframe("cedict").query("classifier == ''")
    headwords: dict[str, list[str]] = {}
    for word, form in entries[["word", "traditional"]].drop_duplicates().to_numpy():
        headwords.setdefault(word, []).append(form)
    return headwords


def spell_nouns(pairs: Iterable[tuple[str, str]]) -> list[str]:
    """The traditional headword for each noun with its classifier. Of several (表, 錶), that of the
    compounds that take the classifier (手錶), or else OpenCC's in a phrase (一碗麵)."""
    dictionary, headwords, spellings = read_dictionary(), read_headwords(), []
    for noun, classifier in pairs:
        phrase = "一" + dictionary.get(noun, [classifier])[0] + noun
        converted = get_converter("s2tw").convert(phrase)[-len(noun) :]
        forms, votes = headwords.get(noun, [converted]), Counter[str]()
        for word in dictionary if len(forms) > 1 else ():
            if word != noun and word.endswith(noun) and classifier in dictionary[word]:
                votes.update(form[-len(noun) :] for form in headwords[word])
        spellings.append(max(forms, key=lambda form: (votes[form], form == converted)))
    return spellings


def _find_confusable_classifiers(characters: Iterable[str]) -> dict[str, str]:
    """For each character, the classifiers that it looks like, or sounds like in any tone."""
    entries = load_dataframe("cedict").query("classifier == ''")
    readings = entries["reading"].str.lower().str.rstrip("12345")
    sounds = readings.groupby(entries["word"]).agg(set).to_dict()
    classifiers = sorted(name for name in NOMINAL | VERBAL | {"元"} if len(name) == 1)
    confusable = {
        character: "".join(
            name
            for name in classifiers
            if name != character
            if character + name in SHAPES or sounds.get(name, set()) & sounds.get(character, set())
        )
        for character in sorted(characters)
    }
    return {character: names for character, names in confusable.items() if names}


@cached
def build_word_list(
    corpora: Sequence[Corpus], raw_corpora: Sequence[Corpus], limit: int | None
) -> WordList:
    """The words that the tagged `corpora` have twice, or once if CC-CEDICT has them too. Then its
    counted nouns, its words that start like a numeral or a classifier (一见钟情, 年轻), and those
    that are frequent in `raw_corpora`, which are taken for nouns."""
    tag_counts = Counter(
        pair for s, _ in read_tagged(corpora, limit) for pair in zip(s.words, s.tags, strict=True)
    )
    counts, tags = Counter[str](), {}
    for (word, tag), count in sorted(tag_counts.items(), key=lambda entry: entry[::-1]):
        if re.fullmatch("[一-鿿]{1,4}", word):
            counts[word] += count
            tags[word] = tag  # the most frequent comes last
    dictionary, headwords = read_dictionary(), read_headwords()
    known = (word for word in counts if counts[word] > 1 or word in headwords)
    roles = {
        word: ROLES.get(tags[word], "") for word in sorted(known, key=lambda w: (-counts[w], w))
    }
    roles |= {word: NOUN for word in dictionary if tags.get(word) == "PROPN" or word not in roles}
    roles |= {
        word: ""
        for word in sorted(headwords.keys() - roles.keys())
        if (len(word) == 2 and word[0] in SELF_COUNTING)
        or (len(word) in (2, 4) and is_cued(word, 1))
    }
    text = " ".join(sentence.text for sentence in read_correct_sentences(raw_corpora, limit))
    ngrams = (text[start : start + length] for length in (2, 3) for start in range(len(text)))
    everyday = Counter(filter(headwords.__contains__, ngrams))
    roles |= {
        word: NOUN
        for word, count in sorted(everyday.items())
        if count >= MIN_RAW_COUNT and word not in roles and not is_cued(word, 1)
    }
    return WordList(
        roles,
        {noun: " ".join(names) for noun, names in dictionary.items()},
        _find_confusable_classifiers(word for word in counts if len(word) == 1),
    )


def build_spellings(classifiers: Iterable[str]) -> dict[str, dict[str, list[str]]]:
    """Each word's traditional form and pinyin as a classifier: under "" the usual ones, and
    under a noun those that differ with it."""
    from pypinyin import Style, lazy_pinyin
    from pypinyin.contrib.tone_convert import to_tone

    entries = load_dataframe("cedict").query("classifier != ''")
    entries["pinyin"] = [
        "".join(to_tone(syllable.replace("u:", "v").rstrip("5")) for syllable in reading.split())
        for reading in entries["reading"].str.lower()
    ]
    listed, spellings = dict(iter(entries.groupby("classifier"))), {}
    for name in classifiers:
        rows = listed.get(name, entries[:0])
        forms = rows[["traditional", "pinyin"]].to_numpy().tolist()
        fallback = [get_converter("s2tw").convert(name), "".join(lazy_pinyin(name, Style.TONE))]
        usual = max(forms, key=forms.count, default=fallback)
        special = zip(rows["word"], forms, strict=True)
        spellings[name] = {noun: form for noun, form in special if form != usual} | {"": usual}
    for name, *form in map(str.split, FIXED_SPELLINGS.split(",")):
        spellings |= {name: {"": form}} if name in spellings else {}
    if "只" in spellings:
        spellings["只"] |= {noun: ["只", "zhī"] for noun in NOUNS_WITH_ZHI}
    return spellings
