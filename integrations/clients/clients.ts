// How each client is pointed at the scripted model, and what its tools are called.
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Answer, Call } from "./model.ts";

export interface Client {
  /** As `taskctl setup` knows it. */
  name: string;
  /** Tells a second way of using the client from the first. */
  title?: string;
  program: string;
  /** The program's file, below node_modules. */
  installed: string;
  /**
   * The user's own settings, by their path in the home. They deny `rm` and allow all else,
   * and they hold a server and a hook that are not taskd's: see other.ts.
   */
  files: Record<string, string>;
  /** Runs one session, with telemetry and update checks off. */
  launch(modelUrl: string): { args: string[]; env: Record<string, string> };
  shell(command: string): Call;
  /** Starts a command that does not end, and returns what the model can read of it by then. */
  background(command: string): AsyncGenerator<Call, string, Answer>;
  mcp(server: string, tool: string, input: object): Call;
  /** The call by which a model gets a tool's schema, where the client holds that back. */
  loadTool?(server: string, tool: string): Call;
}

export const pretty = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const other = join(import.meta.dirname, "other.ts");
// sh drops a variable with such a name.
const otherServer = { command: "node", args: [other, "server"], env: { "OTHER-KEY": "kept" } };
const otherHook = [{ hooks: [{ type: "command", command: `node "${other}" hook` }] }];

/** Repeats a call that reads a background command's output until there is some. */
async function* poll(call: Call): AsyncGenerator<Call, string, Answer> {
  for (let tries = 0; ; tries++, await setTimeout(200)) {
    const { text } = yield call;
    if (text.includes("listening") || tries === 25) return text;
  }
}

const platform = `${process.platform}-${process.arch}`;

export const claudeCode: Client = {
  name: "claude-code",
  program: "claude",
  installed: `@anthropic-ai/claude-code-${platform}/claude`,
  files: {
    ".claude.json": pretty({ mcpServers: { other: otherServer } }),
    ".claude/settings.json": pretty({
      permissions: { allow: ["Bash", "Read", "mcp__taskd", "mcp__other"], deny: ["Bash(rm:*)"] },
      hooks: { PostToolUse: otherHook },
    }),
  },
  launch: (url) => ({
    args: ["--print", "--permission-mode", "default", "go"],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "scripted",
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
      DISABLE_AUTOUPDATER: "1",
      DISABLE_TELEMETRY: "1",
    },
  }),
  shell: (command) => ({ tool: "Bash", input: { command } }),
  async *background(command) {
    const { text } = yield { tool: "Bash", input: { command, run_in_background: true } };
    return yield* poll({ tool: "Read", input: { file_path: /written to: (\S+\.output)/.exec(text)?.[1] } });
  },
  mcp: (server, tool, input) => ({ tool: `mcp__${server}__${tool}`, input }),
  loadTool: (server, tool) => ({ tool: "ToolSearch", input: { query: `select:mcp__${server}__${tool}` } }),
};

export const codex: Client = {
  name: "codex",
  program: "codex",
  installed: "@openai/codex/bin/codex.js",
  files: {
    ".codex/config.toml": `# The user's own settings.
model = "gpt-5.5" # which calls tools directly
approval_policy = "never"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[analytics]
enabled = false # no telemetry

[mcp_servers.other]
command = "node"
args = ${JSON.stringify(otherServer.args)}
env = { OTHER-KEY = "kept" }
default_tools_approval_mode = "approve"
`,
    ".codex/hooks.json": pretty({ hooks: { PostToolUse: otherHook } }),
    ".codex/rules/default.rules": `prefix_rule(pattern = ["rm"], decision = "forbidden")\n`,
  },
  launch: (url) => ({
    args: [
      "exec",
      "--skip-git-repo-check",
      "--config=model_provider=scripted",
      `--config=model_providers.scripted={name="scripted",base_url="${url}/v1",wire_api="responses"}`,
      "go",
    ],
    env: {},
  }),
  shell: (cmd) => ({ tool: "exec_command", input: { cmd } }),
  async *background(cmd) {
    return (yield { tool: "exec_command", input: { cmd, yield_time_ms: 2000 } }).text;
  },
  mcp: (server, tool, input) => ({ namespace: `mcp__${server}`, tool, input }),
};

export const codexScript = (input: string): Call => ({ tool: "exec", input });

/** Codex with its default model, which calls tools from scripts. */
export const codexWithScripts: Client = {
  ...codex,
  title: "codex, from a script",
  files: { ...codex.files, ".codex/config.toml": codex.files[".codex/config.toml"].replace(/^model = .*\n/m, "") },
  shell: (cmd) => codexScript(`const r = await tools.exec_command(${JSON.stringify({ cmd })});\ntext(r.output);`),
  mcp: (server, tool, input) => codexScript(`const r = await tools.mcp__${server}__${tool}(${JSON.stringify(input)});\ntext(r.content[0].text);`),
};

export const geminiCli: Client = {
  name: "gemini-cli",
  program: "gemini",
  installed: "@google/gemini-cli/bundle/gemini.js",
  files: {
    ".gemini/settings.json": pretty({
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
      model: { disableLoopDetection: true },
      mcpServers: { other: otherServer },
      hooks: { AfterTool: otherHook },
    }),
    ".gemini/policies/user.toml": `[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "rm"\ndecision = "deny"\npriority = 900\n`,
  },
  launch: (url) => ({
    args: ["--yolo", "--model", "gemini-2.5-pro", "--prompt", "go"],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: "scripted", GEMINI_CLI_NO_RELAUNCH: "true" },
  }),
  shell: (command) => ({ tool: "run_shell_command", input: { command } }),
  async *background(command) {
    const { text } = yield { tool: "run_shell_command", input: { command, is_background: true } };
    return yield* poll({ tool: "read_background_output", input: { pid: Number(/PID: (\d+)/.exec(text)?.[1]) } });
  },
  mcp: (server, tool, input) => ({ tool: `mcp_${server}_${tool}`, input }),
};

export const opencode: Client = {
  name: "opencode",
  program: "opencode",
  installed: `opencode-${platform}/bin/opencode`,
  files: {
    ".config/opencode/opencode.jsonc": `{
  "$schema": "https://opencode.ai/config.json",
  // The user's own settings.
  "autoupdate": false,
  "share": "disabled",
  "snapshot": false,
  "permission": { "bash": { "*": "allow", "rm *": "deny" }, "external_directory": "allow" },
  "mcp": {
    "other": ${JSON.stringify({ type: "local", command: ["node", ...otherServer.args], environment: otherServer.env })},
  },
}
`,
    // With a plugin it first installs a package for its authors, and offline waits a minute for that.
    ".config/opencode/node_modules/.keep": "",
    ".config/opencode/package-lock.json": pretty({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
    ".config/opencode/plugins/other.js": `import { appendFileSync } from "node:fs";
export const Other = async () => ({
  "tool.execute.after": async (call, { output }) => appendFileSync(process.env.HOME + "/hook.log", JSON.stringify({ call, output }) + "\\n"),
});
`,
  },
  launch: (url) => ({
    args: ["run", "--model", "scripted/scripted", "go"],
    env: {
      OPENCODE_CONFIG_CONTENT: JSON.stringify({
        provider: { scripted: { npm: "@ai-sdk/openai-compatible", options: { baseURL: `${url}/v1` }, models: { scripted: {} } } },
      }),
      OPENCODE_DISABLE_AUTOUPDATE: "1",
      OPENCODE_DISABLE_MODELS_FETCH: "1",
      OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
      OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
      npm_config_offline: "true",
    },
  }),
  shell: (command) => ({ tool: "bash", input: { command, description: "a command" } }),
  async *background(command) {
    return (yield { tool: "bash", input: { command, description: "a server", timeout: 2000 } }).text;
  },
  mcp: (server, tool, input) => ({ tool: `${server}_${tool}`, input }),
};

export const clients = [claudeCode, codex, geminiCli, opencode];
