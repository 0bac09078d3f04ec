// Runs `taskctl condense`: asynchronously for the middleware, and blocking for
// the transcript hook, which may not return a promise.
import { execFile, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import type { Settings } from "./settings.ts";

export interface Request {
  output: string;
  command?: string;
  exitCode?: number;
  cwd?: string;
}

export interface View {
  content: string;
  view: string;
  /** Set when the output was kept. */
  taskId?: number;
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
    child.stdin?.on("error", () => {}).end(request.output);
  });
  return parseView(answer);
}

export function condenseSync(settings: Settings, request: Request): View {
  const run = spawnSync(settings.taskctlPath, argv(settings, request), { ...options(settings, request), input: request.output });
  if (run.status === 0) return parseView(run.stdout);
  const failure = run.status === null ? (run.error ?? { signal: run.signal }) : { code: run.status };
  throw new Error(explain(settings, failure, run.stderr || run.stdout || ""));
}

function argv({ flags }: Settings, { command, exitCode }: Request): string[] {
  const args = ["condense", "--json", ...flags];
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
  const { content, view, task } = JSON.parse(answer);
  if (typeof content !== "string" || typeof view !== "string") throw new Error("taskctl's answer holds no view");
  return { content, view, taskId: task?.id };
}
