"""The agent `api`: a loop on pydantic-ai in this process. Its tools are its confinement."""

from __future__ import annotations

import functools
import os
from collections.abc import Awaitable, Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from trimmrog.errors import TrimmrogError
from trimmrog.librarian.agents.stream import passed_cap
from trimmrog.librarian.agents.tools import Tools
from trimmrog.librarian.task import Run, Spend, Task
from trimmrog.repo.settings import Settings

if TYPE_CHECKING:
    from pydantic_ai.models import Model

MAX_REQUESTS = 300
"""Ends a loop against a server that reports no usage, which no cap but time would."""
TOOL_RETRIES = 3
"""How often a model may call a tool with the wrong arguments."""
OLLAMA_URL = "http://localhost:11434/v1"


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


def _as_tool(method: Callable[..., str]) -> Callable[..., Awaitable[str]]:
    # Not run in a thread, so that two edits of one file in one answer cannot cross.
    @functools.wraps(method)
    async def tool(*args: object, **named: object) -> str:
        try:
            answer = method(*args, **named)
        except (TrimmrogError, OSError, ValueError) as error:
            answer = f"Error: {error}"
        # File names need not be UTF-8, but a request must be.
        return answer.encode(errors="replace").decode()

    return tool


async def _converse(task: Task, model: Model, on_spend: Callable[[Spend], None]) -> Run:
    import asyncio

    from pydantic_ai import Agent
    from pydantic_ai.usage import UsageLimits

    tools = Tools(task)
    methods = (tools.read, tools.list, tools.search, tools.write, tools.edit, tools.delete)
    agent = Agent(
        model,
        instructions=f"{task.role}\n\nYour working folder is {task.draft}.",
        tools=[_as_tool(method) for method in methods],
        retries=TOOL_RETRIES,
    )
    prompt = task.prompt.encode(errors="replace").decode()
    limits = UsageLimits(request_limit=MAX_REQUESTS)
    spend = Spend()
    try:
        async with (
            asyncio.timeout(task.caps.seconds),
            agent,
            agent.iter(prompt, usage_limits=limits) as steps,
        ):
            async for step in steps:
                if Agent.is_model_request_node(step):
                    if cap := passed_cap(spend, task.caps):
                        return Run(cap, spend, refused=tuple(tools.refused))
                    # Streamed, because servers drop a long request that stays silent.
                    async with step.stream(steps.ctx) as answer:
                        async for _ in answer:
                            pass
                elif Agent.is_call_tools_node(step):
                    usage = steps.usage
                    dollars = None if usage.cost is None else float(usage.cost)
                    spend = Spend(dollars, usage.total_tokens)
                    on_spend(spend)
                    if step.model_response.finish_reason == "length":
                        raise TrimmrogError("its answer was cut off at the output limit")
            assert steps.result
            return Run("done", spend, steps.result.output, refused=tuple(tools.refused))
    except TimeoutError:
        return Run("time", spend, refused=tuple(tools.refused))
    except Exception as error:  # Each provider's client has failures of its own.
        advice = "check that its server is up, the settings api_url and model, and the key"
        detail = f"api failed ({advice}): {error}"
        return Run("error", spend, detail=detail, refused=tuple(tools.refused))
