from lexchoice.classifiers.inventory import CLASSIFIERS, build_inventory


def test_frequently_tagged_words_join_the_inventory_except_dates_symbols_and_reduplications():
    tagged_words = ["摊子", "垛", "年代", "℃", "种种"] * 5 + ["拖拉机"] * 4
    assert build_inventory(tagged_words) - CLASSIFIERS == {"摊子", "垛"}
