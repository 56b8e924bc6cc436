"""Machine translation with a Hugging Face sequence-to-sequence model, run by CTranslate2."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from lexchoice.errors import LexchoiceError
from lexchoice.neural import with_torch
from lexchoice.neural.checkpoint import Checkpoint
from lexchoice.neural.engines import LOAD_LOCK, get_engine_version, quantize_model, start_engine
from lexchoice.neural.hub import Model, get_model_key
from lexchoice.parallel import run_parallel
from lexchoice.storage.cache import get_entry_path
from lexchoice.storage.memo import load_or_compute_items

BATCH_SIZE = 32
MAX_INPUT_TOKENS = 256
# As NLLB, mBART, M2M and multilingual Marian models name a language.
LANGUAGE_TOKEN = re.compile(r"([a-z]{2,3})_[A-Z][A-Za-z]{1,3}|__([a-z]{2,3})__|>>([a-z]{2,3})<<")


class TextCodec(NamedTuple):
    """A model's tokenizer, and the prompt or target prefix that selects its languages."""

    tokenize: Callable[[str], list[str]]
    detokenize: Callable[[list[str]], str]
    prompt: str = ""
    target_prefix: tuple[str, ...] = ()


@dataclass(frozen=True)
class Translator:
    """A pretrained translation model. Calling it on sentences returns their translations.

    Each sentence is translated once, by greedy decoding, and the result is cached on disk.

    Parameters
    ----------
    model : str or Path
        `name` or `name@revision` on the Hugging Face Hub, or the `Path` of a local model.
        Architectures other than T5 need the extra `torch`.
    source, target : str
        Two-letter codes of the input and output languages.
    """

    model: Model
    source: str = "en"
    target: str = "fr"
    is_parallel: ClassVar[bool] = True

    def __call__(self, sentences: Sequence[str]) -> list[str]:
        path = get_entry_path("translations", *self.get_identity(), get_engine_version())
        return load_or_compute_items(path, sentences, self.translate_batches)

    def get_identity(self) -> tuple[str, str, str]:
        return get_model_key(self.model), self.source, self.target

    def translate_batches(self, sentences: Sequence[str]) -> Iterator[dict[str, str]]:
        """The translations, batch by batch, without the cache."""
        ordered = sorted(sentences, key=len)
        size = min(BATCH_SIZE, len(ordered) // 2 + 1)
        calls = [(self, ordered[first : first + size]) for first in range(0, len(ordered), size)]
        return run_parallel(_translate, calls, "Translating", threads=True)

    def load_codec(self) -> TextCodec:
        checkpoint = Checkpoint(self.model)
        if not checkpoint.config.get("is_encoder_decoder"):
            raise LexchoiceError(f"{self.model} cannot translate: it has no decoder.")
        tasks = checkpoint.config.get("task_specific_params") or {}
        task = tasks.get(f"translation_{self.source}_to_{self.target}", {})
        if tasks and not task:
            raise self._make_language_error()
        if checkpoint.has_architecture("t5"):
            return _load_t5_codec(checkpoint.directory, task.get("prefix", ""))
        tokenizer = with_torch.load_tokenizer(checkpoint.directory)
        return TextCodec(
            lambda text: tokenizer.convert_ids_to_tokens(
                tokenizer.encode(text, truncation=True, max_length=MAX_INPUT_TOKENS)
            ),
            lambda tokens: tokenizer.decode(
                tokenizer.convert_tokens_to_ids(tokens), skip_special_tokens=True
            ),
            *((task["prefix"], ()) if task else self._get_language_tokens(tokenizer)),
        )

    def _get_language_tokens(self, tokenizer: Any) -> tuple[str, tuple[str, ...]]:
        """The prompt, and the tokens with which a translation must begin."""
        import langcodes

        language_tokens = {
            langcodes.standardize_tag("".join(match.groups("")), macro=True): token
            for token in sorted(tokenizer.get_vocab(), reverse=True)
            if (match := LANGUAGE_TOKEN.fullmatch(token))
        }
        if language_tokens.get(self.target, "").startswith(">>"):
            return f"{language_tokens[self.target]} ", ()
        if {self.source, self.target} <= language_tokens.keys():
            tokenizer.src_lang = language_tokens[self.source].strip("_")
            return "", (language_tokens[self.target],)
        pair = tuple(getattr(tokenizer, f"{side}_lang", None) for side in ("source", "target"))
        if language_tokens or pair not in ((None, None), (self.source, self.target)):
            raise self._make_language_error()
        return "", ()

    def _make_language_error(self) -> LexchoiceError:
        return LexchoiceError(
            f"{self.model} does not translate from {self.source} into {self.target}. "
            "Name a `translator` that does."
        )


def _load_t5_codec(directory: Path, prompt: str) -> TextCodec:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(MAX_INPUT_TOKENS)
    token_ids = tokenizer.get_vocab()
    vocabulary = {token_id: token for token, token_id in token_ids.items()}
    return TextCodec(
        lambda text: [vocabulary[token_id] for token_id in tokenizer.encode(text).ids],
        lambda tokens: tokenizer.decode([token_ids[t] for t in tokens if t in token_ids]),
        prompt,
    )


def _translate(translator: Translator, sentences: list[str]) -> dict[str, str]:
    with LOAD_LOCK:  # a tokenizer serves one thread at a time
        (tokenize, detokenize, prompt, target_prefix), engine = _load_engine(translator)
        sources = [tokenize(prompt + sentence) for sentence in sentences]
    results = engine.translate_batch(
        sources,
        target_prefix=[list(target_prefix)] * len(sources) if target_prefix else None,
        beam_size=1,
        max_decoding_length=2 * max(map(len, sources)),
    )
    with LOAD_LOCK:
        texts = [detokenize(result.hypotheses[0]) for result in results]
    return dict(zip(sentences, texts, strict=True))


@lru_cache(maxsize=1)
def _load_engine(translator: Translator) -> tuple[TextCodec, Any]:
    import ctranslate2

    return translator.load_codec(), start_engine(
        ctranslate2.Translator, quantize_model(translator.model)
    )
