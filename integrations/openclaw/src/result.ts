// Takes a command's output out of a tool result, and puts a view in its place.
import type { View } from "./taskctl.ts";

export interface Part {
  type: string;
  text?: string;
}

export interface ToolResult {
  content: string | Part[];
  details?: unknown;
}

/**
 * The text of a result. OpenClaw's own notes around the output (warnings, the exit
 * code, a timeout) are held apart, so that no view can cut them.
 */
export interface ShellText {
  before: string;
  output: string;
  after: string;
  exitCode?: number;
  cwd?: string;
  /** A timeout or an abort ended the command. */
  stopped: boolean;
  /** OpenClaw has dropped some of the output. */
  partial: boolean;
}

const MIN_CHARACTERS = 200;
const LONG_ENOUGH = new RegExp(`^.{${MIN_CHARACTERS}}`, "su");
const GAP_MARKER = /^(\.\.\. \[\d+ lines? truncated by taskd: [\d-]+\] \.\.\.|\[… \d+-\d+[^\]\n]*\])$/m;

// The details that tell output from notes are missing from a large result and from the bash tool's.
const LEADING_NOTE = /^\[earlier output was discarded .*\]\n\n/;
const TRAILING_NOTES = /\n\n(\[Showing .*Full output: |\(?Command (exited with code|timed out|aborted|not found|not executable))/;
const EXIT_CODE = /Command exited with code (\d+)/;
const MAX_NOTES_LENGTH = 2000;

// OpenClaw hands middleware no more of a text than this (one less if that would split a
// surrogate pair) without marking the cut, and discards a result that comes back longer.
const HOST_TEXT_LIMIT = 100_000;
const HOST_CUT_NOTE = "[OpenClaw cut this output at 100,000 characters: its end and exit code are missing]";

const isText = (part: Part): boolean => part.type === "text" && typeof part.text === "string";

function textOf({ content }: ToolResult): string {
  return typeof content === "string" ? content : content.filter(isText).map(({ text }) => text).join("\n");
}

const detailsOf = ({ details }: ToolResult) => (details ?? {}) as Record<string, unknown>;

/** Returns nothing for a result that is short, or that is a condensed view already. */
export function shellText(result: ToolResult): ShellText | undefined {
  const text = textOf(result);
  if (!LONG_ENOUGH.test(text) || GAP_MARKER.test(text)) return undefined;

  const { aggregated, exitCode, cwd } = detailsOf(result);
  const [start, end] = outputRange(text, aggregated);
  const after = text.slice(end);
  const noted = EXIT_CODE.exec(after);
  return {
    before: text.slice(0, start),
    output: text.slice(start, end),
    after,
    exitCode: typeof exitCode === "number" ? exitCode : noted ? Number(noted[1]) : undefined,
    cwd: typeof cwd === "string" ? cwd : undefined,
    stopped: exitCode === null || /Command (timed out|aborted)/.test(after),
    partial: LEADING_NOTE.test(text) || after.includes("[Showing ") || hostCutNote(result) !== undefined,
  };
}

function outputRange(text: string, aggregated: unknown): [number, number] {
  const known = typeof aggregated === "string" && aggregated !== "" && text.includes(aggregated);
  const start = known ? text.indexOf(aggregated) : (LEADING_NOTE.exec(text)?.[0].length ?? 0);
  const end = known ? start + aggregated.length : text.length;
  const searchFrom = Math.max(start, end - MAX_NOTES_LENGTH);
  const notes = text.slice(searchFrom, end).search(TRAILING_NOTES);
  return [start, notes < 0 ? end : searchFrom + notes];
}

/** Returns a copy of the result that shows the view, or nothing if it is to stay as it is. */
export function withView<R extends ToolResult>(result: R, { before, output, after }: ShellText, view: View): R | undefined {
  const shorter = view.view !== "tail" && view.content.length < output.length;
  const text = before + (shorter ? view.content : output) + (view.notes ? `\n${view.notes}` : "") + after;
  if ((!shorter && !view.notes) || text.length > HOST_TEXT_LIMIT) return undefined;
  if (typeof result.content === "string") return { ...result, content: text };

  const first = result.content.findIndex(isText);
  const content = result.content.flatMap((part, index) => {
    if (index === first) return [{ ...part, text }];
    return isText(part) ? [] : [part];
  });
  return { ...result, content };
}

/** The part to add to a result that OpenClaw cut on its way to the middleware. */
export function hostCutNote(result: ToolResult): { type: "text"; text: string } | undefined {
  const cut = detailsOf(result).truncated === true && [0, 1].includes(HOST_TEXT_LIMIT - textOf(result).length);
  return cut ? { type: "text", text: HOST_CUT_NOTE } : undefined;
}
