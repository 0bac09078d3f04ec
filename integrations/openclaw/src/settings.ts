// Turns the plugin's config into what a call of taskctl needs. OpenClaw has already
// checked the config against the schema in openclaw.plugin.json.
import { resolve } from "node:path";

const KINDS = ["gitDiff", "gitLog", "grep", "ls", "build"] as const;

export type Kind = (typeof KINDS)[number];

export interface Config extends Partial<Record<Kind, Record<string, number | boolean>>> {
  enabled?: boolean;
  taskctlPath?: string;
  timeoutMs?: number;
  maxChars?: number;
  view?: "brief" | "auto";
  keep?: boolean;
}

export interface Settings {
  enabled: boolean;
  taskctlPath: string;
  timeoutMs: number;
  /** The flags of `taskctl condense` that are the same in every call. */
  flags: string[];
}

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export function readSettings(config: Config = {}): Settings {
  // brief leaves out most of a log, so the rest has to be somewhere.
  const { enabled = true, taskctlPath = "taskctl", timeoutMs = 2000, maxChars, view = "brief", keep = view === "brief" } = config;
  const flags = KINDS.flatMap((kind) =>
    Object.entries(config[kind] ?? {}).map(
      ([key, value]) => `--set=condense.${snakeCase(kind)}.${snakeCase(key)}=${value}`,
    ),
  );
  flags.push(`--view=${view}`);
  if (maxChars) flags.push(`--max-chars=${maxChars}`);
  if (keep) flags.push("--keep");
  return { enabled, taskctlPath: taskctlPath.includes("/") ? resolve(taskctlPath) : taskctlPath, timeoutMs, flags };
}
