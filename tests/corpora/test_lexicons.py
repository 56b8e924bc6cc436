import gzip

from lexchoice.corpora import (
    lexicons,
)
from lexchoice.corpora.files import File
from tests.corpora.readers import read_rows


def test_both_hownet_formats_agree():
    glossary = "作家    \tN  \thuman|人,#occupation|职位\n"
    licensed = (
        "NO.=1\r\nW_C=作家\r\nG_C=N [zuo4 jia1]\r\nE_C=\r\nW_E=writer\r\nG_E=N\r\n"
        "DEF=human|人,#occupation|职位\r\n\r\n"
    )
    expected = [{"word": "作家", "tag": "N", "definition": "human|人,#occupation|职位"}]
    assert (
        read_rows(lexicons.read_hownet, glossary)
        == read_rows(lexicons.read_hownet, licensed)
        == expected
    )


def test_later_hownet_is_put_in_the_glossarys_notation():
    record = (
        "NO.=7\nW_C=画家\nG_C=noun [hua4 jia1]\nS_C=\nW_E=painter\n"
        'DEF={human|人:HostOf={Occupation|职位},belong="Far East|远东",{draw|画:agent={~}}}\n'
    )
    [row] = read_rows(lexicons.read_hownet, record)
    assert (row["tag"], row["definition"]) == ("N", "human|人,Occupation|职位,FarEast|远东,draw|画")


def test_cedict_gives_classifiers_in_order_with_their_forms_and_readings():
    lines = (
        "書 书 [shu1] /volume/CL:本[ben3], 冊|册[ce4]/other[x]/\r\n"
        "桿 杆 [gan3] /rod/classifier for rifles/\r\n"
        "量詞 量词 [liang4 ci2] /classifier (in grammar)/measure word/\r\n"
    )
    [table] = lexicons.read_cedict([File("c.gz", gzip.compress(lines.encode()))])
    assert [list(row.values()) for row in table.to_pylist()] == [
        ["书", "本", "本", "ben3", ""],
        ["书", "册", "冊", "ce4", ""],
        ["", "杆", "桿", "gan3", "classifier for rifles"],
        ["书", "", "書", "shu1", ""],
        ["杆", "", "桿", "gan3", ""],
        ["量词", "", "量詞", "liang4 ci2", ""],
    ]
