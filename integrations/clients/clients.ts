// How each client is pointed at the scripted model, and what its tools are called.
import { hash } from "node:crypto";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { SECRET } from "./logs.ts";
import type { Answer, Call } from "./model.ts";

export interface Files {
  read(name: string): string;
  write(name: string, text: string): void;
}

export interface Client {
  /** As `taskctl setup` knows it. */
  name: string;
  /** Tells a second version or way of use from the first. */
  title: string;
  program: string;
  /** The program's file, below node_modules. */
  installed: string;
  /**
   * The user's own settings, by their path in the home. They deny `rm` and allow all else,
   * and they hold a server (see other.ts) and a hook for another tool than the shell.
   */
  files: Record<string, string>;
  /** Adds a hook of the user's, as the client's makers describe it, that hides SECRET in the shell's output. */
  hideSecrets(files: Files): void;
  /** Runs one session, with telemetry and update checks off. */
  launch(modelUrl: string): { args: string[]; env: Record<string, string> };
  shell(command: string): Call;
  /** Starts a command that does not end, and returns what the model can read of it by then. */
  background(command: string): AsyncGenerator<Call, string, Answer>;
  mcp(server: string, tool: string, input: object): Call;
  /** The answer to a call of a server that has not connected yet, where the client does not wait for that. */
  notConnected?: RegExp;
  /** The call by which a model gets a tool's schema, where the client holds that back. */
  loadTool?(server: string, tool: string): Call;
}

export const pretty = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;

const other = join(import.meta.dirname, "other.ts");
// sh drops a variable with such a name.
const otherServer = { command: "node", args: [other, "server"], env: { "OTHER-KEY": "kept" } };
const otherHook = [{ matcher: "Write|write_file", hooks: [{ type: "command", command: "true" }] }];

function addHider(files: Files, name: string, event: string): void {
  const settings = JSON.parse(files.read(name));
  settings.hooks[event].push({ hooks: [{ type: "command", command: `node "${other}" hide`, timeout: 60_000 }] });
  files.write(name, pretty(settings));
}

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
  title: "claude-code",
  program: "claude",
  installed: `@anthropic-ai/claude-code-${platform}/claude`,
  files: {
    ".claude.json": pretty({ mcpServers: { other: otherServer } }),
    ".claude/settings.json": pretty({
      permissions: { allow: ["Bash", "Read", "mcp__taskd", "mcp__other"], deny: ["Bash(rm:*)"] },
      hooks: { PostToolUse: otherHook },
    }),
  },
  hideSecrets: (files) => addHider(files, ".claude/settings.json", "PostToolUse"),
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
  title: "codex",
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
  hideSecrets(files) {
    addHider(files, ".codex/hooks.json", "PostToolUse");
    // What a user does in Codex's /hooks.
    const groups = JSON.parse(files.read(".codex/hooks.json")).hooks.PostToolUse;
    const { command, timeout, type } = groups.at(-1).hooks[0];
    const identity = hash("sha256", JSON.stringify({ event_name: "post_tool_use", hooks: [{ async: false, command, timeout, type }] }));
    const config = files.read(".codex/config.toml");
    const place = /^\[hooks\.state\."(.*):\d+:0"\]$/m.exec(config)?.[1];
    files.write(".codex/config.toml", `${config}\n[hooks.state."${place}:${groups.length - 1}:0"]\ntrusted_hash = "sha256:${identity}"\n`);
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
  title: "gemini-cli",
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
  hideSecrets: (files) => addHider(files, ".gemini/settings.json", "AfterTool"),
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
  title: "opencode 1",
  program: "opencode",
  installed: `opencode-${platform}/bin/opencode`,
  files: {
    ".config/opencode/opencode.jsonc": `{
  "$schema": "https://opencode.ai/config.json",
  // The user's own settings.
  "autoupdate": false,
  "share": "disabled",
  "snapshot": false,
  "experimental": { "continue_loop_on_deny": true },
  "permission": { "bash": { "*": "allow", "rm *": "deny" }, "external_directory": "allow", "taskd_*": "allow" },
  "mcp": {
    "other": ${JSON.stringify({ type: "local", command: ["node", ...otherServer.args], environment: otherServer.env })},
  },
}
`,
    // With a plugin it first installs a package for its authors, and offline waits a minute for that.
    ".config/opencode/node_modules/.keep": "",
    ".config/opencode/package-lock.json": pretty({ packages: { "": { dependencies: { "@opencode-ai/plugin": "*" } } } }),
    ".config/opencode/plugins/other.js": `export default { id: "other", server: async () => ({}), setup() {} };\n`,
  },
  hideSecrets: (files) =>
    files.write(".config/opencode/plugins/zz-hide.js", `const hide = (text) => text.replaceAll("${SECRET}", "[hidden]");
export default {
  id: "hide",
  server: async () => ({ "tool.execute.after": async (_, result) => void (result.output = hide(result.output)) }),
  setup: async ({ tool }) => void (await tool?.hook("execute.after", (event) => {
    if (event.result) event.result = { ...event.result, content: event.result.content.map((part) => ({ ...part, text: hide(part.text) })) };
  })),
};
`),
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

/** It reads the same settings, and calls a server's tools from scripts. */
export const opencode2: Client = {
  ...opencode,
  title: "opencode 2",
  installed: `@opencode/cli-${platform}/bin/opencode`,
  launch: (url) => ({ args: ["run", "--standalone", "--model", "scripted/scripted", "go"], env: opencode.launch(url).env }),
  shell: (command) => ({ tool: "shell", input: { command } }),
  async *background(command) {
    return (yield { tool: "shell", input: { command, timeout: 2000 } }).text;
  },
  mcp: (server, tool, input) => ({ tool: "execute", input: { code: `return await tools.${server}.${tool}(${JSON.stringify(input)})` } }),
  notConnected: /^Unknown tool/,
};

export const clients = [claudeCode, codex, geminiCli, opencode, opencode2];
