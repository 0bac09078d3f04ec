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
  keep: boolean;
  view: string;
  maxChars?: number;
  /** What overrides taskd's config, each as `condense.KEY=VALUE`. */
  set: string[];
}

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export function readSettings(config: Config = {}): Settings {
  // brief leaves out most of a log, so the rest has to be somewhere.
  const { enabled = true, taskctlPath = "taskctl", timeoutMs = 2000, maxChars, view = "brief", keep = view === "brief" } = config;
  const set = KINDS.flatMap((kind) =>
    Object.entries(config[kind] ?? {}).map(
      ([key, value]) => `condense.${snakeCase(kind)}.${snakeCase(key)}=${value}`,
    ),
  );
  return { enabled, taskctlPath: taskctlPath.includes("/") ? resolve(taskctlPath) : taskctlPath, timeoutMs, keep, view, maxChars, set };
}
