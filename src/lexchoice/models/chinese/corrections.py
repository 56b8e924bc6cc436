"""Consistent corrections: a sentence passes once all its suggestions are applied."""

from collections.abc import Callable, Mapping, Sequence

from lexchoice.models.chinese.detector import Result

MAX_PASSES = 5
type Results = dict[int, Result]  # of one sentence, by start offset
type Judge = Callable[[Mapping[int, str]], Sequence[Result]]  # takes sentences by index


def _list_flags(results: Results) -> list[Result]:
    return [results[start] for start in sorted(results) if results[start].verdict != "ok"]


def _apply_corrections(sentence: str, results: Results) -> str:
    for flag in reversed(_list_flags(results)):
        sentence = (
            sentence[: flag.candidate.start] + flag.correction + sentence[flag.candidate.end :]
        )
    return sentence


def _select_results(results: Sequence[Result]) -> dict[int, Results]:
    """By sentence, one result for each start offset: a flag, and of several the highest score."""
    selected: dict[int, Results] = {}
    for result in sorted(results, key=lambda r: (r.verdict != "ok", r.score, r.candidate.kind)):
        selected.setdefault(result.candidate.sentence, {})[result.candidate.start] = result
    return selected


def _map_flag(flag: Result, earlier_flags: Sequence[Result]) -> Result:
    """A `flag` on the corrected sentence, as a result for the original sentence."""
    start, end = flag.candidate.start, flag.candidate.end
    for earlier in earlier_flags:
        original = earlier.candidate
        if start < original.start:
            break
        if earlier.correction and (start, end) == (
            original.start,
            original.start + len(earlier.correction),
        ):
            if flag.suggestion == original.written:
                return Result(original, earlier.score)
            return earlier._replace(suggestion=flag.suggestion)
        shift = len(earlier.correction) - (original.end - original.start)
        start, end = start - shift, end - shift
    return flag._replace(candidate=flag.candidate._replace(start=start, end=end))


def correct_sentences(sentences: Sequence[str], judge: Judge) -> list[Result]:
    """Judge each sentence again with its suggestions applied, until it passes: one correction can
    reveal another error (二书, 二本书, 两本书). A sentence that never passes gets no flag, since
    the suggestions for it contradict each other."""
    results = _select_results(judge(dict(enumerate(sentences))))
    pending = [index for index in results if _list_flags(results[index])]
    for _ in range(MAX_PASSES - 1):
        corrected = {i: _apply_corrections(sentences[i], results[i]) for i in pending}
        rejudged = _select_results(judge(corrected))
        pending = [index for index in rejudged if _list_flags(rejudged[index])]
        for index in pending:
            earlier_flags = _list_flags(results[index])
            mapped = (_map_flag(flag, earlier_flags) for flag in _list_flags(rejudged[index]))
            results[index] |= {result.candidate.start: result for result in mapped}
    for index in pending:
        results[index] = {s: r for s, r in results[index].items() if r.verdict == "ok"}
    return [results[index][start] for index in sorted(results) for start in sorted(results[index])]
