"""A font for the Chinese characters of a figure or a report: a subset of Noto Sans CJK."""

from pathlib import Path

from fontTools.ttLib import TTFont

from lexchoice import paths
from lexchoice.reporting.table import CHINESE
from lexchoice.storage.cache import build_once, get_entry_path

FONT_FILE = "chinese.ttf"
LATIN = range(0x20, 0x1DD)  # as far as the last vowel of pinyin


def get_chinese_font(text: str, report: Path | None = None) -> Path | None:
    """The saved results' font if it suffices; None if nothing is Chinese."""
    code_points = {ord(character) for character in CHINESE.findall(text)}
    if not code_points:
        return None
    report = report or (
        paths.get_output_directory() if paths.get_report_signature() else paths.RESULTS.parent
    )
    saved_font = report / "predictions" / FONT_FILE
    if saved_font.exists() and code_points <= TTFont(saved_font).getBestCmap().keys():
        return saved_font

    def build_subset(target: Path) -> None:
        from fontTools import subset
        from fontTools.varLib.instancer import instantiateVariableFont

        from lexchoice.corpora.store import get_source_directory

        font = TTFont(
            next(get_source_directory("font").rglob("*.ttf")), lazy=True, recalcTimestamp=False
        )
        # The name table holds the copyright and the licence, which must stay with the font.
        subsetter = subset.Subsetter(subset.Options(layout_features=[], name_IDs=["*"]))
        subsetter.populate(unicodes=[*LATIN, *code_points])
        subsetter.subset(font)
        target.mkdir()
        # One regular weight: the variable font would draw hairlines.
        instantiateVariableFont(font, {"wght": 400}).save(target / FONT_FILE)

    entry = get_entry_path("fonts", get_chinese_font, sorted(code_points))
    return build_once(entry, build_subset) / FONT_FILE
