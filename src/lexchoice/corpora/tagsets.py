"""Three Chinese tag sets mapped to one: Universal Dependencies' parts of speech, and CLF."""


def _invert(**groups: str) -> dict[str, str]:
    return {tag: common for common, tags in groups.items() for tag in tags.split()}


PEKING = _invert(
    CLF="q",
    NOUN="n Ng vn an j k s",
    PROPN="nr ns nt nz nx",
    TIME="t Tg",
    VERB="v Vg",
    ADJ="a Ag b Bg z",
    IDIOM="i l",
    ADV="d Dg ad vd",
    NUM="m Mg",
    PRON="r Rg",
    ADP="p",
    LOC="f",
    CCONJ="c",
    PART="u y Yg e o h",
    PUNCT="w",
)


def convert_peking_tag(tag: str) -> str:
    """Later editions refine a tag by adding letters: `qe` is a `q`, and `nrf` an `nr`."""
    return PEKING.get(tag[:2]) or PEKING.get(tag[0].lower(), "X")


PENN = _invert(
    CLF="M",
    NOUN="NN",
    PROPN="NR FW",
    TIME="NT",
    VERB="VV VC VE",
    ADJ="VA JJ",
    ADV="AD",
    NUM="CD OD",
    PRON="PN DT",
    ADP="P BA LB SB",
    LOC="LC",
    CCONJ="CC CS",
    PART="DEC DEG DER DEV AS SP ETC MSP IJ ON",
    PUNCT="PU",
)

UNIVERSAL = {"DET": "PRON", "AUX": "VERB", "CONJ": "CCONJ", "SCONJ": "CCONJ", "SYM": "PUNCT"}
