// `taskctl setup CLIENT`: the client finds the server, and the server finds the user's daemon.
import assert from "node:assert/strict";
import { test } from "node:test";
import { claudeCode, clients } from "./clients.ts";
import { Home } from "./home.ts";
import { CAUSE, testLog } from "./logs.ts";

for (const client of clients) {
  test(`${client.title}: the server's first answer holds the cause`, async () => {
    using home = new Home(client);
    home.setUp();
    assert.match(home.taskctl("setup", client.name), /nothing to change/);
    home.write("log", testLog(2000, true));
    await home.session(async function* () {
      const { text } = yield client.mcp("taskd", "execute_command", { command: "[[ -f ~/log ]] && make_tests() { cat ~/log; }; make_tests; exit 1" });
      assert.ok(text.includes(CAUSE) && text.length < 2000, text);
    });
    assert.deepEqual(home.tasks().map(({ state, cwd }) => [state, cwd]), [["failed", home.work]]);

    home.taskctl("setup", client.name, "--wrap-shell", "--server");
    home.taskctl("setup", client.name, "--remove");
    for (const [name, text] of Object.entries(client.files)) {
      // Claude Code keeps its own state in this file.
      if (client === claudeCode && name === ".claude.json") assert.deepEqual(JSON.parse(home.read(name)).mcpServers, JSON.parse(text).mcpServers);
      else assert.equal(home.read(name), text);
    }
  });
}
