"""Save Apertium's English word for each labelled test use, through Spanish.

It needs Debian's `apertium-fr-es` and `apertium-eng-spa`. A report reads the saved file.
"""

import re
import subprocess

import pandas as pd

from lexchoice.models.french.marks import TEST
from lexchoice.models.french.running_text import APERTIUM_FILE, load_labelled_uses
from lexchoice.neural.encoder import Span, spans

# A word-bound blank follows its word through reordering, and covers all that the word becomes.
OPENING, CLOSING, SEPARATOR = "[[t:b:1]]", "[[/]]", ".[\n]"
RESERVED = re.compile(r"[\[\]^$/\\@<>{}*#+~|]")
GRAMMATICAL_PREFIX = re.compile(
    r"^(?:(?:i|you|he|she|it|we|they|to|the|an?|of|will|would|ha(?:s|ve|d)|do(?:es)?|did|not"
    r"|am|is|are|was|were|been|more|most) )+"
)


def mark_span(span: Span) -> str:
    text = RESERVED.sub(" ", span.text)
    return text[: span.start] + OPENING + text[span.start : span.end] + CLOSING + text[span.end :]


def extract_answer(translation: str) -> str:
    """
    >>> extract_answer("It [[t:b:1]]has[[/]] [[t:b:1]]Spent[[/]] all")
    'spent'
    """
    words = re.findall(r"\[\[t:b:1[^]]*\]\](.*?)\[\[/\]\]", translation)
    return GRAMMATICAL_PREFIX.sub("", " ".join(" ".join(words).lower().split()))


def main() -> None:
    uses = load_labelled_uses(TEST)
    text = "".join(mark_span(span) + SEPARATOR for span in spans(uses))
    for direction in "fr-es", "spa-eng":
        command = ["apertium", "-u", "-f", "none", direction]
        text = subprocess.check_output(command, input=text, encoding="utf-8")
    answers = list(map(extract_answer, text.split("[\n]")[:-1]))
    pd.DataFrame({"item": uses["item"], "predicted": answers}).to_csv(APERTIUM_FILE, index=False)


if __name__ == "__main__":
    main()
