// Installed by trimmrog. Passes pi's events to `trimmrog hook`, and its answers to the model, and
// offers `trimmrog lessons` as tools, commands and a review panel.
// Loading it imports nothing from pi, so that every version of pi can.
import { spawn } from "node:child_process";
import { isDeepStrictEqual } from "node:util";

const PROGRAM: string[] = ["trimmrog"];
const HOOK_TIMEOUT_MS = 5000;
const COMMAND_TIMEOUT_MS = 30000;
const HOOKED_TOOLS = ["read", "edit", "write", "bash", "grep"];
const LOOP_TOOL = "ralph_start";
const WIDGET = "trimmrog-lessons";
const CLAIM = Symbol.for("trimmrog");
/** Rows of the terminal that the panel's own frame and pi's footer take. */
const FRAME_ROWS = 12;
const MIN_BODY_ROWS = 3;

// ---- Calling trimmrog

/** Resolves to what trimmrog printed. Rejects with its complaint. */
function run(cwd: string, args: string[], input: string, timeout: number, signal?: AbortSignal) {
  return new Promise<{ output: string; warnings: string }>((resolve, reject) => {
    const child = spawn(PROGRAM[0], [...PROGRAM.slice(1), ...args], { cwd, signal });
    let output = "";
    let warnings = "";
    const fail = (message: string) => {
      clearTimeout(timer);
      reject(new Error(message));
    };
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      fail(`trimmrog did not answer within ${timeout / 1000} s.`);
    }, timeout);
    child.on("error", (error: any) => {
      const advice = error.code === "ENOENT" ? " Run `trimmrog lessons install` again." : "";
      fail(`Could not run trimmrog: ${error.message}.${advice}`);
    });
    child.on("close", (status: number | null) => {
      if (status !== 0) return fail(`${output}${warnings}`.trim() || "trimmrog was stopped.");
      clearTimeout(timer);
      resolve({ output, warnings });
    });
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => (output += chunk));
    child.stderr.setEncoding("utf8").on("data", (chunk: string) => (warnings += chunk));
    child.stdin.on("error", () => {}).end(input);
  });
}

/** Resolves to the text for the model. Any failure resolves to "": a hook must not stop pi. */
async function ask(type: string, ctx: any, fields: any = {}): Promise<string> {
  try {
    const event = {
      type,
      cwd: ctx.cwd,
      session_id: ctx.sessionManager?.getSessionId?.() ?? `pi-${process.pid}`,
      transcript_path: ctx.sessionManager?.getSessionFile?.(),
      ...fields,
    };
    // Pictures run to megabytes, and teach nothing.
    const json = JSON.stringify(event, (_, v) => (v?.type === "image" ? { type: "image" } : v));
    const timeout = fields.wait ? COMMAND_TIMEOUT_MS : HOOK_TIMEOUT_MS;
    const { output } = await run(ctx.cwd, ["hook", "--host", "pi"], json, timeout);
    return output ? JSON.parse(output).hookSpecificOutput.additionalContext : "";
  } catch {
    return "";
  }
}

async function lessons(ctx: any, args: string[], input = "", signal?: AbortSignal) {
  const said = await run(ctx.cwd, ["lessons", ...args], input, COMMAND_TIMEOUT_MS, signal);
  return `${said.output}${said.warnings}`.trimEnd();
}

async function lessonsJson(ctx: any, name: string) {
  const { output } = await run(ctx.cwd, ["lessons", name, "--json"], "", COMMAND_TIMEOUT_MS);
  return JSON.parse(output);
}

/** A lesson that awaits review, as the panel shows it. */
type Card = { id: string; title: string; text: string; lines: string[]; diff: string[] };

async function readQueue(ctx: any): Promise<Card[]> {
  return (await lessonsJson(ctx, "review")).map(cardOf);
}

function cardOf(row: any): Card {
  const linesOf = (text: string) => (text ? inert(text).replace(/\n$/, "").split("\n") : []);
  const parts = [
    row.facts.map(([label, value]: string[]) => `${label}: ${value}`).join("\n"),
    row.body,
    ...row.sections.map(([heading, text]: string[]) => `${heading}:\n${text}`),
  ];
  const title = inert(row.title).replace(/\n/g, " ");
  const lines = linesOf(parts.filter(Boolean).join("\n\n"));
  return { id: row.id, title, text: inert(row.body), lines, diff: linesOf(row.diff) };
}

// ---- Showing text

/** Spells out what a terminal would obey, or would use to reorder the line. */
function inert(text: string): string {
  const spell = (character: string) => `\\u{${character.charCodeAt(0).toString(16)}}`;
  return text
    .replace(/\r\n/g, "\n")
    .replace(/\t/g, "    ")
    .replace(/[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]/g, spell);
}

let countsBegun = 0;

async function showCount(ctx: any): Promise<void> {
  try {
    if (!ctx.hasUI) return;
    const turn = ++countsBegun;
    const { awaitingReview: waiting } = await lessonsJson(ctx, "stats");
    if (turn !== countsBegun) return; // A newer count is on its way.
    const count = waiting === 1 ? "1 lesson awaits" : `${waiting} lessons await`;
    ctx.ui.setWidget(WIDGET, waiting ? [`📝 ${count} review (Ctrl+Shift+R)`] : undefined);
  } catch {
    // The count is a courtesy, and pi may have left this session by now. `/review` names faults.
  }
}

/** Does what the user asked for, and shows its answer or its failure. */
async function obey(ctx: any, work: () => Promise<string | void>): Promise<void> {
  try {
    const answer = await work();
    if (answer) ctx.ui.notify(inert(answer), "info");
  } catch (error: any) {
    ctx.ui.notify(inert(error.message), "error");
  }
  await showCount(ctx);
}

// ---- Review

const VERDICTS = [
  { key: "a", label: "Accept", args: ["accept"] },
  { key: "m", label: "Accept and materialize", args: ["accept", "--materialize"] },
  { key: "r", label: "Reject", args: ["reject"] },
];
const EDIT = "Edit";
const KEYS =
  "a accept · m accept and materialize · e edit · r reject · n/p move · ↑/↓ scroll · Esc close";

/** The queue and the place in it, which the panel and the plain menu share. */
class Review {
  ctx: any;
  cards: Card[];
  place = 0;
  outcome = "";
  failed = false;

  constructor(ctx: any, cards: Card[]) {
    this.ctx = ctx;
    this.cards = cards;
  }

  get card(): Card | undefined {
    return this.cards[this.place];
  }

  get heading(): string {
    return `Lesson ${this.place + 1} of ${this.cards.length}`;
  }

  move(step: number): void {
    this.place = (this.place + step + this.cards.length) % this.cards.length;
    this.outcome = "";
  }

  async edit(card: Card): Promise<void> {
    const prompt = "Edit the lesson. Its first line is the title.";
    const typed = await this.ctx.ui.editor(prompt, `${card.title}\n\n${card.text}`);
    this.outcome = "";
    if (typed === undefined) return;
    const [title, ...rest] = typed.trim().split("\n");
    const content = rest.join("\n").trim() || title;
    await this.decide(["edit", `--title=${title}`, `--content=${content}`], card);
  }

  async decide(args: string[], card: Card): Promise<void> {
    try {
      // The agent goes on working while the panel is open.
      const now = (await readQueue(this.ctx)).find(({ id }) => id === card.id);
      if (!isDeepStrictEqual(now, card)) throw new Error("That lesson just changed. Look again.");
      this.outcome = inert(await lessons(this.ctx, [...args, "--", card.id]));
      this.failed = false;
    } catch (error: any) {
      this.outcome = inert(error.message);
      this.failed = true;
    }
    // Read again, since a file just written changes the diffs of other lessons.
    this.cards = await readQueue(this.ctx);
    this.place = Math.min(this.place, this.cards.length - 1);
  }
}

function panel(review: Review, kit: any, tui: any, theme: any, done: (end: unknown) => void) {
  let drawn: Card | undefined;
  let busy = false;
  let top = 0;
  const bodyRows = () => Math.max(MIN_BODY_ROWS, tui.terminal.rows - FRAME_ROWS);
  const diffColor = (line: string) =>
    ({ "+": "toolDiffAdded", "-": "toolDiffRemoved" })[line[0]] ?? "toolDiffContext";

  function render(width: number): string[] {
    drawn = review.card;
    if (!drawn) return [];
    const wrap = (text: string, color: string): string[] =>
      kit.wrapTextWithAnsi(text, width).map((line: string) => theme.fg(color, line));
    const body = [
      ...wrap(drawn.title, "accent"),
      ...drawn.lines.flatMap((line) => wrap(line, "text")),
      ...drawn.diff.flatMap((line) => wrap(line, diffColor(line))),
    ];
    top = Math.max(0, Math.min(top, body.length - bodyRows()));
    const shown = body.slice(top, top + bodyRows());
    const part = `, lines ${top + 1}-${top + shown.length} of ${body.length}`;
    const rule = theme.fg("border", "─".repeat(width));
    return [
      rule,
      theme.bold(review.heading) + (shown.length < body.length ? part : ""),
      ...shown,
      rule,
      ...(review.outcome ? wrap(review.outcome, review.failed ? "error" : "success") : []),
      ...wrap(KEYS, "dim"),
    ].map((line) => kit.truncateToWidth(line, width));
  }

  async function decide(args: string[], card: Card): Promise<void> {
    busy = true;
    await review.decide(args, card);
    busy = false;
    top = 0;
    if (review.card) tui.requestRender();
    else done(true);
  }

  function move(step: number): void {
    review.move(step);
    top = 0;
  }

  function handleInput(data: string): void {
    if (busy) return;
    const is = (...keys: string[]) => keys.some((key) => kit.matchesKey(data, key));
    const verdict = VERDICTS.find(({ key }) => is(key));
    if (is("escape", "ctrl+c")) return done(true);
    // Keys can outrun drawing, and a verdict is only for a lesson that the user has seen.
    if (verdict && drawn && drawn === review.card) decide(verdict.args, drawn).catch(done);
    else if (is("e") && drawn && drawn === review.card) return done(EDIT);
    else if (is("n", "tab")) move(1);
    else if (is("p", "shift+tab")) move(-1);
    else if (is("down")) top += 1;
    else if (is("up")) top -= 1;
    // pi 1.10 keeps Page Up and Page Down for the conversation.
    else if (is("pageDown", "space")) top += bodyRows();
    else if (is("pageUp", "b")) top -= bodyRows();
    tui.requestRender();
  }

  return { render, handleInput, invalidate() {} };
}

/** The review for a client that has dialogs but no terminal. */
async function menu(review: Review, ui: any): Promise<void> {
  for (let card = review.card; card; card = review.card) {
    const text = [review.heading, card.title, ...card.lines, ...card.diff].join("\n");
    const moves = review.cards.length > 1 ? ["Next", "Previous"] : [];
    const labels = VERDICTS.map(({ label }) => label);
    const choice = await ui.select(text, [...labels, EDIT, ...moves, "Close"]);
    const verdict = VERDICTS.find(({ label }) => label === choice);
    if (verdict || choice === EDIT) {
      await (verdict ? review.decide(verdict.args, card) : review.edit(card));
      if (review.outcome) ui.notify(review.outcome, review.failed ? "error" : "info");
    } else if (moves.includes(choice)) review.move(choice === "Next" ? 1 : -1);
    else return;
  }
}

async function openReview(ctx: any): Promise<string | void> {
  const review = new Review(ctx, await readQueue(ctx));
  if (!review.card) return "No lessons await review.";
  const draw = async (tui: any, theme: any, _keys: any, done: any) => {
    // pi's packages changed their name in 0.74.
    const kit = await import("@earendil-works/pi-tui").catch(() => import("@mariozechner/pi-tui"));
    return panel(review, kit, tui, theme, done);
  };
  let end = await ctx.ui.custom(draw);
  // pi's editor takes the panel's place, so the panel closes meanwhile.
  while (end === EDIT) {
    await review.edit(review.card);
    end = review.card ? await ctx.ui.custom(draw) : true;
  }
  if (end instanceof Error) throw end;
  // Without a terminal, `custom` returns at once. Older versions give no other sign of that.
  if (!end) return menu(review, ctx.ui);
  if (review.failed && review.outcome) throw new Error(review.outcome);
  return review.outcome;
}

// ---- Tools and commands

const text = (description: string) => ({ type: "string", description });
const flag = (description: string) => ({ type: "boolean", description });
const list = (description: string) => ({ type: "array", items: { type: "string" }, description });
const oneOf = (values: string, description: string) => ({
  ...text(description),
  enum: values.split(" "),
});
const option = (name: string, value: unknown) => (value == null ? [] : [`--${name}=${value}`]);

const TYPE = oneOf("knowledge process automation pattern", "The kind of lesson");
const LESSON = {
  type: TYPE,
  title: text("One line that a later search would match"),
  content: text("What was learned"),
  importance: oneOf("low medium high critical", "Default: medium"),
  tags: list("Keywords"),
  when: text("When it applies: the tasks and symptoms, in the words that a user would type"),
  context: text("What was being done"),
  evidence: text("The error, output or measurement that showed it"),
  application: text("How to use it"),
  verification: text("How to check that it holds"),
  files: list("Files, folders or globs that it is about, relative to the repository"),
  symbols: list("Symbols that it is about, as path::Name"),
};
const TOOLS = [
  {
    name: "reflect_capture",
    label: "Capture a lesson",
    description:
      "Save a lesson for later conversations: the cause of a surprising failure, a convention," +
      " or a procedure that worked. Leave out what the code already says.",
    properties: LESSON,
    required: ["type", "title", "content"],
    args: () => ["capture", "--stdin"],
  },
  {
    name: "reflect_materialize",
    label: "Materialize a lesson",
    description: "Save a lesson together with a file that puts it to use, such as a script.",
    properties: {
      ...LESSON,
      mode: oneOf("execute plan", "execute writes the file now; plan leaves it pending"),
      confidence: oneOf("low medium high", "How sure the lesson is"),
      targetType: oneOf("user_script module_readme project_skill config_file none", "Kind of file"),
      targetPath: text("Where to write, inside the project or the temp folder"),
      action: oneOf("create update", "create fails on an existing file; update keeps a backup"),
      executable: flag("Make the file executable"),
      fileContent: text("The whole text of the file"),
    },
    required: ["type", "title", "content"],
    args: () => ["materialize", "--stdin"],
  },
  {
    name: "reflect_search",
    label: "Search lessons",
    description: "Search this project's lessons. Use it before work that may have been met before.",
    properties: {
      query: text("Words to look for"),
      type: TYPE,
      limit: { type: "integer", description: "The most results to give. Default: 10" },
      importance: oneOf("low medium high critical", "Only lessons of this importance"),
      tags: list("Only lessons with one of these tags"),
    },
    required: ["query"],
    args: (given: any) => [
      "search",
      ...["type", "limit", "importance"].flatMap((name) => option(name, given[name])),
      ...option("tags", given.tags?.join(",") || null),
      "--",
      given.query,
    ],
  },
  {
    name: "reflect_apply",
    label: "Apply a lesson",
    description: "Write the file of a pending lesson. Do so only when the user wants that file.",
    properties: { id: text("The lesson's id"), force: flag("Overwrite, keeping a backup") },
    required: ["id"],
    args: (given: any) => ["apply", ...(given.force ? ["--force"] : []), "--", given.id],
  },
];

const SUBCOMMANDS = ["stats", "recent", "pending", "apply", "search", "review"];
const HELP = `/reflect stats                 count the lessons
/reflect recent [N]            list the newest
/reflect pending               list those whose file is not written yet
/reflect apply ID [--force]    write a lesson's file
/reflect search QUERY          find lessons
/reflect review                review captures; also /review and Ctrl+Shift+R`;

async function reflect(line: string, ctx: any): Promise<string | void> {
  const [name, ...words] = line.trim().split(/\s+/);
  if (!name || name === "help") return `${HELP}\n\n${await lessons(ctx, ["stats"])}`;
  if (!SUBCOMMANDS.includes(name)) throw new Error(`There is no /reflect ${name}.\n${HELP}`);
  if (name === "review") return openReview(ctx);
  if (name === "search" && words.length) return lessons(ctx, [name, "--", words.join(" ")]);
  return lessons(ctx, [name, ...words]);
}

function offerLessons(pi: any, ctx: any): void {
  const rival = pi.getAllTools().find(({ name }: any) => TOOLS.some((tool) => tool.name === name));
  if (rival) {
    const warning =
      `The pi-reflect extension is loaded (${rival.sourceInfo?.path}), so it keeps /reflect and` +
      " the reflect_* tools. Remove it: it can drop lessons that trimmrog saves while it runs.";
    return ctx.ui.notify(inert(warning), "warning");
  }
  for (const { properties, required, args, ...names } of TOOLS) {
    pi.registerTool({
      ...names,
      parameters: { type: "object", properties, required },
      // A failure is thrown, because pi 0.74 ignores a returned `isError`.
      async execute(_id: string, given: any, signal: AbortSignal, _update: any, ctx: any) {
        const answer = await lessons(ctx, args(given), JSON.stringify(given), signal);
        return { content: [{ type: "text", text: answer }], details: {} };
      },
    });
  }
  const description = "Review captured lessons";
  const review = (ctx: any) => obey(ctx, () => openReview(ctx));
  pi.registerShortcut("ctrl+shift+r", { description, handler: review });
  pi.registerCommand("reflect", {
    description: `Lessons: ${SUBCOMMANDS.join(", ")}`,
    getArgumentCompletions: (start: string) =>
      SUBCOMMANDS.filter((name) => name.startsWith(start) && name !== start).map((name) => ({
        value: name,
        label: name,
      })),
    handler: (line: string, ctx: any) => obey(ctx, () => reflect(line, ctx)),
  });
  // Many people have a /review of their own, which a second one would rename or hide.
  if (pi.getCommands().some(({ name }: any) => name.split(":")[0] === "review")) return;
  pi.registerCommand("review", { description, handler: (_: string, ctx: any) => review(ctx) });
}

// ---- Events

let unfinished: Promise<unknown> = Promise.resolve();

/** Lets work go on without holding up the user. pi waits for it before leaving the session. */
function meanwhile(work: Promise<unknown>): void {
  unfinished = Promise.all([unfinished, work]).then(() => {});
}

function followEvents(pi: any): void {
  /** With `wait`, the hook ends only when its lessons are stored, so the count is right. */
  function capture(type: string, ctx: any, fields: object): Promise<string> {
    const stored = ask(type, ctx, { ...fields, wait: true });
    meanwhile(stored.then(() => showCount(ctx)));
    return stored;
  }

  pi.on("agent_end", ({ messages }: any, ctx: any) => {
    capture("agent_end", ctx, { messages });
  });
  // These two are awaited, since their hooks also prepare what the next event restores.
  pi.on("session_before_compact", async ({ branchEntries }: any, ctx: any) => {
    await capture("session_before_compact", ctx, { branchEntries });
  });
  pi.on("session_tree", async ({ summaryEntry }: any, ctx: any) => {
    await capture("session_tree", ctx, { summary: summaryEntry?.summary });
  });
  pi.on("session_shutdown", async () => {
    await unfinished;
  });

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

  /** The calls, such as a codemode script, inside which a hooked tool has run. */
  const scripts = new Set<string>();

  pi.on("tool_result", async (event: any, ctx: any) => {
    runGoesOn = true;
    const { toolName, input, isError, structuredContent, parentToolCallId = null } = event;
    // A loop's lessons go with the result of its call, where they cost no further turn.
    const loops = toolName === LOOP_TOOL && !isError;
    // What a script's edits broke goes with the script's own result, which the model reads.
    const isScript = scripts.delete(event.toolCallId);
    if (!loops && !isScript && !HOOKED_TOOLS.includes(toolName)) return;
    const fields = { toolName, input, isError, parentToolCallId };
    const text = await ask(loops ? "tool_call" : "tool_result", ctx, fields);
    // This result is a script's data, and the script may write it to a file.
    if (parentToolCallId) return void scripts.add(parentToolCallId);
    const content = [...event.content, { type: "text", text: `\n${text}` }];
    if (text) return { content, structuredContent };
  });
}

// Nothing is registered before the session starts: pi exits if two extensions load with one tool
// name, and only then can we see which names are taken.
/** `program` is given by the loader for subfolders, which runs the package's own copy. */
export default function (pi: any, program?: string[]) {
  if (program) PROGRAM.splice(0, PROGRAM.length, ...program);
  let inCharge = false;
  pi.on("session_start", async (event: any, ctx: any) => {
    // Every loaded copy gets the same event object. The first marks it, and the others stay idle.
    if (event[CLAIM] && !inCharge) return;
    event[CLAIM] = true;
    if (!inCharge) {
      inCharge = true;
      followEvents(pi);
      offerLessons(pi, ctx);
    }
    meanwhile(showCount(ctx));
    await ask("session_start", ctx);
  });
}
