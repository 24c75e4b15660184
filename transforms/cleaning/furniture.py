"""Sentences that are about the page and not the news: credits, legal lines and prompts.

Each rule reads a whole sentence, so one that also tells some of the story is kept.
"""

import re

from transforms.cleaning.credits import is_credit

_MAX_CHARS = 400

_ADDRESS = r"(?:www\.|https?:|\w@\w|\w\.(?i:com|org|net|gov|tv|co\.uk)\b)"
_SOCIAL = r"(?:Twitter|Facebook|Instagram|Pinterest|Google\+|Tumblr|@ ?\w)"
_PIECE = r"(?:story|stories|articles?|reports?|interview|post|piece|review|list|column|commentary)"
# The page itself, its publisher, or something to press. A story does not send its readers there.
_PAGE = (
    r"(?:\b(?:videos?|gallery|clip|trailer|(?:info)?graphic|tool|comments?|box|links?|player|poll"
    r"|photos|carousel)"
    r"(?: section)? (?:above|below)\b|\b(?:in action|your say|[Ss]ound [Oo]ff\W?) below\b"
    r"|\b[Cc]lick(?:ing)? (?:here|the links?|(?:to the )?right)\b|\bHERE\b|(?i:\bmatch zone)"
    r"|\bCNN(?:(?:'s)? ?[A-Z]|health)|\bi[Rr]eport|Sportsmail|Impact Your World|(?i:cnn\.com)"
    r"|\w@(?i:cnn|dailymail|mailonline)\.|\bour (?:\w+ ){0,3}(?:page|guide|blog|gallery)\b"
    r"|\bon (?:news)?stands\b|\bissue of [A-Z]|\band see how to help\b|\bwebsite to see how\b"
    r"|\bthe full (?:story|interview|article)\b|\ban excerpt\b"
    r"|\bfor more (?:information|details|ideas|tips)\b)"
)
# What leads up to a command: "For more on this, ...", "To donate, please ...".
_PURPOSE = (
    r"(?:(?:For|To|If you) [^\"]{3,140}?, (?:please |we invite you to )?|For more [^\"]{0,80}"
    r"|Or,? |Please )"
)
_COMMAND = (
    r"(?:You can (?:also )?)?(?i:watch|see|read|view|hear|check (?:out|back)|take a look|try|visit"
    r"|go to|follow|join|share|send|tell|e-?mail|have your say|sound off|let us know|get the latest"
    r"|click|donate|make (?:a donation|your)|cast your|chime in|explore|pick up|learn more"
    r"|find out more)\b(?![\w ]{0,25}: )"
)
_DOCUMENT = rf"(?:{_PIECE}|video|audio|page|link|petition|rankings|list|results|your \w+)"
_RULES = {
    "prompt": (
        rf"(?=[A-Z]){_PURPOSE}?{_COMMAND}[^\"]{{0,140}}{_PAGE}[^\"]{{0,140}}",
        rf"(?=[A-Z]){_PURPOSE}?{_COMMAND}[^\",]{{0,60}}\b{_DOCUMENT}\b[^\",]{{0,50}} here\W?",
        rf"{_PURPOSE}(?:visit|go to|check out)\b[^\"]{{0,80}}"
        rf"(?:{_ADDRESS}\S*|(?:web ?site|Facebook page)\W?)",
        r"For (?:more(?: information| details| recipes| tips|(?=,| on ))|further \w+)[^\"]{0,100},"
        r" (?:please )?(?:visit|go (?:to|online)|check|log on|download)\b[^\"]{0,80}",
        r"More (?:information|details) (?:[^\",]{0,50} )?can be (?:found|viewed) (?:at|on) .{1,60}",
        rf"(?:More information|Find out more)\b[^\",]{{0,50}} (?:at|from) "
        rf".{{0,20}}{_ADDRESS}.{{0,40}}",
        r"See [Mm]ore (?!than|of the )[^\",:]{3,60}\.",
        r"(?:You can r|R)ead (?:it|about|more) [^\",]{0,80}here\W?",
        rf"The [\w ]{{0,20}}{_DOCUMENT} can be (?:seen|read|found|viewed) here\W?",
        r"(?i:have your say|sound off|share what you think|join the forum)(?: below)?\W?",
        r"For confidential (?:support|help)\b.*",
        r"Follow (?:on \w+: @|the latest )\S.{0,60}|(?:View more videos at|See graphic): \S+",
        r"More from [A-Z]\w+(?: [A-Z]\w+){0,2}\.|Read the policy\.",
        r"(?:More|Also|Previously) (?:from |on )?(?:CNN|Wired|\w+\.com)[\w .]{0,20}:",
    ),
    "legal": (
        r"(?:TM & |Entire contents (?:of this \w+ )?|(?i:copyright),? ?)?\u00a9.{0,120}",
        r"(?:Copyright|COPYRIGHT),? (?=.*\d{4})(?:\(c\) )?"
        r"(?:[A-Z\d&][\w.,'&/-]*+ ?|by |the |and |magazine\. ?)++(?i:all rights reserved\.)?",
        r"(?:Entire contents of this \w+ copyright,|& ?copy;?) .{1,120}",
        r"(?:By|Excerpted from|Adapted from) .{3,160}\u00a9 ?\d{4}.{0,160}",
        r"CNN.{0,30} series often carries sponsorship .{0,80}",
        r"Note: ?This story was accurate when .{0,30}",
        r"Please be sure to confirm all rates .{0,100}",
        r"(?:By [A-Z][\w .'-]{3,40} f|F)rom [\w ,\"]{0,10}The Oprah .{0,40}",
        r"(?:However,? )?CNN retains full editorial control .{0,40}",
        r"Reproduction in whole or in part .{0,60}",
        r".{0,60} logo are (?:registered )?trademarks of .*",
        r"(?i:(?:all|some) rights reserved|(?:used|reprinted) (?:with|by) permission)\W*",
        r"(?:This material|The information contained in this \w+) may not be published\b.*",
        r"The (?:opinions|views)(?: and \w+)?(?: expressed)? (?:in this|here|are) "
        r".*\b(?:those|own)\b.*",
        rf"(?:An? (?:\w+ )?version of t|T)his {_PIECE} (?:was )?(?:first|originally) "
        r"(?:appeared|published|ran) "
        rf"(?:(?:in|on|at) .{{0,50}}|and has been reproduced .{{0,60}})",
    ),
    "page": (
        r"The comments below have (?:not )?been moderated\b.{0,20}|Write caption here\W?",
        r"By posting your comment you agree to .{0,30}|Scroll down the video\W?",
        r"Sorry,? we are .{0,30}accept(?:ing)? comments\b.*",
        r"(?i:e-?mail to a friend|advertisement|share this"
        r"(?: \w+)?|now share your opinion|comment below)\W*",
        r"Media playback is (?:not |un)supported on (?:this|your) device\W*",
        r"(?:VIDEO\W{1,3})?(?i:scroll (?:down )?(?:for|to (?:see|watch|read|hear)|(?=video)))"
        r"\b.{0,120}",
        r"By\.|By [A-Z][\w .,'-]{3,80} (?:for|For) (?:[Tt]he )?(?i:daily ?mail"
        r"|mail ?on)[\w .]{0,20}",
        r"[A-Z][\w'-]+ [A-Z][\w '-]{2,40} for (?i:mail ?online|daily ?mail\.com)\.?",
        r"(?:Sources?|Courtesy|Credit): (?:[A-Z\d][\w.,;'&/-]*+ ?|of |and |for ){1,50}",
        r"var \w+ = .{1,60};|View comments|FEEDBACK",
        r"(?i:(?:see|watch) (?:below for (?:the )?|the )?(?:full )?"
        r"(?:video|exchange|interview)(?: above| below| here)?|visit site)\W*",
        r"(?:Video|Photos?|Pictures?|Images?|Footage|Stats|Statistics|Tables?|Graphics?|Odds|Data"
        r"|Recipes?) (?:[Cc]ourtesy(?: of|:) .{1,60}|(?:supplied|provided) by(?: [A-Z]\S*){1,3})",
        r"(?:Photo(?:graph)?s? by|From CNN's)(?: [A-Z][\w'-]+){2,3}\.?",
    ),
    "classroom": (
        r"On this page you will find today's show .*|Thank you for using CNN Student News!",
        r"Please note that there may be a delay between .* video .* transcript is published\.",
        r"(?:CNN Student News is created by|We're looking for your feedback about CNN) .*",
        r"(?:For a chance to be mentioned on the next CNN|We will be selecting schools from the"
        r"|You must be a teacher or a student age|Download PDF maps related to) .*",
        r"THIS IS A RUSH TRANSCRIPT\.|THIS COPY MAY NOT BE IN ITS FINAL FORM .*",
        r"(?:We hope you use our free daily|Please use this page to leave us comments) .*",
        r"(?:Also, feel free to tell us how you use|The educators on our staff will monitor) .*",
    ),
    "link": (
        r"(?:\W{1,2} ?)?(?:(?:For|To|If|Or|And|Please|Want|Get|Plus)\b.{0,200})?\b(?i:click"
        r" here)\b.{0,160}",
        r"Click (?:on |through )?(?:the |our |each )?(?:\w+ )?"
        r"(?:gallery|link|graphic|picture|map)\b.*",
        r"Click \(?(?:right|left|to (?:buy|shop))\b.{0,100}",
        r"(?:Check|See|Read|Watch)\b[^,]{0,40}\b(?:video|gallery|photos|results|list|story|report"
        r"|statement|interview)\b[^,]{0,30} here\W*",
        rf"(?:Visit |(?:Find more|Learn more|Follow) [^,(]{{0,60}}at )\S*{_ADDRESS}.{{0,60}}",
        r"Read the (?:full|whole|entire) \w+\W*",
        r"Watch [A-Z\"].{0,200}(?:\d ?[ap]\.?m\.? ET|All times GMT)\b.{0,30}",
        rf"(?:Read|See|View|Watch|Check out|Get) (?:the |our )?"
        rf"(?:full|original|whole|entire|rest of)"
        rf"\b.{{0,80}}(?:{_ADDRESS}|\b(?i:here|website)\b).{{0,20}}",
        rf"(?:Read|See) (?:the )?(?:full|original) {_PIECE}"
        r"(?: (?:at|on|in) [A-Z][\w .']{1,40})?\W*",
        rf"Check out .{{0,60}}(?: (?:web ?site|Web site) at {_ADDRESS}|{_ADDRESS} website)"
        r".{0,80}",
        r"(?i:read more)(?: (?:about|on|from|at|here)\b.{0,100})?\W*",
        rf"(?:For (?:more|further|full|details|information|the latest)|To "
        rf"(?:read|learn|see|find out"
        rf"|donate))\b.{{0,120}}\b(?:visit|go to|see|check out)\b.{{0,60}}{_ADDRESS}\S*",
    ),
    "share": (
        rf"(?:You can (?:also )?f|F)ollow (?:.{{0,60}} (?:on|at) {_SOCIAL}|@+ ?\w)"
        r"(?::.{0,200}|.{0,60})",
        r"Use the comments? (?:section|box) .{0,100}|E-?mail h(?:im|er) at \S+@.{0,100}",
        rf"(?:Join|Like|Find|Connect with) (?:us|CNN|the"
        rf" conversation)\b.{{0,40}}{_SOCIAL}.{{0,60}}",
        r"(?:(?:Please )?[Ss]hare|Send|Submit|Post|Leave|Add|Upload|Tell us|Let us know|Sound off"
        r"|Weigh in|Tweet us|Show us)\b.{0,140}(?:\bcomments\b|\bbelow\b|iReport|CNN|Facebook"
        r" page).{0,80}",
        r"(?:Share|Send|Submit)(?: us)? (?:your )?(?:(?:own|and|or|story|stories|photos|pictures"
        r"|images"
        r"|videos?|views|thoughts|experiences?|memories|tributes|information)\b[ ,]*)+"
        r"(?:with us|(?<=views )on .{0,60})?\W*",
        r"(?:Like|Join|Visit) our .{0,60}(?:Facebook|Twitter) (?:page|feed).{0,20}",
        r"Do you know (?:more|a hero|someone who should be a CNN Hero)\?",
        r"Nominations are open (?:now|for .{0,20}CNN Heroes.{0,8})",
        r"(?:Tell us (?:what you think|your \w+|about it|why)|Let us know)\W*",
        r"(?:(?:Please )?[Ee]-?mail|Contact)\b.{0,60}\w@(?i:cnn|dailymail|mailonline)\.\S+.{0,40}",
        r"(?:E-?mail:? )?[\w.]+@[\w.]+",
    ),
    "offer": (
        r"Subscribe (?:now|today|to .{0,80}(?:[Mm]agazine|newsletter|issue|FREE)).{0,80}",
        r"(?:Get|Try) (?:a|\d+) (?:FREE|Free Trial) .{0,80}|That's like getting \d+ issues FREE\W*",
        rf"Enter to win .{{0,80}}{_ADDRESS}\W*|Sign up (?:for|to) "
        rf"(?:our|the) .{{0,40}}newsletter.{{0,40}}",
    ),
}
_FURNITURE = re.compile("|".join(f"(?:{rule})" for kind in _RULES.values() for rule in kind))
_BRACKETED = re.compile(r"\(([^()]+)\)\.?")
_REPORTED = re.compile(r"\b(?:said|says|told|wrote|added|tweeted|asked)\b")


def is_furniture(sentence: str) -> bool:
    """Whether an unquoted sentence is nothing but furniture."""
    if len(sentence) > _MAX_CHARS:
        return False
    if bracketed := _BRACKETED.fullmatch(sentence):
        sentence = bracketed[1]
    if _FURNITURE.fullmatch(sentence):
        return not _REPORTED.search(sentence)
    return is_credit(sentence)
