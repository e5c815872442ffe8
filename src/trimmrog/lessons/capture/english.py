"""The signs by which an English sentence gives an order, and says how long it holds.

Each is a pattern for `Sentence.plain`, which is in lower case and has no apostrophes.
"""

from __future__ import annotations


def _any(words: str) -> str:
    """One of these words. `_` is a space inside a phrase."""
    return rf"(?:{'|'.join(words.split()).replace('_', ' ')})\b"


# Verbs that say how work is done, and verbs that ask for a piece of work.
MANNER = _any(
    "use prefer avoid keep stick follow ask treat favou?r default_to go_through leave store prefix"
    " wrap name put place assume confirm match mirror reach_for route pin squash rebase"
    " go_with go_for rely_on inject make_sure_(?:every|all|any|new|each)"
)
WORK = _any(
    "add allow append apply assert attach be branch bring build bump call cast catch change check"
    " clean clear close comment commit compare compute convert copy cover create debug declare"
    " define delete deploy describe disable do document draft drop edit emit enable end ensure"
    " escape explain export expose extract fetch figure find finish fix flag format generate get"
    " give go grep guard handle hardcode have hide implement import include inject insert install"
    " investigate let limit link lint list load lock log look make mark mention merge migrate mock"
    " modify move note open parse pass point print pull push quote raise read record refactor"
    " regenerate register release rely remove rename render replace report rerun reset restart"
    " return reuse revert review rewrite run sanitize save say search send set ship show sign skip"
    " sort spell split start state summari[sz]e swap switch tag take tell test throw touch try turn"
    " undo update upgrade validate verify wait warn wire work write"
)
VERB = f"(?:{MANNER}|{WORK})"
CLAUSE_BREAK = r"[,;:()]| [-—\u2013]+ |[—\u2013]| (?:so|but|and|because|since) "
FILLER = _any(
    "and also but so oh ok okay no nope hmm+ ugh well wait hey yes yeah right please pls plz just"
    " then now actually btw fyi again seriously honestly generally (?:can|could|would|will)_you"
    " i(?:ve)?_told_you(?:_that|_to)? i_(?:want|need|expect)_you_to id_like_you_to lets"
    " be_sure_to make_sure_(?:to|you) try_to"
    " from_now_on going_forward in_(?:the_)?future next_time remember(?:_to|_that)? note_that"
    " its_(?:\\w+_)?(?:important|essential|crucial)_(?:that|to) only(?=_ever|_use)"
    " in_general in_(?:this|our)_\\w+ here personally otherwise instead"
)

# ---- Moods, at the start of a clause

ABSOLUTE = (
    r"(?:you (?:should |must |can |may |need to |have to |are to )|youre |you )?"
    r"(?:always|never|ever|(?:dont|do not) ever)(?: ever)? "
    r"(?!mind\b|the\b|an?\b|seen|been|had\b|heard|got\b|saw|thought|knew|said|\w+[^e]ed\b"
    r"|\w+[^su]s\b|null|true|false|empty|zero|on\b|\d)\w|(?:under no circumstances|on no account)"
)
FORBIDS = (
    r"(?:dont|do not|(?:try )?not to|refrain from|you (?:cant|cannot|shouldnt|mustnt"
    r"|(?:should|must|may) not)) "
    r"(?!worry|bother|start|stop|overthink|know|care|think|see|need|have|understand|forget|mind"
    r"|like|remember)\w"
    r"|you (?:wont|will not) \w|avoid |no (?!need|idea|luck|worries|problem|rush|change|errors?\b"
    r"|dice|thanks|i\b|it|th)"
    r"(?:\w+.* (?:in|on|without|outside|anywhere|inside|please|ever)\b|\w+(?: \w+)?s$)"
)
BREAKS_HABIT = (
    r"(?:stop|quit|.* if you stopped) \w+ing\b|default to |no more \w"
    r"|(?:prefer|favou?r) (?!the (?:first|second|last|other))"
    r"|(?:we|our \w+) (?:are|is) an? \w+ (?:shop|team)|were an? \w+ (?:shop|team)"
)
OUR_WAY = (
    r"(?:we|our team|the team|everyone|nobody|this (?:repo|project|codebase|team))"
    r" (?:all |only |just |usually |generally |really )?"
    r"(?:(?:always|never) (?!\w+ed\b|got|get|see|saw|had|did|end|hit|found|seem)"
    r"|(?:dont|do not|doesnt|does not) (?!need|have|know|see|get|care|seem|build|compile|want an?)"
    r"|(?:agreed|decided|settled|standardi[sz]ed|moved (?:off|away)|no longer|stopped using)"
    rf"|(?!have|get|be\b|set\b|put it|\w+ed\b)(?:{VERB}|(?:use|follow|require|target)s?\b))"
    r"|(?:nobody|no one) \w+s\b|our (?:\w+ ){1,2}?(?:always|never|all|take|use|follow|live|go)\b"
    r"|we (?!\w+(?:ed|ly|ing)\b|need|want|have|had|get|got|see|saw|are|were|can|could|should|will"
    r"|might|may|did|do\b|dont|just|also|still|now|already|all|always|never|know|think|went|made"
    r"|found|ran|lost|broke|hit|seem|use|must)\w+ (?!on |in ).*\b(?:with|in|via|through|as|by|not"
    r"|against)\b"
)
LIKING = (
    r"i (?:really |much |generally |always |strongly )?(?:prefer|hate|dislike|cant stand|expect"
    r"|(?:dont|do not|never) (?:ever )?(?:want|like)|like (?:my|to|\w+s)"
    r"|(?:want|like) (?:all|every|(?:\w+ )?\w+[^su]s))\b"
    r"(?! (?:the|this|that|it)\b)|id (?:much )?(?:rather|prefer) (?!have|the|it\b)"
    r"|id like (?:all|every)|i always want"
)

# ---- Moods, anywhere

MUST = r"\b" + _any("must mustnt (?:has|have|got)_to supposed_to requires? (?:is|are)_required")
SHOULD = r"\b" + _any("should shouldnt needs? ought cant cannot may_not (?:dont|doesnt|never)_get")
BANNED = r"\b" + _any(
    "off.limits mandatory forbidden banned prohibited"
    " (?:not|never|isnt|arent)_(?:allowed|permitted|ok|okay"
    "|acceptable) non.negotiable no_exceptions no.go no.no hard_no never_to_be dont_get_to"
    " (?:is|are)_(?:auto.?)?generated_(?:by|from) not_supposed_to only_supported frozen"
    " read.only"
    " hands.off (?:is|are)_deprecated not_to_be source_of_truth only_.*_(?:allowed|may)"
)
PLACED = r"\b" + _any(
    "(?:go|goes|live|lives|belongs?|stays?)_(?:in|into|under|through|via|next|behind|on|out|with)"
    " comes?_from uses? gets?_an? (?:is|are)_(?:always_|never_|only_)?(?:stored|kept|named|written"
    "|wrapped|generated|managed|handled|prefixed|owned|done|spelled|immutable|append.only|frozen)"
    " (?:always|never|only)_(?:\\w+ed|done|run|go(?:es)?|be)_(?:by|in|through|with|via|from)"
)
STATES = r"\b" + _any("is are its dont doesnt get only(?=$)")
PASSIVE = r"\b(?:is|are|gets?) (?:\w+ed|\w+en|run|built|kept) (?:with|through|via|at|by|in|as)\b"
HABITUAL = (
    rf" (?:never |always |only )?(?!get|go\b|keep|take|look|pass|show|load)"
    rf"(?:{VERB}|(?:begin|touch|contain|carry|hold|own|depend|talk)\b) \w"
)
ALWAYS = r"\b" + _any("always never ever")

# ---- How far it reaches

LASTING = (
    r"\b"
    + _any(
        "from_(?:now|here|today)_on (?:going|moving)_forwards? henceforth for_future next_time"
        " for_the_future in_(?:the_)?future(?!,?_(?:we|i)_(?:might|may|could|will))"
        " in_mind(?!_(?:that_)?im?\\b)"
        " as_a_(?:general_)?rule rule_of_thumb (?:house|ground|golden|hard|team|general)_rules?"
        " standing_(?:rule|order|instruction)s? make_(?:it|that|this)_a_(?:habit|rule) habit_of"
        " (?:our|team|project|repo|house)_(?:\\w+_)?(?:conventions?|policy|standard|style|practice)"
        "(?:_is|_here|:|.?$)? (?:rule|convention|policy)_(?:here|is|in|for|of|around) by_convention"
        " (?:all|any)_future from_(?:this|that)_point lessons?_learn\\w+ for_good"
        " (?:hard|firm|strict)_(?:requirement|line) rules?_of_the (?:can|lets)_(?:we_)?agree"
        " (?:way|how)_we_\\w+_.*is general_(?:rule|point|principle|note|preference) permanently"
        " (?:later|future|other)_(?:sessions?|conversations?) to_stick(?=[:,.]) without_saying"
        " (?:always|ever)_has_been (?:for|on|in)_(?:all|every|any)_(?:work|tasks?|prs?|sessions?)"
        " for_the_record note_for_later make_a_note write_(?:that|this)_down how_we_(?:do|work)"
        " (?:thats|its)_(?:the|a|our)_(?:rule|convention|policy) every_session at_all_times"
    )
    + r"|(?:^|[,;:—\u2013-] ?|\b(?:and|please|also|just) )(?:remember|memori[sz]e)\b"
    r"(?! (?:to|when|how|what|where|the|me)\b)|\b(?:rules?|conventions?|policy|reminder):"
    r"|\b(?:dont|do not|never) forget(?::| (?:that|this|it)\b)"
    r"|\b(?:dont|do not|never) .{3,60} again\b"
)
PLACE = r"\b" + _any(
    "(?:in|for|on|across|throughout)_(?:this|our|my|the_whole)_(?:repo|repository|project|codebase"
    "|code_base|team|monorepo|shop|company) around_here we_.*_here its_\\w+_here"
    " (?:always|never)_.*_here in_general"
    " generally as_a_default"
    " in_this_(?:app|service|package|org) for_us (?:just_)?so_you_know fyi heads.up"
)
EVERYWHERE = r"\b" + _any(
    "everywhere anywhere for_everything by_hand directly manually without_(?:my|a)"
    " even_(?:when|if|in|for) only(?=.?$) consistently throughout in_(?:all|every|any)"
    " (?:this|our)_(?:repo|codebase|project) unless anything_new each_time every_time"
    " for_anything (?:new|library|production|prod|test|application|app)_code by_default"
)
UNASKED = r"\b" + _any(
    "without_(?:asking|checking|telling|permission|approval|my_\\w+) on_your_own by_yourself"
    " unless_(?:i|asked|told) behind_my_back whatever_you_do"
)
EVERY = _any("every all any each new anything everything only nothing nobody")
OCCASION = (
    r"\b(?:whenever|(?:every|each|any) ?time) (?!i\b|it\b|the\b)\w"
    r"|\b(?:when|if|before|after) (?:you|we)(?:re going to)? (?:ever )?"
    r"(?:add|write|touch|change|edit|create|commit|push|modify|need an?|open|call|bump|introduce"
    r"|make"
    r"|delete|remove|rename|merge|release|deploy|say|tell|update)\b(?! (?:it|this|that|them)\b)"
    r"|\b(?:when|before|after) (?!\w*thing|click|press|load|submit|sav|scroll|log|continu|start)"
    r"\w{2,}ing\b(?!.* (?:these|those)\b| (?:it|this|that|them|the)\b)"
    r"|^(?:if|when) an? (?!user|request|customer|row|field|file|value)\w+ |^for anything\b"
    r"|\b(?:when|if) (?:youre )?(?:in doubt|unsure)|\bwhere(?:ver)? possible"
    r"|\b(?:before|after|with|on|for) (?:every|each|any) "
    r"(?:commit|push|pr|change|release|merge|edit|new)|\bfor (?:all )?new \w"
    r"|^you (?:must|have to|need to) .* (?:after|before) \w+ing\b"
)
ONLY_NOW = r"\b" + _any("(?:just|only)_for_(?:now|today|this) for_this_\\w+_only this_once")
PASSING = r"\b" + _any(
    "for_now right_now this_time this_once yet today tonight tomorrow temporar\\w+ for_the_moment"
    " at_the_moment (?:for|in|on)_this_(?:one|task|pr|change|fix|commit|run|ticket|branch|session"
    "|case|demo|spike) until_(?:i|we|\\w+_(?:has|is|says)) for_this(?=[,.!]|$|_inst) throwaway"
    " one.off"
    " this_(?:week|morning|afternoon) anything_else"
    " while_(?:i|im|youre|we) for_a_(?:sec|second|minute|moment|bit) later ill"
    " just_(?:fix|tell|show|explain|answer|look|read|list|give|want)"
)
PARTICULAR = _any("it its this these those here there them that the my either both")
# "In handlers", "for prices", "against a shared database": a kind of place, and not one place.
KIND = (
    r"\b(?:in|for|on|from|to|into|inside|against|within|across) "
    r"(?:(?!the |th[eo]se |my |\d)(?:\w+ )?(?!this|its|yours)\w+[^su ]s\b|any\w*|an? (?!bit|sec))"
)
KIND_AS_SUBJECT = (
    r"(?!the |th[eo]se |my |this |its |\d)(?:[\w-]+ ){0,2}?(?!this|its|does|always)"
    r"(?:[\w-]+[^siu' ]s|code|logic|config|money|data|state|sql|\w+ing)\b"
)
# The things that conventions are about, as against those that a product is about.
CRAFT = r"\b" + _any(
    "(?:test|commit|migration|function|method|endpoint|route|error|exception|import|export|log|pr"
    "|file|module|package|component|hook|handler|controller|service|model|view|name|comment|type"
    "|docstring|secret|credential|timestamp|time|date|id|key|flag|warning|fixture|mock|variable"
    "|constant|string|script|change|release|response|call|helper|style|column|table|enum|interface"
    "|job|task|url|amount|price|answer|doc|assertion|snapshot|version|path|struct|test_case|tag"
    "|message|setting|env_var|token|deploy|diff|edit|thing|write|request|worker|template)s"
    " branches classes queries dependencies libraries repositories entities apis code logic"
    " config sql money logging"
)
CUSTOMERS = _any("(?:only_|all_)?(?:users?|customers?|guests?|admins?|visitors?|people|members?)")
EXPERIENCE = r"\b" + _any(
    "bit(?:ten)?_us burn(?:ed|t) last_(?:year|time|month|quarter) hard_way on_purpose outage"
    " incident thats_what_.*_for we_have_.*_for_that for_a_reason compliance legal auditors?"
    " stick_(?:to|with)_(?:that|it|this) (?:the|our)_(?:standard|norm) house_style"
    " we_(?:agreed|decided) style_guide by_a_human get_rid_of (?:moving|migrating)_(?:off|away)"
    " phasing_out drives_me"
)
INQUIRY = r"\b" + _any(
    "fix_(?:it|that|this) please_fix fails find_where track_it find_out look_into investigate"
    " debug see_(?:if|why) i_think"
    " check_(?:if|whether|why|the) but_(?:the|it) (?:build|implement|add)_(?:that|it|this)(?=.?$)"
)
UNSURE = r"\b" + _any("maybe might probably perhaps wonder\\w* not_sure seems? someday apparently")
SYMPTOM = r"\b" + _any(
    "fail(?:s|ed|ing) (?:we|i)_(?:always_)?get crash\\w* hangs? broken still bug wrong slow"
    " missing twice (?:is|are)_\\w+ing"
    " (?:doesnt|dont|not)_(?:work|load|match|show|pass|render)\\w* was were"
)

# ---- Correcting

OBJECTS = (
    r"^(?:(?:hmm+|ugh|argh|oh|wait|hey|um|ok),? )*(?:no+(?:[,.!]| [-—\u2013]| no\b| we\b| dont"
    r"| use)"
    r"|nope|nah|wrong|stop[,.!]|not (?!sure|bad|yet)|ugh|argh|actually"
    r"|(?:revert|undo) th|again[,:])"
    r"|\b(?:thats|this is) (?:wrong|not (?:how|right|what|our|the way))"
    r"|\bwhy (?:(?:did|are|would) you|is there)"
    r"|^(?:hold|hang) on|\byoure (?!done|right)\w+ing\b"
    r"|\byou(?:ve| just)? (?:\w+ed|put|wrote|ran|made|left|broke|forgot|did)\b|\bplease dont"
)
REPEATS = (
    r"\b(?:i|ive) (?:already |just )?(?:told|keep telling) you|\b(?:you|i) keep (?:having"
    r"|\w+ing(?! (?:an?|the) ))|\bhow many times"
    r"|\byou\w* .{3,60} again\b|\b(?:second|third|last) time\b|\b(?:as|like) i (?:said|mentioned)"
)
CONTRAST = (
    r"(?:,| [-—\u2013]| and) (?:not|never) \w|\binstead\b|\brather than\b|\bover \w|\bso no \w"
)
REFERS_BACK = r"\b(?:that|this|it|them|those|one)\b"
BARE_SIGNS = r"\b" + _any(
    "never ever always again remember dont forget (?:in_)?mind (?:for_)?(?:the_)?future reference"
    " (?:for_)?next_time has_been our (?:house|ground|hard|team)_rules? rule policy convention"
    " no_exceptions (?:not_)?how_we(?:_work)? make_a_note of write down"
)
