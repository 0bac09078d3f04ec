// @ts-check
// Written by `taskctl setup opencode --wrap-shell`, which also replaces and removes it.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";

const { taskctl, variables } = { taskctl: "", variables: {} };
const TIMEOUT_MS = 60_000;
// A call that is refused never ends, so its start has to be forgotten by age.
const MAX_OPEN_CALLS = 256;

/** @type {Map<string, Date>} When each call began. */
const starts = new Map();

/** @param {string} call */
function begin(call) {
  starts.set(call, new Date());
  if (starts.size > MAX_OPEN_CALLS) starts.delete([...starts.keys()][0]);
}

/**
 * Gives the text to show in place of the output, or "" if there is none or taskctl fails.
 * @param {string} call
 * @param {{ directory: string, args: object, output: string, exit?: number | null, outputPath?: string }} event
 * @returns {Promise<string>}
 */
function condense(call, event) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...variables }, timeout: TIMEOUT_MS };
    const child = execFile(taskctl, ["hook", "opencode"], options, (failure, text) => resolve(failure ? "" : text));
    child.stdin?.on("error", () => {}).end(JSON.stringify({ ...event, started: starts.get(call) }));
  }).catch(() => "");
}

/** @param {string} text */
const digest = (text) => createHash("sha256").update(text).digest("hex");

/**
 * @typedef {{ text: string, length: number, digest: string }} Brief What stands for the output's first `length` characters.
 * @typedef {{ output: string, metadata?: { exit?: number | null, outputPath?: string, taskd?: Brief } }} Result
 */

/**
 * OpenCode 1. The result itself stays as it is, for the screen.
 * @param {{ directory: string }} project
 */
const server = async ({ directory }) => ({
  /** @type {(call: { callID: string }) => Promise<void>} */
  "tool.execute.before": async ({ callID }) => begin(callID),

  /** @type {(call: { tool: string, callID: string, args: object }, result: Result) => Promise<void>} */
  "tool.execute.after": async ({ tool, callID, args }, result) => {
    if (tool !== "bash" || !result.metadata) return;
    const { output, metadata } = result;
    const text = await condense(callID, { directory, args, output, exit: metadata.exit, outputPath: metadata.outputPath });
    if (text) metadata.taskd = { text, length: output.length, digest: digest(output) };
  },

  /** @type {(_: unknown, request: { messages: { parts: { state?: Partial<Result> }[] }[] }) => Promise<void>} */
  "experimental.chat.messages.transform": async (_, { messages }) => {
    for (const part of messages.flatMap(({ parts }) => parts)) {
      const { output, metadata } = part.state ?? {};
      const brief = metadata?.taskd;
      // What a later plugin has added stays, and output that it has edited is its own.
      if (brief && output && digest(output.slice(0, brief.length)) === brief.digest) {
        part.state = { ...part.state, output: brief.text + output.slice(brief.length) };
      }
    }
  },
});

/**
 * @typedef {{ content: { text: string }[], metadata?: { status?: string, exit?: number, truncated?: boolean } }} ShellResult
 * @typedef {{ tool: string, id: string, input: object, result?: ShellResult }} ToolEvent
 */

/**
 * OpenCode 2. A result is the output, and then a note on how the command ended.
 * @param {{ location: { directory: string }, tool?: { hook(name: string, hook: (event: ToolEvent) => unknown): Promise<unknown> } }} context
 */
async function setup({ location, tool }) {
  await tool?.hook("execute.before", ({ id }) => begin(id));
  await tool?.hook("execute.after", async (event) => {
    const { id, input, result } = event;
    if (event.tool !== "shell" || result?.metadata?.status !== "completed") return;
    const { exit, truncated } = result.metadata;
    const [first, ...notes] = result.content;
    const outputPath = truncated ? /\n\[showing [^\n]*; full output saved to (.+)\](\nCommand exceeded timeout .*)?$/.exec(first.text)?.[1] : undefined;
    const text = await condense(id, { directory: location.directory, args: input, output: first.text, exit, outputPath });
    // The text ends with the exit code, where there is one.
    if (text) event.result = { ...result, content: [{ ...first, text }, ...(exit === undefined ? notes : [])] };
  });
}

export default { id: "taskd", server, setup };
