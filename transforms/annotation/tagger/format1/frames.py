"""Chooses an event's FrameNet frame among those of its lexical unit."""

from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from transforms.annotation.sentence import Sentence
from transforms.annotation.tagger import settings as files
from transforms.annotation.tagger.lexicon import Lexicon, load_lexicon, unit_name
from transforms.annotation.tagger.roles import Floats
from transforms.annotation.tagger.tagger import Predicate
from transforms.annotation.tagger.triggers import is_verb, particle_of
from transforms.support import storage

# Other particles change the sense: *carry out* is not a kind of carrying.
_PLAIN_DIRECTIONS = frozenset(["away", "back", "around", "along", "together", "ahead", "past"])
# Of the frames that no verb evokes, those that can be events or situations. The rest are things.
_NOUN_EVENTS = """
    Addiction Alliance Arson Attempt_obtain_food_scenario Being_at_risk Being_in_captivity
    Being_necessary Being_obligated Cause_proliferation_in_number Chaos Clemency Commerce_scenario
    Commercial_transaction Difficulty Emergency Emergency_fire Event_instance Fighting_activity
    Health_response History Individual_history Intoxication Medical_interaction_scenario Offenses
    Opportunity Point_of_dispute Prank Predicament Presence Process Project Public_services
    Responsibility Revolution Risky_situation Scarcity Social_event_collective Sounds
    Suicide_attack Terrorism Text Trial Violence Vocalizations
"""


def sense_rows(lexicon: Lexicon) -> dict[str, slice]:
    """For each ambiguous unit, its senses' rows in the head's weights."""
    rows, start = {}, 0
    for unit, senses in lexicon.items():
        if len(senses) > 1:
            rows[unit] = slice(start, start + len(senses))
            start += len(senses)
    return rows


class Format1FrameChooser:
    """A linear classifier on the trigger's vector, for each ambiguous lexical unit."""

    def __init__(self, folder: str) -> None:
        self.lexicon = load_lexicon(folder)
        self._rows = sense_rows(self.lexicon)
        head = safetensors.numpy.load(storage.read_bytes(f"{folder}/{files.FORMAT_1_FRAMES}"))
        self._weights = head["weights"] * head["scales"][:, None]  # [senses, vector size]
        self._biases = head["biases"]
        verbs = (senses for unit, senses in self.lexicon.items() if unit.endswith(".v"))
        self._events = {sense.frame for unit in verbs for sense in unit} | {*_NOUN_EVENTS.split()}

    def choose(self, events: Sequence[tuple[Sentence, Predicate]]) -> list[tuple[str | None, None]]:
        """Each event's frame, with no confidence."""
        return [(self._frame_of(sentence, p.token, p.vector), None) for sentence, p in events]

    def choose_listed(
        self, events: Sequence[tuple[Sentence, Predicate]], units: Sequence[str]
    ) -> list[str]:
        """For each target, the likeliest of the frames that FrameNet lists for its unit."""
        return [self._rank(unit, p.vector)[0] for (_, p), unit in zip(events, units, strict=True)]

    def _frame_of(self, sentence: Sentence, token: int, vector: Floats) -> str | None:
        """An event's frame. FrameNet knows *race* only as a kind of people, so that gets none."""
        unit = self._unit_of(sentence, token)
        ranked = self._rank(unit, vector) if unit else []
        return next((frame for frame in ranked if frame in self._events), None)

    def _unit_of(self, sentence: Sentence, token: int) -> str | None:
        """The longest lexical unit that a trigger heads, or `None` if FrameNet lacks it."""
        lemma, words = sentence.lemmas[token], sentence.words
        if is_verb(sentence, token):
            pos, particle = "v", particle_of(sentence, token)
            forms = [" ".join([lemma, *words[token + 1 : token + end]]) for end in (3, 2)]
            if particle is not None:
                forms.append(f"{lemma} {words[particle]}")
            if particle is None or words[particle].lower() in _PLAIN_DIRECTIONS:
                forms.append(lemma)
        else:
            pos = "n"
            forms = [" ".join([*words[max(0, token - 1) : token], lemma]), lemma, words[token]]
        units = (unit_name(form, pos) for form in forms)
        return next((unit for unit in units if unit in self.lexicon), None)

    def _rank(self, unit: str, vector: Floats) -> list[str]:
        """The unit's frames, from the likeliest in the context that `vector` encodes."""
        senses, rows = self.lexicon[unit], self._rows.get(unit)
        if rows is None:
            return [senses[0].frame]
        scores = self._weights[rows] @ vector + self._biases[rows]
        return [senses[index].frame for index in np.argsort(-scores, kind="stable")]
