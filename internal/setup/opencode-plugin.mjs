// @ts-check
// Written by `taskctl setup opencode --wrap-shell`, which also replaces and removes it.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";

const { taskctl, variables } = { taskctl: "", variables: {} };
const TIMEOUT_MS = 60_000;

/**
 * Gives the text to show in place of the output, or "" if there is none or taskctl fails.
 * @param {object} event
 * @returns {Promise<string>}
 */
function condense(event) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...variables }, timeout: TIMEOUT_MS };
    const child = execFile(taskctl, ["hook", "opencode"], options, (failure, text) => resolve(failure ? "" : text));
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
}

/** @param {string} text */
const digest = (text) => createHash("sha256").update(text).digest("hex");

/**
 * @typedef {{ text: string, length: number, digest: string }} Brief What stands for the output's first `length` characters.
 * @typedef {{ output: string, metadata?: { exit?: number | null, outputPath?: string, taskd?: Brief } }} Result
 */

// The result itself stays as it is, for the screen and for other plugins, whatever their order.
/** @param {{ directory: string }} project */
export const Taskd = async ({ directory }) => ({
  /** @type {(call: { tool: string, args: object }, result: Result) => Promise<void>} */
  "tool.execute.after": async ({ tool, args }, result) => {
    if (tool !== "bash" || !result.metadata) return;
    const { output, metadata } = result;
    const text = await condense({ directory, args, output, exit: metadata.exit, outputPath: metadata.outputPath }).catch(() => "");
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
