import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { textOf } from "./clients.ts";
import { Home } from "./home.ts";

const inspector = join(import.meta.dirname, "node_modules/.bin/mcp-inspector");

// Each call starts a new server, so this also shows that a server keeps no state.
test("the Inspector lists and calls every tool, and reads a log", (t) => {
  const home = new Home(t, { MCP_INSPECTOR_SECRET_STORE: "memory" }); // or it opens the user's keychain
  const config = join(home.work, "mcp.json");
  writeFileSync(config, JSON.stringify({ mcpServers: { taskd: home.server } }));
  const inspect = (method: string, ...args: string[]) => {
    const command = ["--cli", "--quiet", "--config", config, "--server", "taskd", "--method", method, ...args];
    return JSON.parse(execFileSync(inspector, command, { env: home.env, encoding: "utf8" }));
  };
  const uncalled = new Set(inspect("tools/list", "--strict").tools.map((tool: { name: string }) => tool.name));
  const call = (name: string, ...args: string[]) => {
    assert.ok(uncalled.delete(name));
    return textOf(inspect("tools/call", "--tool-name", name, "--tool-arg", ...args));
  };

  assert.match(call("execute_command", "command=seq 3", "maxOutputLines=1"), /^task 1 succeeded.*\n\n3\n$/s);
  assert.match(call("get_command_output", "executionId=1", "endLine=1"), /\n1\n$/);
  assert.match(call("task_start", "command=cat", "stdin=true", "after=[1]"), /^task 2 /);
  assert.match(call("task_send", "id=2", "text=hello"), /sent 6 bytes/);
  assert.match(call("task_wait", "ids=[2]", "until=hello"), /matched/);
  assert.equal(call("task_output", "id=last"), "task 2 running; cursor 6\nhello\n");
  assert.match(call("task_list", "state=running"), /^task 2 running; .*cat$/);
  assert.match(call("task_summary", "ids=[1]"), /^1 task: 1 succeeded/);
  assert.match(call("task_kill", "ids=[2]"), /^task 2 killed/);
  assert.deepEqual([...uncalled], []);

  const [newest] = inspect("resources/list").resources;
  assert.equal(inspect("resources/read", "--uri", newest.uri).contents[0].text, "hello\n");
});
