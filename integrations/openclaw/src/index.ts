// The taskd plugin for OpenClaw: shell results go through taskctl.
//
// The middleware sees a result before the model does, and what it returns is also what
// the transcript gets. The transcript hook catches results that met no middleware.
import type { OpenClawPluginApi } from "openclaw/plugin-sdk/plugin-entry";
import { hostCutNote, shellText, type ToolResult, withView } from "./result.ts";
import { readSettings } from "./settings.ts";
import { condense, condenseSync } from "./taskctl.ts";

const SHELL_TOOLS = new Set(["exec", "bash"]);
// Some results never reach a transcript, so their ids have to be forgotten by age.
const MAX_REMEMBERED_CALLS = 1024;

// Calls that the middleware has dealt with, whatever came of it. It is global because
// OpenClaw takes the middleware from one copy of this module and the hook from another.
const shared = globalThis as Record<symbol, Set<string | undefined>>;
const handled = (shared[Symbol.for("taskd.handledCalls")] ??= new Set());

function remember(toolCallId: string): void {
  handled.add(toolCallId);
  if (handled.size > MAX_REMEMBERED_CALLS) handled.delete(handled.values().next().value);
}

const isShell = (toolName?: string): boolean => SHELL_TOOLS.has(toolName?.toLowerCase() ?? "");

function register(api: OpenClawPluginApi): void {
  const settings = readSettings(api.pluginConfig);
  // OpenClaw loads an installed plugin that has no entry, which is what uninstall.sh leaves.
  if (!settings.enabled || !api.config.plugins?.entries?.[api.id]) return;

  // With any middleware, OpenClaw keeps only the first 100,000 characters of a result. Below
  // that, exec drops the start of long output itself, and the cause and the exit code stay.
  process.env.OPENCLAW_BASH_MAX_OUTPUT_CHARS ??= process.env.PI_BASH_MAX_OUTPUT_CHARS ?? "90000";

  function warn(error: unknown): void {
    api.logger.warn(`taskd: result left unchanged: ${error instanceof Error ? error.message : error}`);
  }

  // Nothing may escape: OpenClaw discards the output when middleware throws.
  async function condensed<R extends ToolResult>(result: R, command: unknown): Promise<R | undefined> {
    try {
      const shell = shellText(result);
      if (!shell) return;
      const request = { ...shell, command: typeof command === "string" ? command : undefined };
      return withView(result, shell, await condense(settings, request));
    } catch (error) {
      warn(error);
    }
  }

  api.registerAgentToolResultMiddleware(
    async ({ toolName, toolCallId, args, result }) => {
      if (!isShell(toolName)) return;
      remember(toolCallId);
      const shown = await condensed(result, args.command);
      const note = hostCutNote(result);
      if (note) return { result: { ...result, content: [...(shown ?? result).content, note] } };
      return shown && { result: shown };
    },
    { runtimes: ["openclaw", "codex"] },
  );

  api.on("tool_result_persist", ({ toolName, toolCallId, message }) => {
    if (message.role !== "toolResult" || !isShell(toolName ?? message.toolName)) return;
    if (handled.delete(toolCallId ?? message.toolCallId)) return;
    try {
      const shell = shellText(message);
      const shown = shell && withView(message, shell, condenseSync(settings, shell));
      return shown && { message: shown };
    } catch (error) {
      warn(error);
    }
  });
}

export default { id: "taskd", name: "taskd", register };
