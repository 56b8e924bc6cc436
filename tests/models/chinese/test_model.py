from lexchoice.models.chinese.model import load_model, spell_classifier


def test_the_shipped_model_knows_real_classifiers_and_their_readings():
    model = load_model("best", None)
    assert {"次", "天", "些", "公斤"} <= set(model.predictor.classes)
    assert not {"项次", "拖拉机", "着"} & set(model.predictor.classes)
    spellings = [
        spell_classifier(model.spellings, name, "", True)
        for name in ["幢", "打", "点儿", "斗", "出"]
    ]
    assert spellings == [
        ("幢", "zhuàng"),
        ("打", "dá"),
        ("點兒", "diǎnr"),
        ("斗", "dǒu"),
        ("齣", "chū"),
    ]
    several_readings = [
        spell_classifier(model.spellings, name, "", True) for name in ["载", "溜", "肚子", "坛"]
    ]
    assert several_readings == [("載", "zǎi"), ("溜", "liù"), ("肚子", "dùzi"), ("罈", "tán")]
    assert spell_classifier(model.spellings, "通", "电话", False) == ("通", "tōng")
    assert spell_classifier(model.spellings, "杆", "枪", False) == ("杆", "gǎn")
