"""Puts an event in a line: who did what to whom, when and where.

The line is made of the article's own words, so that tense, voice, *not* and *may* stay as written.
The roles say which words belong to the event, and the parse how they hang together.
"""

from newsmill.words import CONDITIONS, Roles, Word, Words, spans_by_role
from schemas import Event

_CIRCUMSTANCES = ("ARGM-TMP", "ARGM-LOC", "ARGM-DIR", "ARGM-GOL", "ARGM-EXT", "ARGM-PRD")
_ONLY_AFTER = ("ARGM-MNR", "ARGM-PRD")  # Moved behind the verb, they would not read well.
_MOOD = ("ARGM-NEG", "ARGM-MOD")
# What follows one of these verbs or nouns is not stated as a fact.
_UNSURE = frozenset(
    """accusation allegation allege argue assume belief believe chance claim concern contend
    demand deny dispute doubt dream expect fear guess hope imagine insist possibility predict
    pretend propose recommend risk rumor rumour speculate speculation suggest suggestion suppose
    suspect suspicion think warn wish wonder worry""".split()  # noqa: SIM905
)
_INVERTED_CONDITIONS = ("had", "should", "were")  # *Had she stayed* is *if she had stayed*.
_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_OBJECTS = ("dobj", "dative", "attr", "acomp", "oprd", "xcomp", "ccomp")
_COMPLEMENTS = (*_OBJECTS, "prt", "agent", "npadvmod")
_AUXILIARIES = ("aux", "auxpass")
_RELATIVE_TAGS = ("WP", "WDT", "WRB")
_PREPOSITION_TAGS = ("IN", "TO")
_MOST_BETWEEN = 10  # Tokens shown between an infinitive and the word that governs it.
_FEW = 3  # So short a manner is worth telling, and so short a noun phrase says too little.


def phrase(words: Words, event: Event, brief: bool = False) -> str:
    """One line, without a full stop. Unless `brief`, a noun with few words gets its clause."""
    roles, head = spans_by_role(event), event.trigger.start
    # Only a verb takes a modal, whatever its tag: *will withdraw and exchange prisoners*.
    mistagged = event.modal and words.deps[head] in ("conj", "compound")
    if mistagged or (event.kind == "verbal" and words.deps[head] not in ("amod", "compound")):
        line = _clause(words, range(head, event.trigger.end), roles)
    else:
        thing = _thing(words, head, roles)
        line = _holding_clause(words, head, bare=len(thing) <= _FEW and not brief) or thing
    end = words.document.sentences[event.sentence].end
    asked = "?" in words.tokens[end - 2 : end] and line[-1] != "…"  # Perhaps before a quote mark.
    return words.line(line) + "?" * asked


def _clause(words: Words, trigger: range, roles: Roles) -> list[Word]:
    verb = trigger.start
    line, used = _opening(words, verb, roles)
    mood = [token for role, span in roles if role in _MOOD for token in span if token not in used]
    group = [*(token for token in mood if token < verb), *trigger]
    group += [token for token in words.children(verb, "neg") if token == trigger.stop]
    line += group
    used.update(group)
    doubt = _doubt(words, verb, used)
    rest = [(role, span) for role, span in roles if _is_told(words, role, span)]
    rest = [(role, span) for role, span in rest if span.start > verb or role not in _ONLY_AFTER]
    rest += [("", span) for span in _complements(words, trigger, [span for _, span in rest])]
    # An object that stood before the verb comes right after it, and such a time or place last.
    rest.sort(key=lambda item: (item[1].start < verb and "ARGM" in item[0], item[1].start))
    front: list[Word] = []
    start, moved = len(line), False
    for role, span in rest:
        if used.isdisjoint(span):
            told = [*_lost_preposition(words, role, span, roles), *words.trimmed(span)]
            moved = moved or span.start < verb
            if moved and "ARGM" in role and _holds_a_clause(words, line[start:]):
                front += [*told, ","]  # At the end it would seem to be that clause's.
            else:
                comma = line[-1] == span.start - 2 and words.tokens[span.start - 1] == ","
                line += [","] * comma + told
            used.update(span)
    return [*doubt, *front, *line]


def _holds_a_clause(words: Words, line: list[Word]) -> bool:
    tokens = (word for word in line if isinstance(word, int))
    return "…" in line or any(words.tags[t][:2] == "VB" and words.deps[t] != "amod" for t in tokens)


def _doubt(words: Words, verb: int, used: set[int]) -> list[Word]:
    """The *she denies that* or *there is no sign that* without which a clause would be a fact."""
    top = verb
    while words.heads[top] != top and (
        words.heads[top] in used or words.deps[top] in ("conj", "xcomp")
    ):
        if words.deps[top] == "conj" and words.children(top, *_SUBJECTS):
            break
        top = words.heads[top]
    head, marks = words.heads[top], words.children(top, "mark")
    if words.deps[top] not in ("ccomp", "acl") or (words.deps[top] == "acl" and not marks):
        return []
    denials = words.children(head, "neg")
    denials += [t for t in words.children(head, "det") if words.tokens[t].lower() == "no"]
    if not ((denials and head < top) or words.document.lemmas[head].lower() in _UNSURE):
        return []
    that = [mark for mark in marks if mark not in used and words.tokens[mark] == "that"]
    if not words.tags[head].startswith("VB"):
        return [*(token for token in words.noun_phrase(head) if token <= head), *that]
    opening, _ = _opening(words, head, words.roles.get(head, []))
    after = [token for token in words.children(head, "neg", "acomp") if token > head]
    return [*opening, head, *after, *that]


def _complements(words: Words, trigger: range, told: list[range]) -> list[range]:
    """What the verb is incomplete without, by the parse, and the roles leave out."""
    heads = words.children(trigger.start, *_COMPLEMENTS)
    heads += [token for token in words.children(trigger.start, "prep") if token == trigger.stop]
    spans = (words.stretch(head) for head in heads if head >= trigger.stop)
    return [span for span in spans if all(set(span).isdisjoint(other) for other in told)]


def _opening(words: Words, verb: int, roles: Roles) -> tuple[list[Word], set[int]]:
    """What comes before a verb, and the tokens that this accounts for."""
    first = verb  # In *was arrested and charged*, the second verb has the first's opening.
    while _shares_opening(words, first):
        first = words.heads[first]
    helpers = _helpers(words, first)
    if first != verb and "but" in [words.tokens[token] for token in words.children(first, "cc")]:
        # *Was not charged but released* denies only the first.
        helpers = [token for token in helpers if words.deps[token] in _AUXILIARIES]
    governor = _governor(words, first)
    if governor is not None:  # *He refused to resign* must not become *He resigned*.
        if words.tags[governor].startswith("VB"):
            line, used = _opening(words, governor, words.roles.get(governor, []))
        else:
            line = [token for token in words.noun_phrase(governor) if token < governor]
            used = set(words.noun_phrase(governor)) & set(range(governor))
        between = words.trimmed(range(governor + 1, first))
        if len(between) > _MOST_BETWEEN:
            between = ["…", *(helpers or words.trimmed([first - 1]))]
        return [*line, governor, *between], used | set(range(governor, first))

    subject = _subject(words, verb, first, roles)
    marks = [t for t in words.children(first, "mark") if words.tokens[t].lower() in CONDITIONS]
    line = [*marks, *words.trimmed(subject)]
    if words.deps[first] == "advcl" and helpers and subject and helpers[0] == subject[0] - 1:
        line = ["if"] * (words.tokens[helpers[0]].lower() in _INVERTED_CONDITIONS) + line
    if words.tags[first] == "VBG" and words.deps[first] == "advcl" and not helpers:
        if not subject:  # *He spoke, warning that* lends its subject.
            main = words.heads[first]
            subject = _subject(words, main, main, words.roles.get(main, []))
            line += words.trimmed(subject)
        line += ["…"] * bool(subject and subject[-1] != first - 1 and "…" not in line)
    if subject and not helpers and words.tags[first] == "VBN" and words.deps[first] == "acl":
        line.append("were" if words.tags[words.heads[first]] in ("NNS", "NNPS") else "was")
    if first != verb:
        helpers += _helpers(words, verb)
    helpers = [token for token in helpers if token not in subject]
    return line + helpers, {*marks, *subject, *helpers}


def _shares_opening(words: Words, verb: int) -> bool:
    head = words.heads[verb]
    if words.deps[verb] != "conj" or head >= verb or words.tags[head] != words.tags[verb]:
        return False
    return not words.children(verb, *_SUBJECTS, *_AUXILIARIES)


def _helpers(words: Words, verb: int) -> list[int]:
    """The auxiliaries, negations and adverbs that stand between a verb and its subject."""
    found = [token for token in words.children(verb, *_AUXILIARIES, "neg") if token < verb]
    start = min([*words.children(verb, *_SUBJECTS), *found, verb - 2])
    adverbs = [token for token in words.children(verb, "advmod") if start < token < verb]
    found += [token for token in adverbs if words.tags[token] not in _RELATIVE_TAGS]
    return sorted(token for helper in found for token in words.subtree(helper))


def _governor(words: Words, verb: int) -> int | None:
    """The earlier verb or noun on which an infinitive or a gerund depends."""
    infinitive = any(words.tags[token] == "TO" for token in words.children(verb, "aux"))
    bare = words.deps[verb] == "ccomp" and words.tags[verb] in ("VB", "VBG")
    bare = bare and not words.children(verb, *_AUXILIARIES)
    if not (infinitive or bare or words.deps[verb] in ("xcomp", "pcomp", "acomp")):
        return None
    if words.tokens[words.heads[verb]].lower() == "with" and words.children(verb, *_SUBJECTS):
        return None  # *With Romney promising* stands by itself.
    token = verb
    while words.heads[token] < token:
        token = words.heads[token]
        if words.tags[token].startswith(("VB", "NN")) and words.tokens[token] != "order":
            return token
    return None


def _subject(words: Words, verb: int, first: int, roles: Roles) -> list[int]:
    passive = words.tags[verb] == "VBN" and (
        bool(words.children(first, "auxpass")) or not words.children(first, "aux")
    )
    own = words.children(first, *_SUBJECTS)
    holder = first
    while not own and words.deps[holder] == "conj" and words.heads[holder] < holder:
        holder = words.heads[holder]
        own = words.children(holder, *_SUBJECTS)
    if words.deps[holder] in ("relcl", "acl") and (not own or _is_relative(words, own[:1])):
        own = [words.heads[holder]]
    spans = [
        (role, span)
        for role, span in roles
        if role in ("ARG0", "ARG1", "ARG2") and not _is_relative(words, span)
        if words.tags[span.start] != "IN" or words.deps[span.start] not in ("agent", "prep")
    ]
    before = [span for _, span in spans if span.start < verb]
    choices = [span for role, span in spans if role == "ARG0" and not passive and span in before]
    choices += [span for _, span in spans if own and own[0] in span]
    if not choices and own:
        return [
            t for t in words.noun_phrase(own[0], conjoined=True) if (t < verb) == (own[0] < verb)
        ]
    return list(next(iter(choices + before), []))


def _holding_clause(words: Words, noun: int, bare: bool) -> list[Word] | None:
    """A noun's clause, if the noun is `bare`, or its verb is light or has a *not* or a *may*."""
    top = words.heads[noun] if words.deps[noun] == "pobj" else noun
    while bare and words.deps[top] == "prep" and words.tags[words.heads[top]].startswith("NN"):
        top = words.heads[top]
        top = words.heads[top] if words.deps[top] == "pobj" else top
    verb = words.heads[top]
    if verb == top or not words.tags[verb].startswith("VB"):
        return None
    hedged = words.children(verb, "neg") or "MD" in [words.tags[t] for t in _helpers(words, verb)]
    if not (hedged or bare) and (verb in words.roles or words.children(noun, "prep", "acl")):
        return None
    roles = words.roles.get(verb, [])
    if not any(noun in span and _is_told(words, role, span) for role, span in roles):
        roles = [*roles, ("ARGM-LOC" if top < verb else "ARG2", words.stretch(top))]
    line = _clause(words, range(verb, verb + 1), roles)
    return line if noun in line else None


def _thing(words: Words, noun: int, roles: Roles) -> list[Word]:
    """A noun's own phrase, and then the roles that lie outside it."""
    head = noun
    while words.deps[head] in ("amod", "compound", "nmod") and words.heads[head] > head:
        head = words.heads[head]
    used = set(words.noun_phrase(head))
    if len(used) <= _FEW:  # *A raid that lasted minutes*
        used.update(t for clause in words.children(head, "relcl") for t in words.subtree(clause))
    line = words.trimmed(used, keep=head)
    for role, span in sorted(roles, key=lambda item: ("ARGM" in item[0], item[0] == "ARG0")):
        if _is_told(words, role, span) and used.isdisjoint(span):
            if words.tags[span.start] not in _PREPOSITION_TAGS:
                line += {"ARG0": ["by"], "ARG1": ["of"]}.get(role, [])
            line += words.trimmed(span)
    return line


def _is_told(words: Words, role: str, span: range) -> bool:
    if role.startswith("R-") or _is_relative(words, span):
        return False
    role = role.removeprefix("C-")
    if role == "ARGM-MNR":
        return len(span) <= _FEW
    if role == "ARGM-PRD" and words.tags[span.start] == "VBG":
        return False  # Another event.
    conditional = words.tokens[span.start].lower() in CONDITIONS
    return "ARGM" not in role or role in _CIRCUMSTANCES + _MOOD or conditional


def _is_relative(words: Words, tokens: range | list[int]) -> bool:
    """Whether they are only a relative pronoun, perhaps after a preposition."""
    return len(tokens) <= 2 and words.tags[tokens[-1]] in _RELATIVE_TAGS


def _lost_preposition(words: Words, role: str, span: range, roles: Roles) -> list[Word]:
    """*The town where he lived* and *the man to whom she wrote* keep it in the pronoun."""
    for other, pronoun in roles:
        if other == f"R-{role}" and words.tags[span.start] not in _PREPOSITION_TAGS:
            if len(pronoun) > 1 and words.tags[pronoun.start] in _PREPOSITION_TAGS:
                return [pronoun.start]
            return ["in"] if role == "ARGM-LOC" else []
    return []
