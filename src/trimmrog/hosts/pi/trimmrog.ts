// Installed by trimmrog. Passes pi's events to `trimmrog hook`, and its answers to the model.
// It imports nothing from pi, so that every version of pi can load it.
import { spawn } from "node:child_process";

const PROGRAM: string[] = ["trimmrog"];
const TIMEOUT_MS = 5000;
const TOOLS = ["read", "edit", "write", "bash"];
const NOTICES = ["session_start", "agent_end", "session_before_compact", "session_tree"];

/** Resolves to the text for the model. Any failure resolves to "". */
function ask(type: string, ctx: any, fields: object = {}): Promise<string> {
  return new Promise<string>((resolve) => {
    const event = JSON.stringify({
      type,
      cwd: ctx.cwd,
      session_id: ctx.sessionManager?.getSessionId?.() ?? `pi-${process.pid}`,
      transcript_path: ctx.sessionManager?.getSessionFile?.(),
      ...fields,
    });
    const child = spawn(PROGRAM[0], [...PROGRAM.slice(1), "hook", "--host", "pi"], {
      cwd: ctx.cwd,
      stdio: ["pipe", "pipe", "ignore"],
    });
    const timer = setTimeout(() => child.kill("SIGKILL"), TIMEOUT_MS);
    let output = "";
    const finish = () => {
      clearTimeout(timer);
      resolve(output);
    };
    child.on("error", finish).on("close", finish);
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => (output += chunk));
    child.stdin.on("error", () => {}).end(event);
  })
    .then((output) => (output ? JSON.parse(output).hookSpecificOutput.additionalContext : ""))
    .catch(() => "");
}

export default function (pi: any) {
  for (const type of NOTICES) {
    pi.on(type, async (_event: any, ctx: any) => {
      await ask(type, ctx);
    });
  }

  pi.on("before_agent_start", async (event: any, ctx: any) => {
    const content = await ask("before_agent_start", ctx, { prompt: event.prompt });
    if (content) return { message: { customType: "trimmrog", content, display: false } };
  });

  // A message that is sent when the run is over anyway would cost another turn.
  let runGoesOn = false;
  pi.on("message_end", (event: any) => {
    if (event.message.role === "assistant") runGoesOn = false;
  });

  pi.on("session_compact", async (_event: any, ctx: any) => {
    const inRun = runGoesOn && !ctx.isIdle();
    const content = await ask(inRun ? "session_compact_in_run" : "session_compact", ctx);
    if (content) pi.sendMessage({ customType: "trimmrog", content, display: false });
  });

  pi.on("tool_result", async (event: any, ctx: any) => {
    runGoesOn = true;
    const { toolName, input, isError } = event;
    if (!TOOLS.includes(toolName)) return;
    const text = await ask("tool_result", ctx, { toolName, input, isError });
    if (text) return { content: [...event.content, { type: "text", text: `\n${text}` }] };
  });
}
