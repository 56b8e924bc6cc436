# ruff: noqa: F811

import pytest

import lexchoice
from lexchoice.models.chinese.lexicons import spell_nouns
from tests.models.chinese.fixtures import config, replace_cedict, small_cedict  # noqa: F401


def test_lookup(config):
    assert lexchoice.lookup("河", config).to_numpy().tolist() == [
        ["河", "条", "tiáo", 27, True],
        ["河", "道", "dào", 0, True],
    ]
    assert set(lexchoice.lookup("條", config)["noun"]) == {"河", "魚", "路"}
    assert lexchoice.lookup("年", config).iloc[0].tolist()[:3] == ["年", "none", ""]
    with pytest.raises(lexchoice.LexchoiceError, match="Give 山 to `classifier`"):
        lexchoice.lookup("山", config)


def test_traditional_nouns_are_dictionary_headwords(monkeypatch):
    entries = """\
鍾 钟 [zhong1] /goblet/
鐘 钟 [zhong1] /clock/CL:座[zuo4]/
表 表 [biao3] /form/
錶 表 [biao3] /watch/
懷錶 怀表 [huai2 biao3] /pocket watch/CL:塊|块[kuai4]/
面 面 [mian4] /face/
麵 面 [mian4] /noodles/
"""
    replace_cedict(monkeypatch, entries)
    pairs = [("钟", "只"), ("表", "块"), ("表", "张"), ("面", "碗"), ("面", "个"), ("马", "匹")]
    assert "".join(spell_nouns(pairs)) == "鐘錶表麵面馬"
