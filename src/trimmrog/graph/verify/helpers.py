"""The helpers, tags and filters that templates get from a framework, and not by an import."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from trimmrog.graph.application import Place
from trimmrog.graph.facts import Call, Either
from trimmrog.graph.frameworks.claims import Claim, Link, Offer, Want
from trimmrog.graph.frameworks.joins import offers
from trimmrog.graph.frameworks.templates.names import helper_of
from trimmrog.graph.model import CALL, display_name
from trimmrog.graph.resolve.edges import is_written_call
from trimmrog.graph.resolve.workspace import library_names
from trimmrog.graph.verify.change import Change
from trimmrog.graph.verify.findings import LIKELY, Finding
from trimmrog.graph.verify.gone import Target, overrode
from trimmrog.graph.verify.signatures import fault
from trimmrog.graph.verify.spelling import plain_name, word_of

_COMMON = re.compile(
    r"""
    # Rails, and its usual gems
    (link|button|mail|form|fields|content|number|options?|collection|dom|strip|turbo|csrf)_\w+
    |\w+_(field|select|area|button|box)(_tag)?|\w+_(in_words\w*|path|url|signed_in\?)|current_\w+
    |(image|video|audio|time|label|submit|select|javascript\w*|stylesheet\w*|favicon\w*)_tag
    |simple_form\w*|class_names|word_wrap|safe_join|can(not)?\?|policy\w*|pagy\w*|(will_)?paginate
    |[hjlt]|tag|label|render|raw|sanitize|highlight|excerpt|capture|concat|cache|cycle|debug|notice
    |alert|flash|params|localize|translate
    # Django, Jinja and Twig
    |(truncate|escape|url|linebreaks|word|int|natural|time|dictsort|default|json|safe|trans)\w*
    |(date|float|filesize|string)?format|[lr]just|(cap)?first|(select|reject)(attr)?|add(slashes)?
    |abs|attr|batch|capitalize|center|cut|date|divisibleby|float|groupby|indent|items|join|last
    |length|list|lower|map|max|min|now|ordinal|pluralize|pprint|querystring|random|range|replace
    |reverse|round|slice|slugify|sort|static|string|striptags|sum|title|tojson|trim|unique|upper
    |yesno
    """,
    re.VERBOSE,
)
"""A project that defines one of these may only have overridden a library's."""


def is_still_offered(key: str, target: Place, claims: Sequence[Claim]) -> bool:
    """Under that name, to calls of another form. Those are judged as calls."""
    found = (each.key for each in claims if type(each) is Offer and each.target == target)
    return helper_of(key)[0] == "rails" and helper_of(key) in map(helper_of, found)


def doubt_of(change: Change, key: str, gone: Place) -> str:
    """Why a line may work although nothing offers this key any more."""
    name, symbol = helper_of(key)[1], display_name(gone.key).rpartition(".")[2]
    top = change.before.resolver.workspace.scope(gone.path, "")
    is_common = _COMMON.fullmatch(name) or (top and name in library_names(top.file.language))
    if not name or is_common or overrode(change, Target(gone.path, gone.key)):
        return "a library may supply it"
    homes = [path for path, _ in change.gained.get(word_of(symbol), ())]
    homes += [gone.path] * (gone.key in change.symbols(change.now, gone.path))
    homes += [path for path, each in change.graph.named(name) if "helper" in path.lower()]
    word = re.escape(name)
    given = re.compile(
        rf"""["']{word}["']|(?<![\w:]):{word}(?!\w)|(?<![\w|]){word}(?::\s|\s*=[^=])"""
    )
    lines = change.lines_with(name)
    homes += [p for p, _, line in lines if given.search(line) and not change.graph.files[p].test]
    return f"{homes[0]} may give it in another way" if homes else change.new_library()


def misfits(change: Change) -> Iterator[Finding]:
    """The calls that only a framework leads to a function whose parameters have changed."""
    for link in _links(change):
        at, (path, key) = link.at, (link.target.path, link.target.key)
        was, now = (s.resolver.workspace.scope(path, key) for s in (change.before, change.now))
        if not (was and now) or change.graph.family(at.path) != now.file.family:
            continue
        for sites in change.now.uses(at.path).sites.values():
            for call in (s.use for s in sites if s.line == at.line and is_written_call(s)):
                if type(call) is not Call or call.spread or _name(call) != now.name:
                    continue
                old, new = (fault(f.facts.params, call, now.file.language) for f in (was, now))
                if new and not old:
                    name, symbol = display_name(key), change.symbols(change.now, path)[key]
                    reason, doubt = f"{name} ({path}) {new}", LIKELY * link.likely
                    yield Finding(
                        at.path, at.line, "call", name, reason, (path,), doubt, symbol.signature
                    )


def _name(call: Call) -> str:
    """A view's bare name may be any of several things."""
    return plain_name(call.callee.options[0] if type(call.callee) is Either else call)


def _links(change: Change) -> Iterator[Link]:
    def is_reshaped(place: Place) -> bool:
        return bool(change.reshaped.get((place.path, display_name(place.key))))

    graph, paths = change.graph, sorted({p for (p, _), was in change.reshaped.items() if was})
    for path in paths:
        for key, callers in graph.direct_callers(path).items():
            resolved = graph.resolved_users(path).get(key, ())
            for each in callers if is_reshaped(Place(path, key)) else ():
                source, edge = each.path, each.edge
                if (
                    source in graph.templates()
                    and edge.kind is CALL
                    and (source, edge) not in resolved
                ):
                    yield Link(Place(source, line=edge.line), Place(path, key), likely=edge.likely)
    # As it was offered before, since a helper that needs arguments is not offered to a bare name.
    own = [claim for path in paths for claim in change.before.claims_of(path, "offers")]
    keys = {each.key for each in own if type(each) is Offer and is_reshaped(each.target)}
    if keys := {key for key in keys if helper_of(key)[0] == "rails"}:
        old, new = (state.all_claims("offers") for state in (change.before, change.now))
        offered = [each for each in old if type(each) is Offer and each.key in keys]
        wants = [each for each in new if type(each) is Want and each.key in keys]
        yield from offers.linked(offered, wants, graph.is_test)
