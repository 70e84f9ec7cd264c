"""The same two sentences in every layout. Columns are aligned with blanks, for reading."""

from clar_allennlp.corpus import Argument, Frame


def tabbed(text):
    lines = text.strip("\n").split("\n")
    rows = [line if line.startswith("#") else "\t".join(line.split()) for line in lines]
    return "\n".join(rows) + "\n\n"


WORDS = [["Hallo"], ["Jörg", "will", "schlafen"]]
FRAMES = [
    [],
    [
        Frame(1, "wollen.01", [Argument("A0", 0), Argument("A1", 2)]),
        Frame(2, "schlafen.01", [Argument("A0", 0)]),
    ],
]

CONLL2009 = tabbed("""
1 Hallo    hallo    hallo    INTJ  INTJ _        _ 0 0 root  root  _ _

1 Jörg     Jörg     jörg     PROPN NOUN Case=Nom _ 2 3 nsubj obj   _ _           A0 A0
2 will     wollen   wollen   VERB  AUX  _        _ 0 0 root  root  Y wollen.01   _  _
3 schlafen schlafen schlafen VERB  VERB _        _ 2 2 xcomp xcomp Y schlafen.01 A1 _
""")

CONLLU = tabbed("""
# sent_id = a
1 Hallo    hallo    INTJ  ITJ _        0 root  _ _

# sent_id = b
1 Jörg     Jörg     PROPN NE  Case=Nom 2 nsubj _ _
2 will     wollen   VERB  VM  _        0 root  _ _
3 schlafen schlafen VERB  VV  _        2 xcomp _ _
""")

UP_ENGLISH = tabbed("""
1   Hallo    hallo    INTJ  ITJ _        0 root  0:root  _ _

# text = Jörg will schlafen
1   Jörg     Jörg     PROPN NE  Case=Nom 2 nsubj 2:nsubj _ _           A0 A0
2   will     wollen   VERB  VM  _        0 root  0:root  _ wollen.01   V  C-V
2.1 gehen    gehen    VERB  VV  _        _ _     2:xcomp _
3   schlafen schlafen VERB  VV  _        2 xcomp 2:xcomp _ schlafen.01 A1 V
""")

UP1 = tabbed("""
1   Hallo    hallo    INTJ  ITJ _        0 root  _ _

1-2 Jörgwill _        _     _   _        _ _     _ _
1   Jörg     Jörg     PROPN NE  Case=Nom 2 nsubj _ _           A0 A0
2   will     wollen   VERB  VM  _        0 root  Y wollen.01   _  _
3   schlafen schlafen VERB  VV  _        2 xcomp Y schlafen.01 A1 _
""")

FINNISH = tabbed("""
1 Hallo    hallo    INTJ  I _        0 root  _                            _

1 Jörg     Jörg     PROPN N Case=Nom 2 nsubj 2:PBArg_0|3:nsubj|3:PBArg_0  _
2 will     wollen   VERB  V _        0 root  _          PBSENSE=wollen.01
3 schlafen schlafen VERB  V _        2 xcomp 2:PBArg_1  PBSENSE=schlafen.01|SpaceAfter=No
""")

UP2 = tabbed("""
# global.columns = ID UP:PRED UP:ARGHEADS UP:ARGSPANS
# sent_id = a
1 _           _         _

# sent_id = b
1 _           _         _
2 wollen.01   A1:3|A0:1 A1:2-3|A0:1-1
3 schlafen.01 A0:1      _
""")

UP2_MERGED = tabbed("""
# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC UP:PRED UP:ARGHEADS UP:ARGSPANS
# sent_id = a
1 Hallo    hallo    INTJ  ITJ _        0 root  _ _ _           _         _

# sent_id = b
1 Jörg     Jörg     PROPN NE  Case=Nom 2 nsubj _ _ _           _         _
2 will     wollen   VERB  VM  _        0 root  _ _ wollen.01   A0:1|A1:3 _
3 schlafen schlafen VERB  VV  _        2 xcomp _ _ schlafen.01 A0:1      _
""")  # noqa: E501

MISC = tabbed("""
# sent_id = a
1 Hallo    hallo    INTJ  ITJ _        0 root  _ Srl=NoPredicate

# sent_id = b
1 Jörg     Jörg     PROPN NE  Case=Nom 2 nsubj _ SrlRoles=2:A0,3:A0
2 will     wollen   VERB  VM  _        0 root  _ SrlSense=wollen.01
3 schlafen schlafen VERB  VV  _        2 xcomp _ SrlSense=schlafen.01|SrlRoles=2:A1
""")

WITH_FILLPRED = tabbed("""
1 Hallo    hallo    INTJ  ITJ _        0 root  _ _ _ _

1 Jörg     Jörg     PROPN NE  Case=Nom 2 nsubj _ _ _ _           A0 A0
2 will     wollen   VERB  VM  _        0 root  _ _ Y wollen.01   _  _
3 schlafen schlafen VERB  VV  _        2 xcomp _ _ Y schlafen.01 A1 _
""")

OWN_COLUMNS = tabbed("""
# global.columns = MY:ID MY:FORM MY:UPOS NAME:TYPE GOLD:PRED GOLD:ARGHEADS
1 Hallo    INTJ  *      _           _

1 Jörg     PROPN person _           _
2 will     VERB  *      wollen.01   A0:1|A1:3
3 schlafen VERB  *      schlafen.01 A0:1
""")

JSONL = (
    '{"words": ["Hallo"], "frames": []}\n'
    '{"words": ["Jörg", "will", "schlafen"], "frames": ['
    '{"predicate": 1, "sense": "wollen.01", "arguments": '
    '[{"role": "A0", "head": 0}, {"role": "A1", "head": 2}]}, '
    '{"predicate": 2, "sense": "schlafen.01", "arguments": [{"role": "A0", "head": 0}]}]}\n'
)

# Its rows end at FILLPRED, and it has no gold columns.
BLIND = tabbed("""
1 Hallo    _ hallo    _ INTJ _ _ _ 0 _ root  _

1 Jörg     _ jörg     _ NOUN _ _ _ 2 _ nsubj _
2 will     _ wollen   _ AUX  _ _ _ 0 _ root  Y
3 schlafen _ schlafen _ VERB _ _ _ 2 _ xcomp Y
""")
