// Runs taskctl: asynchronously for the middleware, and blocking for
// the transcript hook, which may not return a promise.
import { execFile, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { Settings } from "./settings.ts";

export interface Request {
  output: string;
  command?: string;
  exitCode?: number;
  cwd?: string;
  stopped: boolean;
  partial: boolean;
}

export interface View {
  content: string;
  view: string;
  /** Lines to add, also where the output stays as it is. */
  notes?: string;
}

interface Failure {
  code?: string | number | null;
  signal?: string | null;
  killed?: boolean;
  message?: string;
}

// The command is only a hint, and a long here-document would not fit in an argument.
const MAX_COMMAND_HINT = 1000;
// Holds taskctl's longest view, 160,000 characters, with every one escaped.
const MAX_ANSWER_BYTES = 4 << 20;
const MAX_QUOTED_ERROR = 500;

export async function condense(settings: Settings, request: Request): Promise<View> {
  const answer = await new Promise<string>((resolve, reject) => {
    const child = execFile(settings.taskctlPath, argv(settings, request), options(settings, request), (failure, stdout, stderr) => {
      if (failure) reject(new Error(explain(settings, failure, stderr || stdout)));
      else resolve(stdout);
    });
    // A taskctl that exits early breaks the pipe; its exit status tells why.
    child.stdin?.on("error", () => {}).end(input(settings, request));
  });
  return parseView(answer);
}

export function condenseSync(settings: Settings, request: Request): View {
  const run = spawnSync(settings.taskctlPath, argv(settings, request), { ...options(settings, request), input: input(settings, request) });
  if (run.status === 0) return parseView(run.stdout);
  const failure = run.status === null ? (run.error ?? { signal: run.signal }) : { code: run.status };
  throw new Error(explain(settings, failure, run.stderr || run.stdout || ""));
}

// The hook stores output by the rules that hold for every agent's shell. Without keep, no daemon is needed.
function input({ keep, view, maxChars, set }: Settings, { output, command, exitCode, stopped, partial }: Request): string {
  return keep ? JSON.stringify({ output, command, exitCode: stopped ? null : (exitCode ?? 0), partial, view, maxChars, set }) : output;
}

function argv({ keep, view, maxChars, set }: Settings, { command, exitCode }: Request): string[] {
  if (keep) return ["hook", "openclaw"];
  const args = ["condense", "--json", `--view=${view}`, ...set.map((value) => `--set=${value}`)];
  if (maxChars) args.push(`--max-chars=${maxChars}`);
  if (command) args.push(`--command=${command.slice(0, MAX_COMMAND_HINT)}`);
  if (exitCode !== undefined) args.push(`--exit-code=${exitCode}`);
  return args;
}

// A kept task has taskctl's folder, by which its baseline is found. A folder in a sandbox may not exist here.
function options({ timeoutMs }: Settings, request: Request) {
  const cwd = request.cwd && existsSync(request.cwd) ? request.cwd : undefined;
  return { cwd, encoding: "utf8", timeout: timeoutMs, killSignal: "SIGKILL", maxBuffer: MAX_ANSWER_BYTES } as const;
}

function explain({ taskctlPath, timeoutMs }: Settings, { code, signal, killed, message }: Failure, said: string): string {
  if (code === "ENOENT") return `${taskctlPath} was not found; install taskd, or set taskctlPath`;
  if (code === "ETIMEDOUT" || killed) return `${taskctlPath} took over ${timeoutMs} ms; raise timeoutMs if this repeats`;
  if (typeof code === "number") return `${taskctlPath} exited with ${code}: ${said.trim().slice(0, MAX_QUOTED_ERROR)}`;
  return `${taskctlPath} failed: ${signal ?? message}`;
}

function parseView(answer: string): View {
  const { content, view, notes } = JSON.parse(answer);
  if (typeof content !== "string" || typeof view !== "string") throw new Error("taskctl's answer holds no view");
  return { content, view, notes };
}
