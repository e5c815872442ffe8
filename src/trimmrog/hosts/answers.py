"""What happens on each kind of event. A new use of hooks is a function in `HANDLERS`."""

from __future__ import annotations

import gc
import sys

from trimmrog.hosts import (
    breakages,
    briefing,
    compaction,
    excerpts,
    holding,
    naming,
    prompts,
    recalling,
    telling,
)
from trimmrog.hosts.event import GAP, Event
from trimmrog.hosts.places import Tree, Trees
from trimmrog.hosts.visit import Visit
from trimmrog.repo import daemon_client
from trimmrog.text import printable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from trimmrog.hosts.event import Kind

# Each returns text for the model, or "". One that has text to give checks `event.channel` first,
# and records the text as told only once `event.space` has taken it.
HANDLERS: dict[Kind, tuple[Callable[[Visit], str], ...]] = {
    "start": (breakages.tell, compaction.restore, briefing.instruct),
    "prompt": (
        breakages.note_edits,
        breakages.tell,
        compaction.restore,
        briefing.instruct,
        naming.for_prompt,
    ),
    "tool": (
        compaction.note_files,
        breakages.note_edits,
        breakages.tell,
        compaction.restore,
        briefing.attach,
        naming.for_searches,
    ),
    "stop": (breakages.tell,),
    "compacting": (compaction.save,),
    "compacted": (
        briefing.forget,
        compaction.mark_due,
        breakages.tell,
        compaction.restore,
        briefing.instruct,
    ),
    "cleared": (briefing.forget,),
    "other": (),
}
# These run in any folder, mapped or not.
LESSON_HANDLERS: dict[Kind, tuple[Callable[[Event, Trees], str], ...]] = {
    "prompt": (recalling.for_prompt, recalling.capture),
    "tool": (recalling.for_files,),
    "stop": (recalling.capture,),
    "compacting": (recalling.capture,),
    "compacted": (recalling.forget,),
    "cleared": (recalling.forget, recalling.capture),
}


def answer(event: Event) -> str:
    """Do what an event calls for, and return the text for the model."""
    gc.disable()  # A hook is over in a moment, and thousands of rows would set off many passes.
    trees = Trees()
    try:
        touched = _notify_trees(event, trees)
        held = _run_for_lessons(holding.release, event, trees)
        # Lessons get their space first, since they are called up by this very prompt or read.
        lessons = _lessons(event, trees, touched) if event.conversation else ""
        text = GAP.join(filter(None, (held, _from_map(event, trees, touched), lessons)))
        return holding.hold(event, trees, text) if event.is_held else text
    finally:
        trees.close()
        gc.enable()


def _lessons(event: Event, trees: Trees, touched: list[Tree]) -> str:
    """Where notes on code will follow, a child looks for lessons while what makes those loads."""

    def look() -> str:
        handlers = LESSON_HANDLERS.get(event.kind, ())
        return "".join(_run_for_lessons(handler, event, trees) for handler in handlers)

    if not (any(map(recalling.has_many, touched)) and _calls_for_notes(event)):
        return look()
    from trimmrog.system.child import in_child

    found = in_child(look)
    telling.load_notes()
    return look() if (text := found()) is None else event.space.take_or_cut(text)


def _calls_for_notes(event: Event) -> bool:
    parts = (excerpts.is_part(path, spans) for path, spans in event.lines.items())
    return event.channel == "context" and (bool(prompts.code_words(event.prompt)) or any(parts))


def _from_map(event: Event, trees: Trees, touched: list[Tree]) -> str:
    home = next((tree for tree in touched if tree.is_mapped), None)
    if home is None:
        return _unmapped(event, touched)
    visit = Visit(event, home, trees)
    if not event.conversation:
        return "" if event.kind == "tool" else compaction.by_hand(visit)
    return GAP.join(filter(None, (_run(h, visit) for h in HANDLERS[event.kind])))


def _notify_trees(event: Event, trees: Trees) -> list[Tree]:
    """Tell each tree of its edits. Returns the trees, that of the working folder first."""
    edits: dict[Tree, list[str]] = {}
    foreign = []
    if tree := trees.of(event.cwd):
        edits[tree] = []
    for path in (*event.edits, *event.reads):
        if tree := trees.of(path):
            edits.setdefault(tree, []).extend([path] if path in event.edits else [])
        else:
            foreign.append(path)
    for tree, paths in edits.items():
        tree.notify(paths)
        if not (paths and tree.is_mapped):
            tree.keep_up(event.kind in ("start", "prompt"))
    if foreign and edits:
        daemon_client.log(next(iter(edits)).root, f"hook: {foreign[0]} is in no mapped repository")
    return list(edits)


def _unmapped(event: Event, touched: list[Tree]) -> str:
    message = "there is no map here yet; run `trimmrog init`"
    if touched and not touched[0].has_daemon:
        daemon_client.log(touched[0].root, f"hook: {message}")
    return f"trimmrog: {message}" if event.channel == "plain" and not event.conversation else ""


def _run(handler: Callable[[Visit], str], visit: Visit) -> str:
    """One handler's fault must not lose what the others have already marked as told."""
    try:
        return handler(visit)
    except Exception as error:
        daemon_client.log(
            visit.home.root, f"hook: {handler.__name__}: {type(error).__name__}: {error}"
        )
        return ""


def _run_for_lessons(handler: Callable[[Event, Trees], str], event: Event, trees: Trees) -> str:
    try:
        return handler(event, trees)
    except Exception as error:
        message = f"hook: lessons: {handler.__name__}: {type(error).__name__}: {error}"
        if tree := trees.of(event.cwd):
            daemon_client.log(tree.root, message)
        else:  # There is no log, and hosts keep what a hook says here from the model.
            print(f"trimmrog {printable(message)}", file=sys.stderr)
        return ""
