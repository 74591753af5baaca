"""The Universal part of speech that each tag of the common Chinese tag sets stands for."""

OUTSIDE = "O"  # a names stage gives this tag to the text between names
NAME_OF_TAG = {"nr": "PER", "ns": "LOC", "nt": "ORG", "nw": "WORK"}  # People's Daily's and jieba's
QUANTITIES = ("DATE", "TIME", "MONEY", "PERCENT")  # the entities that name nothing

# People's Daily (PKU) tags with jieba's additions, then Chinese Treebank tags and the labels of
# names, which a dictionary may use as tags.
_TAGS_OF = {
    "ADJ": ("a ag Ag b Bg z zg", "JJ VA"),
    "ADP": ("f p", "P LC BA LB SB"),
    "ADV": ("ad d df dg Dg vd", "AD"),
    "AUX": ("ug ul uz", "AS VC"),
    "CCONJ": ("c", "CC"),
    "DET": ("", "DT"),
    "INTJ": ("e o", "IJ ON"),
    "NOUN": ("an g j n na ng Ng q s t tg Tg vn vvn", "M NN NT"),
    "NUM": ("m mg Mg mq", "CD OD"),
    "PART": ("h k u ud uj uv y Yg", "DEC DEG DER DEV ETC MSP SP"),
    "PRON": ("r rg Rg rr rz", "PN"),
    "PROPN": ("nr nrfg nrt ns nt nz", "NR PER PERSON LOC GPE ORG WORK"),
    "PUNCT": ("w", "PU"),
    "SCONJ": ("", "CS"),
    "SYM": ("", ""),
    "VERB": ("i l v vg Vg vi vq", "VE VV"),
    "X": ("eng nx x", "FW"),
}
_UPOS_OF = {tag: upos for upos, sets in _TAGS_OF.items() for tag in (upos, *" ".join(sets).split())}

# What a dictionary line may end in, whichever model reads it. X is more often part of a name.
COMMON_TAGS = (
    *(upos for upos in _TAGS_OF if upos != "X"),
    *(tag for pku, _ in _TAGS_OF.values() for tag in pku.split()),
)


def upos_of(tag: str) -> str:
    """Map any tag to a Universal one; X when nothing is known of it."""
    # A finer PKU-style tag extends a coarser one by a letter: nrf is a kind of nr, and rr of r.
    return _UPOS_OF.get(tag) or (tag.islower() and _UPOS_OF.get(tag[:-1])) or "X"
