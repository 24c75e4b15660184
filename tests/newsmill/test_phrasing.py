import pytest

from newsmill.analysis import rank_events
from tests.invented import event, parsed

# What is told, the sentence as word/TAG/dependency/head, the trigger and its roles.
CASES = {
    "Police arrested a guard in Corvale on Monday": (
        "On/IN/prep/arrested Monday/NNP/pobj/On ,/,/punct/arrested police/NNS/nsubj/arrested "
        "arrested/VBD/ROOT/arrested a/DT/det/guard guard/NN/dobj/arrested in/IN/prep/arrested "
        "Corvale/NNP/pobj/in ././punct/arrested",
        "arrested",
        {"ARGM-TMP": "On Monday", "ARG0": "police", "ARG1": "a guard", "ARGM-LOC": "in Corvale"},
    ),
    "He may not be arrested by police": (
        "However/RB/advmod/arrested he/PRP/nsubjpass/arrested may/MD/aux/arrested "
        "not/RB/neg/arrested be/VB/auxpass/arrested arrested/VBN/ROOT/arrested "
        "by/IN/agent/arrested police/NNS/pobj/by",
        "arrested",
        {"ARGM-DIS": "However", "ARG1": "he", "ARGM-MOD": "may", "ARGM-NEG": "not"}
        | {"ARG0": "by police"},
    ),
    "She no longer works": (
        "She/PRP/nsubj/works no/RB/neg/longer longer/RBR/advmod/works works/VBZ/ROOT/works",
        "works",
        {"ARG0": "She", "ARGM-NEG": "no longer"},
    ),
    "He was never charged with arson": (
        "He/PRP/nsubjpass/held was/VBD/auxpass/held never/RB/neg/held held/VBN/ROOT/held "
        "or/CC/cc/held charged/VBN/conj/held with/IN/prep/charged arson/NN/pobj/with",
        "charged",
        {"ARG1": "He", "ARGM-NEG": "never", "ARG2": "with arson"},
    ),
    "He was released": (
        "He/PRP/nsubjpass/charged was/VBD/auxpass/charged not/RB/neg/charged "
        "charged/VBN/ROOT/charged but/CC/cc/charged released/VBN/conj/charged",
        "released",
        {"ARG1": "He"},
    ),
    "The pilot survived": (
        "The/DT/det/pilot pilot/NN/nsubj/spoke ,/,/punct/pilot who/WP/nsubj/survived "
        "survived/VBD/relcl/pilot spoke/VBD/ROOT/spoke",
        "survived",
        {"ARG0": "The pilot", "R-ARG0": "who"},
    ),
    "Thieves stole the car": (
        "The/DT/det/car car/NN/nsubj/burned that/WDT/dobj/stole thieves/NNS/nsubj/stole "
        "stole/VBD/relcl/car burned/VBD/ROOT/burned",
        "stole",
        {"ARG1": "The car", "R-ARG1": "that", "ARG0": "thieves"},
    ),
    "She wrote to the judge": (
        "The/DT/det/judge judge/NN/ROOT/judge to/IN/prep/wrote whom/WP/pobj/to she/PRP/nsubj/wrote "
        "wrote/VBD/relcl/judge",
        "wrote",
        {"ARG2": "The judge", "R-ARG2": "to whom", "ARG0": "she"},
    ),
    "Two miners were rescued on Friday": (
        "Two/CD/nummod/miners miners/NNS/nsubj/spoke rescued/VBN/acl/miners on/IN/prep/rescued "
        "Friday/NNP/pobj/on spoke/VBD/ROOT/spoke",
        "rescued",
        {"ARG1": "Two miners", "ARGM-TMP": "on Friday"},
    ),
    "The mayor refused to resign": (
        "The/DT/det/mayor mayor/NN/nsubj/refused refused/VBD/ROOT/refused to/TO/aux/resign "
        "resign/VB/xcomp/refused",
        "resign",
        {"ARG0": "The mayor"},
    ),
    "He was cleared of stealing cars": (
        "He/PRP/nsubjpass/cleared was/VBD/auxpass/cleared cleared/VBN/ROOT/cleared "
        "of/IN/prep/cleared stealing/VBG/pcomp/of cars/NNS/dobj/stealing",
        "stealing",
        {"ARG0": "He", "ARG1": "cars"},
    ),
    "If the dam breaks": (
        "If/IN/mark/breaks the/DT/det/dam dam/NN/nsubj/breaks breaks/VBZ/advcl/flee "
        "we/PRP/nsubj/flee flee/VBP/ROOT/flee",
        "breaks",
        {"ARG1": "the dam"},
    ),
    "If she had stayed": (
        "Had/VBD/aux/stayed she/PRP/nsubj/stayed stayed/VBN/advcl/won we/PRP/nsubj/won "
        "won/VBD/ROOT/won",
        "stayed",
        {"ARG1": "she"},
    ),
    "Ann Lee pleaded guilty": (
        "Ann/NNP/compound/Lee Lee/NNP/nsubj/pleaded ,/,/punct/Lee 34/CD/appos/Lee ,/,/punct/Lee "
        "pleaded/VBD/ROOT/pleaded guilty/JJ/oprd/pleaded",
        "pleaded",
        {"ARG0": "Ann Lee, 34,"},
    ),
    "A raid on the farm by police": (
        "Police/NNS/nsubj/led led/VBD/ROOT/led a/DT/det/raid raid/NN/dobj/led on/IN/prep/raid "
        "the/DT/det/farm farm/NN/pobj/on",
        "raid",
        {"ARG0": "Police", "ARG1": "on the farm"},
    ),
    "Police did not make any arrests": (
        "Police/NNS/nsubj/make did/VBD/aux/make not/RB/neg/make make/VB/ROOT/make "
        "any/DT/det/arrests arrests/NNS/dobj/make",
        "arrests",
        {"ARG0": "Police"},
    ),
    "A raid that lasted minutes": (
        "A/DT/det/raid raid/NN/ROOT/raid that/WDT/nsubj/lasted "
        "lasted/VBD/relcl/raid minutes/NNS/npadvmod/lasted",
        "raid",
        {},
    ),
    "It was not murder": (
        "It/PRP/nsubj/was was/VBD/ROOT/was not/RB/neg/was murder/NN/attr/was",
        "murder",
        {},
    ),
    "The rebels declared victory": (
        "The/DT/det/rebels rebels/NNS/nsubj/declared declared/VBD/ROOT/declared "
        "victory/NN/dobj/declared",
        "victory",
        {},
    ),
    "They deny that he stole it": (
        "They/PRP/nsubj/deny deny/VBP/ROOT/deny that/IN/mark/stole he/PRP/nsubj/stole "
        "stole/VBD/ccomp/deny it/PRP/dobj/stole",
        "stole",
        {"ARG0": "he", "ARG1": "it"},
    ),
    "Prosecutors allege he lied": (
        "He/PRP/nsubj/lied lied/VBD/ccomp/allege ,/,/punct/allege prosecutors/NNS/nsubj/allege "
        "allege/VBP/ROOT/allege",
        "lied",
        {"ARG0": "He"},
    ),
    "No sign that he fled": (
        "We/PRP/nsubj/saw saw/VBD/ROOT/saw no/DT/det/sign sign/NN/dobj/saw that/IN/mark/fled "
        "he/PRP/nsubj/fled fled/VBD/acl/sign",
        "fled",
        {"ARG0": "he"},
    ),
    "He fled": (
        "Police/NNS/nsubj/said said/VBD/ROOT/said he/PRP/nsubj/fled fled/VBD/ccomp/said",
        "fled",
        {"ARG0": "he"},
    ),
    "The mayor will resign?": (
        "Will/MD/aux/resign the/DT/det/mayor mayor/NN/nsubj/resign resign/VB/ROOT/resign "
        "?/./punct/resign",
        "resign",
        {"ARGM-MOD": "Will", "ARG0": "the mayor"},
    ),
    "On Monday, she vowed to resign": (
        "She/PRP/nsubj/vowed on/IN/prep/vowed Monday/NNP/pobj/on vowed/VBD/ROOT/vowed "
        "to/TO/aux/resign resign/VB/xcomp/vowed",
        "vowed",
        {"ARG0": "She", "ARGM-TMP": "on Monday", "ARG1": "to resign"},
    ),
    "The storm … killing two": (
        "The/DT/det/storm storm/NN/nsubj/hit hit/VBD/ROOT/hit ,/,/punct/hit killing/VBG/advcl/hit "
        "two/CD/dobj/killing",
        "killing",
        {"ARG1": "two"},
    ),
}


@pytest.mark.parametrize("told", CASES)
def test_an_event_reads_as_who_did_what(told):
    analysis, trigger, roles = CASES[told]
    kind = "nominal" if f"{trigger}/NN" in analysis else "verbal"
    document = parsed(analysis, event(trigger, None, roles, kind=kind))
    assert [e.text for e in rank_events(document, [(0, 1.0)])] == [told]


def test_a_lemma_gets_one_line_which_is_its_best_mentions():
    document = parsed(
        "Ann/NNP/nsubj/wins wins/VBZ/ROOT/wins Bob/NNP/nsubj/won won/VBD/ccomp/wins "
        "Cy/NNP/nsubj/lost lost/VBD/ccomp/won",
        event("wins", "win"),
        event("won", "win", {"ARG1": "Cy lost"}),
        event("lost", "lose"),
    )
    ranked = rank_events(document, [(1, 0.9), (0, 0.8), (2, 0.1)])
    assert [(e.index, e.lemma, e.score) for e in ranked] == [(1, "win", 0.9), (2, "lose", 0.1)]
    assert (str(ranked[1]), ranked[1].trigger) == ("Cy lost", document.events[2].trigger)


def test_a_noun_does_not_repeat_its_verbs_line():
    document = parsed(
        "A/DT/det/fire fire/NN/nsubj/spread spread/VBD/ROOT/spread",
        event("fire", kind="nominal"),
        event("spread", None, {"ARG1": "A fire"}),
    )
    assert [*map(str, rank_events(document, [(0, 0.9), (1, 0.8)]))] == ["A fire", "A fire spread"]
    assert [*map(str, rank_events(document, [(0, 0.9)]))] == ["A fire spread"]


def test_every_event_of_the_sample_keeps_its_trigger_negation_and_modal(documents):
    for document in documents:
        for index, mention in enumerate(document.events):
            (told,) = rank_events(document, [(index, 0.0)])
            mood = [a for a in mention.arguments or [] if a.role in ("ARGM-NEG", "ARGM-MOD")]
            for span in (mention.trigger, *mood):
                assert document.span_text(span).lower() in told.text.lower()
