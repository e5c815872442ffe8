"""Artisan's commands, queued jobs, and the listeners of events."""

from __future__ import annotations

from collections.abc import Iterator

from trimmrog.graph.application import Place
from trimmrog.graph.facts import Kind
from trimmrog.graph.frameworks.claims import BY_NAME, SERVED, Claim, Link, Request, Route
from trimmrog.graph.frameworks.php import code
from trimmrog.graph.frameworks.reading.own import Own
from trimmrog.graph.frameworks.reading.terms import Listing, Term, Words
from trimmrog.graph.frameworks.rules import Rules
from trimmrog.graph.frameworks.use import Use

_FACADE = "(Illuminate.Support.Facades.)?"
_COMMAND = "Illuminate.Console.(Generator)?Command"
_SCHEDULE = f"({_FACADE}Schedule|Illuminate.Console.Scheduling.Schedule)"
_JOB = "Illuminate.(Foundation.(Bus.Dispatchable|Queue.Queueable)|Contracts.Queue.ShouldQueue)"
_EVENTS = f"({_FACADE}Event|Illuminate.(Contracts.)?Events.Dispatcher)"
_BUS = f"({_FACADE}Bus|Illuminate.(Contracts.Bus.Dispatcher|Foundation.Bus.DispatchesJobs))"
_DISPATCH = "dispatch|dispatchSync|dispatchNow|dispatchIf|dispatchUnless|dispatchAfterResponse"
_HANDLE = ("handle", "__invoke")

rules = Rules()


def _command_name(signature: Term) -> str:
    return next(iter(signature.text.split()), "")


@rules.subclass(_COMMAND)
def _command(use: Use) -> Iterator[Claim]:
    cls = use.subject
    attribute = cls.decorator("*.(AsCommand|Signature)").arg(0, "$name")
    name = _command_name(cls.own("$signature") or cls.own("$name") or attribute)
    if name and not code.is_abstract(cls):
        run, note = code.method_in(cls, *_HANDLE, "fire") or cls, cls.own("$description").literal
        path = f"artisan {name}"
        yield Route(
            "command", SERVED, "", path, cls.header, run.place, (), (name, cls.id), note=note
        )


@rules.call(f"{_FACADE}Artisan.command")
def _closure_command(use: Use) -> Iterator[Claim]:
    name, run = _command_name(use.call.arg(0)), use.call.arg(1)
    yield Route("command", SERVED, "", f"artisan {name}", use.at, run.place, names=(name,))


@rules.call(f"({_FACADE}Artisan|{_COMMAND}).(call|callSilent|callSilently|queue)")
@rules.call(f"{_SCHEDULE}.command")
@rules.call("((*TestCase|Pest.Laravel).)?artisan")
def _run(use: Use) -> Iterator[Claim]:
    given = use.call.arg(0)
    name = given.id if type(given) is Own else _command_name(given)
    yield Request("command", "", BY_NAME + name, use.at)


@rules.subclass(_JOB)
def _job(use: Use) -> Iterator[Claim]:
    """A listener may be queued too."""
    cls, run = use.subject, code.method_in(use.subject, *_HANDLE)
    if run and not code.is_abstract(cls) and "/Listeners/" not in use.path:
        name = _name(cls)
        yield Route("job", SERVED, "", cls.word, cls.header, run.place, names=(name,))


@rules.call(f"({_JOB}|Illuminate.Foundation.Events.Dispatchable).({_DISPATCH})")
def _dispatch_itself(use: Use) -> Iterator[Claim]:
    return _sent(use, use.call.receiver)


@rules.call(f"(({_BUS}|{_EVENTS}).)?({_DISPATCH}|dispatch_sync|dispatch_now|event|broadcast)")
@rules.call(f"{_BUS}.(chain|batch)")
@rules.call(f"({_SCHEDULE}|{_FACADE}Queue).(job|push)")
def _dispatch(use: Use) -> Iterator[Claim]:
    """Any object that can handle itself may be dispatched, though it is no entry."""
    for each in use.call.arg(0).items:
        yield from _sent(use, each)
        is_plain = type(each) is Own and each.made and not each.base(_JOB)
        if (
            is_plain
            and use.call.word != "event"
            and (run := code.method_in(code.class_of(use, each), "handle"))
        ):
            yield Link(use.at, run.place)


def _sent(use: Use, sent: Term) -> Iterator[Claim]:
    if name := _name(sent):
        yield Request("job", "", BY_NAME + name, use.at)
        yield Request("listener", "", BY_NAME + name, use.at)


def _name(event: Term) -> str:
    """The same for a class and its instances."""
    return (
        f"{event.scope.file.path} {event.word}"
        if type(event) is Own
        else event.literal or event.name
    )


@rules.subclass("Illuminate.Foundation.Support.Providers.EventServiceProvider")
def _provider(use: Use) -> Iterator[Claim]:
    for event, listeners in code.entries_of(use.subject.own("$listen")):
        for each in listeners.rows if type(listeners) is Listing else [listeners]:
            yield from _listener(use, use.subject.header, event, each)


@rules.call(f"{_EVENTS}.listen")
def _listen(use: Use) -> Iterator[Claim]:
    events, listener = use.call.arg(0), use.call.arg(1)
    if not listener and type(events) is Own:
        yield from _by_type(use, events)
    for event in events.items if listener else ():
        yield from _listener(use, use.at, event, listener)


@rules.file(r"app/Listeners/.*\.php")
def _discovered(use: Use) -> Iterator[Claim]:
    file = use.where.scope.file
    for key, facts in file.facts.items():
        method = Own(file.scope(key), use.where)
        if facts.kind is Kind.FUNCTION and method.word.startswith(_HANDLE) and method.is_symbol:
            yield from _by_type(use, method)


def _by_type(use: Use, function: Own) -> Iterator[Claim]:
    """It listens to what its first parameter is declared as."""
    for type_ in [param.type for param in function.params[:1]]:
        for event in type_.types if type_.name == "|" else [type_]:
            if event.is_code or "." in event.name:
                at = function.header if function.is_symbol else use.at
                yield from _listener(use, at, event, function)


def _listener(use: Use, at: Place, event: Term, listener: Term) -> Iterator[Claim]:
    first, *rest = listener.items or [listener]
    name, _, method = first.literal.partition("@")
    cls = code.class_of(use, Words(name) if name else first)
    run = code.method_in(cls, *filter(None, [method, *code.texts(*rest), *_HANDLE]))
    run = first if type(first) is Own and first.is_function else run
    if run and (known_as := _name(event)):
        word = event.word or event.literal
        yield Route("listener", SERVED, "", word, at, run.place, names=(known_as,))
        if cls:
            yield Link(at, run.place)
