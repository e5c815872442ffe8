// Installed by trimmrog. Passes OpenCode's events to `trimmrog hook`, and its answers to the model.
import { execFile } from "node:child_process";

const PROGRAM: string[] = ["trimmrog"];
const HOOK_TIMEOUT_MS = 5000;
const HOOKED_TOOLS = ["read", "edit", "write", "apply_patch", "bash", "grep"];

/** Resolves to the text for the model. Any failure resolves to "": a hook must not stop OpenCode. */
async function run(event: object): Promise<string> {
  try {
    const output = await new Promise<string>((resolve) => {
      const args = [...PROGRAM.slice(1), "hook", "--host", "opencode"];
      const limits = { timeout: HOOK_TIMEOUT_MS, killSignal: "SIGKILL" as const };
      const child = execFile(PROGRAM[0], args, limits, (_error, stdout) => resolve(stdout));
      child.stdin?.on("error", () => {}).end(JSON.stringify(event));
    });
    return output ? JSON.parse(output).hookSpecificOutput.additionalContext : "";
  } catch {
    return "";
  }
}

export const Trimmrog = async ({ directory }: any) => {
  // OpenCode does not wait for `event`, and what follows a compaction must not overtake it.
  let compaction: Promise<unknown> = Promise.resolve();
  // Their prompts are the model's words, which must not be captured as the user's.
  const subagents = new Set<string>();

  async function ask(type: string, session: string, fields: object = {}): Promise<string> {
    await compaction;
    const agent_id = subagents.has(session) ? session : undefined;
    return run({ type, cwd: directory, session_id: session, agent_id, ...fields });
  }

  return {
    "chat.message": async ({ sessionID }: any, { message, parts }: any) => {
      const typed = parts.filter((part: any) => part.type === "text" && !part.synthetic);
      const prompt = typed.map((part: any) => part.text).join("\n");
      const text = prompt && (await ask("chat.message", sessionID, { prompt }));
      if (!text) return;
      // Parts are sorted by id, so this one stays behind the user's.
      const id = `${parts.at(-1).id}t`;
      parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },

    "tool.execute.after": async ({ tool, sessionID, args }: any, result: any) => {
      if (!HOOKED_TOOLS.includes(tool) || typeof result?.output !== "string") return;
      const text = await ask("tool.execute.after", sessionID, { tool_name: tool, tool_input: args });
      if (text) result.output += `\n\n${text}`;
    },

    event: async ({ event }: any) => {
      const info = event.properties?.info;
      if (event.type === "session.created" && info?.parentID) subagents.add(info.id);
      if (event.type === "session.compacted") compaction = ask(event.type, event.properties.sessionID);
    },
  };
};
