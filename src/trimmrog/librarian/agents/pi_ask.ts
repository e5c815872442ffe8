// Gives pi the tool `ask`. pi.py puts the constants CLIENT and TOOL before this text.
import { execFile } from "node:child_process";

export default function (pi) {
  pi.registerTool({
    name: TOOL.name,
    label: TOOL.name,
    description: TOOL.description,
    parameters: TOOL.inputSchema,
    // So that `check` sees the writes that come before it in one message.
    executionMode: "sequential",
    execute: (_id, { questions }, signal) =>
      new Promise((resolve, reject) => {
        const options = { signal, maxBuffer: Infinity };
        const client = execFile(CLIENT[0], CLIENT.slice(1), options, (error, text) =>
          error ? reject(error) : resolve({ content: [{ type: "text", text }], details: {} }),
        );
        client.stdin.on("error", reject).end(questions);
      }),
  });
}
