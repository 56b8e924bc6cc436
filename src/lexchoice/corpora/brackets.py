"""Reader of Penn Chinese Treebank bracket files, which yields the rows of `treebanks`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from lexchoice.corpora.files import File, make_table
from lexchoice.corpora.tagsets import PENN
from lexchoice.corpora.treebanks import SCHEMA, Row
from lexchoice.errors import LexchoiceError

# A file is one article, unless it is a concatenation of many.
SENTENCES_PER_DOCUMENT = 200
MARKUP = re.compile(r"<(DOCID|DATE|DOCNO)>.*?</\1>|</?[A-Za-z][^<>()]*>", re.DOTALL)
# The labels that can head a phrase. Any other phrase is headed by its last child.
HEAD_LABELS = {
    "NP": "NP NN NR NT PN",
    "IP": "VP IP",
    "CP": "IP CP",
    "VP": "VV VA VC VE VRD VCD VSB VCP VNV VPT VP",
    "PP": "NP LCP IP QP",
    "LCP": "NP IP QP",
    "DNP": "NP ADJP QP PP LCP",
}


@dataclass
class Phrase:
    label: str = ""
    children: list[tuple[str, int]] = field(default_factory=list)  # label and head word

    def find_head(self) -> int:
        head_labels = HEAD_LABELS.get(self.label, "").split()
        heads: list[int] = []
        for label, word in self.children:
            if label == "CC" and heads and self.label == "NP":
                break  # a classifier agrees with the first of coordinated nouns
            if label in head_labels:
                heads.append(word)
        heads = heads or [word for label, word in self.children if label != "PU"]
        return (heads or [self.children[0][1]])[0 if self.label in ("VP", "IP") else -1]


def read_brackets(files: Iterable[File]) -> Iterator[pa.Table]:
    return (make_table(SCHEMA, _parse_sentences(file)) for file in files)


def _parse_sentences(file: File) -> Iterator[Row]:
    stack: list[Phrase] = []
    words: list[str] = []
    tags: list[str] = []
    heads: list[int] = []
    sentence_count = 0
    unbalanced = LexchoiceError(f"{file.name}: its brackets do not balance.")
    text = MARKUP.sub(" ", file.decode())
    for match in re.finditer(r"\(\s*([^\s()]+)\s+([^\s()]+)\s*\)|\(\s*([^\s()]*)|\)", text):
        tag, word, label = match.groups()
        if label is not None:
            stack.append(Phrase(re.split("[-=]", label)[0]))
        elif not stack:
            raise unbalanced
        elif word is None:
            phrase = stack.pop()
            if phrase.children:
                head = phrase.find_head()
                for _, child in phrase.children:
                    heads[child] = -1 if child == head else head
                if stack:
                    stack[-1].children.append((phrase.label, head))
            if not stack and words:
                yield (
                    f"{file.stem}#{sentence_count // SENTENCES_PER_DOCUMENT:05}",
                    words,
                    tags,
                    heads,
                )
                words, tags, heads, sentence_count = [], [], [], sentence_count + 1
        elif not tag.startswith("-NONE-"):
            tag = tag.split("-")[0]
            stack[-1].children.append(("CC" if word == "、" else tag, len(words)))
            words.append(word)
            tags.append(PENN.get(tag, "X"))
            heads.append(-1)
    if stack:
        raise unbalanced
