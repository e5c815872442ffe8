"""The agent `api`: a loop on pydantic-ai in this process. Its tools are its confinement."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from trimmrog.errors import TrimmrogError
from trimmrog.librarian.agents.stream import passed_cap
from trimmrog.librarian.agents.tools import Tools
from trimmrog.librarian.task import Run, Spend, Stop, Task
from trimmrog.repo.settings import Settings
from trimmrog.system.files import read_regular

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage, ModelResponse
    from pydantic_ai.models import Model

MAX_REQUESTS = 300
"""Ends a loop against a server that reports no usage, which no cap but time would."""
TOOL_RETRIES = 3
"""How often a model may call a tool with the wrong arguments."""
OLLAMA_URL = "http://localhost:11434/v1"

_HISTORY = "messages.json"
_WRITING = {"write", "edit", "delete"}
_SIGN_OFF = re.compile(r"(?im)^\W*applied\W*:")


def readiness(settings: Settings) -> str:
    if not find_spec("pydantic_ai"):
        return "The agent api needs an extra. Run `scripts/install --api` in trimmrog's clone."
    try:
        _model(settings)
    except TrimmrogError as error:
        return str(error)
    return ""


def run(task: Task, settings: Settings, on_spend: Callable[[Spend], None]) -> Run:
    import asyncio

    if cause := readiness(settings):
        return Run("missing", Spend(), detail=cause)
    return asyncio.run(_converse(task, _model(settings), on_spend))


def _model(settings: Settings) -> Model:
    if not (name := settings.model):
        raise TrimmrogError(
            "The agent api needs a model. Run `trimmrog config model PROVIDER:NAME`, with a "
            "provider such as anthropic, openai or ollama, or give a name that the server at "
            "api_url knows."
        )
    os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
    from pydantic_ai.exceptions import UserError

    try:
        from pydantic_ai.models import infer_model
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.ollama import OllamaProvider
        from pydantic_ai.providers.openai import OpenAIProvider

        if name.startswith("ollama:"):
            url = settings.api_url or os.environ.get("OLLAMA_BASE_URL") or OLLAMA_URL
            return OpenAIChatModel(name.removeprefix("ollama:"), provider=OllamaProvider(url))
        if settings.api_url:
            return OpenAIChatModel(name, provider=OpenAIProvider(base_url=settings.api_url))
        return infer_model(name)
    except (UserError, ImportError, ValueError) as error:
        raise TrimmrogError(f"The agent api cannot use the model {name}: {error}") from error


def _as_tool(method: Callable[..., str], failures: list[str]) -> Callable[..., Awaitable[str]]:
    # Not run in a thread, so that two edits of one file in one answer cannot cross.
    @functools.wraps(method)
    async def tool(*args: object, **named: object) -> str:
        try:
            answer = method(*args, **named)
        except (TrimmrogError, OSError, ValueError) as error:
            failures.append(answer := f"Error: {error}")
        # File names need not be UTF-8, but a request must be.
        return answer.encode(errors="replace").decode()

    return tool


def _is_last(response: ModelResponse) -> bool:
    """It writes and signs off at once, which spares a request with the whole conversation."""
    calls = {call.tool_name for call in response.tool_calls}
    return bool(calls) and calls <= _WRITING and bool(_SIGN_OFF.search(response.text or ""))


async def _converse(task: Task, model: Model, on_spend: Callable[[Spend], None]) -> Run:
    import asyncio

    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelMessagesTypeAdapter
    from pydantic_ai.usage import UsageLimits

    tools, failures = Tools(task), list[str]()
    methods = (
        tools.ask,
        tools.read,
        tools.list,
        tools.search,
        tools.write,
        tools.edit,
        tools.delete,
    )
    agent = Agent(
        model,
        instructions=f"{task.role}\n\nYour working folder is {task.draft}.",
        tools=[_as_tool(method, failures) for method in methods],
        retries=TOOL_RETRIES,
    )
    prompt = task.prompt.encode(errors="replace").decode()
    kept = task.conversation / _HISTORY if task.conversation else None
    history = ModelMessagesTypeAdapter.validate_json((kept and read_regular(kept)) or b"[]")
    limits = UsageLimits(request_limit=MAX_REQUESTS)
    spend, last = Spend(), None

    def ended(stop: Stop, reply: str = "", detail: str = "") -> Run:
        return Run(stop, spend, reply, detail, tuple(tools.refused), tools.has_read)

    def done(reply: str, messages: list[ModelMessage]) -> Run:
        if kept:
            kept.write_bytes(ModelMessagesTypeAdapter.dump_json(messages))
        return ended("done", reply)

    try:
        async with (
            asyncio.timeout(task.caps.seconds),
            agent,
            agent.iter(prompt, message_history=history, usage_limits=limits) as steps,
        ):
            async for step in steps:
                if Agent.is_model_request_node(step):
                    is_retry = any(
                        getattr(p, "outcome", "") != "success" for p in step.request.parts
                    )
                    if last and _is_last(last) and not (failures or is_retry):
                        return done(last.text or "", [*steps.all_messages(), step.request])
                    if cap := passed_cap(spend, task.caps):
                        return ended(cap)
                    failures.clear()
                    # Streamed, because servers drop a long request that stays silent.
                    async with step.stream(steps.ctx) as answer:
                        async for _ in answer:
                            pass
                elif Agent.is_call_tools_node(step):
                    usage, last = steps.usage, step.model_response
                    dollars = None if usage.cost is None else float(usage.cost)
                    spend = Spend(dollars, usage.total_tokens)
                    on_spend(spend)
                    if last.finish_reason == "length":
                        raise TrimmrogError("its answer was cut off at the output limit")
            assert steps.result
            return done(steps.result.output, steps.all_messages())
    except TimeoutError:
        return ended("time")
    except Exception as error:  # Each provider's client has failures of its own.
        advice = "check that its server is up, the settings api_url and model, and the key"
        return ended("error", detail=f"api failed ({advice}): {error}")
