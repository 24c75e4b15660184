"""Puts an event in a line: who did what to whom, when and where.

The line is made of the article's own words, so that tense, voice, *not* and *may* stay as written.
The roles say which words belong to the event, and the parse how they hang together.
"""

from newsmill.words import Word, Words
from schemas import Event
from schemas.roles import roles_of

Roles = list[tuple[str, range]]

_CIRCUMSTANCES = ("ARGM-TMP", "ARGM-LOC", "ARGM-DIR", "ARGM-GOL", "ARGM-EXT", "ARGM-PRD")
_MOOD = ("ARGM-NEG", "ARGM-MOD")
_CONDITIONS = ("if", "unless", "whether")
_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_COMPLEMENTS = ("prt", "dobj", "dative", "attr", "acomp", "oprd", "xcomp", "ccomp", "agent")
_AUXILIARIES = ("aux", "auxpass")
_RELATIVE_TAGS = ("WP", "WDT", "WRB")
_PREPOSITION_TAGS = ("IN", "TO")
_MOST_BETWEEN = 10  # Tokens shown between an infinitive and the word that governs it.


def phrase(words: Words, event: Event) -> str:
    """One line, without a full stop."""
    roles = [(role, range(span.start, span.end)) for role, span in roles_of(event)]
    head = event.trigger.start
    if event.kind == "verbal" and words.deps[head] not in ("amod", "compound"):
        return words.line(_clause(words, range(head, event.trigger.end), roles))
    return words.line(_holding_clause(words, head) or _thing(words, head, roles))


def _clause(words: Words, trigger: range, roles: Roles) -> list[Word]:
    verb = trigger.start
    line, used = _opening(words, verb, roles)
    mood = [token for role, span in roles if role in _MOOD for token in span if token not in used]
    group = [*(token for token in mood if token < verb), *trigger]
    line += group
    used.update(group)
    rest = [(role, span) for role, span in roles if _is_told(words, role, span)]
    rest += [("", span) for span in _complements(words, trigger, [span for _, span in rest])]
    # An object that stood before the verb comes right after it, and such a time or place last.
    rest.sort(key=lambda item: (item[1].start < verb and "ARGM" in item[0], item[1].start))
    for role, span in rest:
        if used.isdisjoint(span):
            line += [*_lost_preposition(words, role, span, roles), *words.trimmed(span)]
            used.update(span)
    return line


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
            line, used = _opening(words, governor, [])
        else:
            line = [token for token in words.noun_phrase(governor) if token < governor]
            used = set(words.noun_phrase(governor)) & set(range(governor))
        between = words.trimmed(range(governor + 1, first))
        if len(between) > _MOST_BETWEEN:
            between = ["…", *(helpers or words.trimmed([first - 1]))]
        return [*line, governor, *between], used | set(range(governor, first))

    subject = _subject(words, verb, first, roles)
    marks = [t for t in words.children(first, "mark") if words.tokens[t].lower() in _CONDITIONS]
    line = [*marks, *words.trimmed(subject)]
    if subject and not helpers and words.tags[first] == "VBN" and words.deps[first] == "acl":
        line.append("were" if words.tags[words.heads[first]] in ("NNS", "NNPS") else "was")
    if first != verb:
        helpers += _helpers(words, verb)
    helpers = [token for token in helpers if token not in subject]
    return line + helpers, {*subject, *helpers}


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
    if not (infinitive or bare or words.deps[verb] in ("xcomp", "pcomp")):
        return None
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


def _holding_clause(words: Words, noun: int) -> list[Word] | None:
    """A noun's clause, if its verb is light (*is under review*) or has a *not* or a *may*."""
    top = words.heads[noun] if words.deps[noun] == "pobj" else noun
    verb = words.heads[top]
    if verb == top or not words.tags[verb].startswith("VB"):
        return None
    hedged = any(words.deps[t] == "neg" or words.tags[t] == "MD" for t in _helpers(words, verb))
    if not hedged and (verb in words.triggers or words.children(noun, "prep", "acl")):
        return None
    line = _clause(words, range(verb, verb + 1), [("ARG2", words.stretch(top))] * (top > verb))
    return line if noun in line else None


def _thing(words: Words, noun: int, roles: Roles) -> list[Word]:
    """A noun's own phrase, and then the roles that lie outside it."""
    head = noun
    while words.deps[head] in ("amod", "compound", "nmod") and words.heads[head] > head:
        head = words.heads[head]
    used = set(words.noun_phrase(head))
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
    conditional = words.tokens[span.start].lower() in _CONDITIONS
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
