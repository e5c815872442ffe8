from trimmrog.graph.facts import Call, Name
from trimmrog.graph.languages.python import LANGUAGE


def called(facts):
    uses = [site.use for sites in facts.uses.sites.values() for site in sites]
    return [use.callee.id for use in uses if type(use) is Call]


def test_names_outside_ascii_are_read_whole_around_a_quoted_type():
    facts = LANGUAGE.extract("def größe(x: 'Maß'):\n    'Länge.'\n    zähle(x)\n".encode(), ".py")
    (symbol,) = facts.outline.symbols
    assert (symbol.key, symbol.doc) == ("größe", "Länge.")
    assert facts.scopes["größe"].params[0].type == Name("Maß")
    assert called(facts) == ["zähle"]


def test_only_a_formatted_string_holds_calls():
    facts = LANGUAGE.extract(b"'{a()}'\nr'{b()}'\nf'{c()}'\nRF'{d()}'\n", ".py")
    assert called(facts) == ["c", "d"]


def test_code_that_is_read_twice_has_its_calls_once():
    source = b"match pick(lambda: inner()):\n    case A(): pass\n    case B(): pass\n"
    assert called(LANGUAGE.extract(source, ".py")) == ["pick", "inner"]
