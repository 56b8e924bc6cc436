import numpy as np

from lexchoice.models.chinese.inventory import count_traditional_excess


def test_only_characters_of_one_script_decide_the_script():
    excesses = [
        count_traditional_excess(text) for text in ("這書", "这书", "一人", "台灣", "只有台北")
    ]
    assert list(np.sign(excesses)) == [1, -1, 0, 1, 0]
