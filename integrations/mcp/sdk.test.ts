import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { connectV1, connectV2 } from "./clients.ts";
import { Home } from "./home.ts";

const finished = "task 1 succeeded (exit code 0); cursor 17\nstarted\nfinished\n";

for (const [version, connect] of Object.entries({ "sdk 1": connectV1, "client 2": connectV2 })) {
  describe(version, () => {
    test("every tool", async (t) => {
      const agent = await connect(new Home(t));
      const uncalled = new Set((await agent.client.listTools()).tools.map((tool) => tool.name));
      const call = (name: string, args = {}) => {
        uncalled.delete(name);
        return agent.call(name, args);
      };
      assert.equal(uncalled.size, 9);

      assert.match(
        await call("execute_command", { command: "seq 100; exit 3", maxOutputLines: 2 }),
        /^error: task 1 failed \(exit code 3\); cut from 100 lines; .*\n\[Truncated\. Full output: \/.*\]\n\n99\n100\n$/,
      );
      assert.match(await call("get_command_output", { executionId: "1", startLine: 7, endLine: 8 }), /all\n7\n8\n$/);
      assert.match(await call("get_command_output", { executionId: 1, search: "^42" }), /all\n42:42\n$/);
      assert.match(await call("task_start", { command: "printf '> '; cat", name: "echo", stdin: true }), /^task 2 /);
      assert.equal(await call("task_wait", { ids: ["echo"], until: "> " }), "task 2 running; matched; cursor 2\n> ");
      assert.match(await call("task_send", { id: "echo", text: "😀" }), /sent 5 bytes/);
      assert.equal(await call("task_output", { id: "echo", cursor: 2, wait: 50 }), "task 2 running; cursor 7\n😀\n");
      assert.match(await call("task_list"), /^task 2 running; name echo; .*\ntask 1 failed .*seq 100; exit 3$/);
      assert.match(await call("task_summary"), /^2 tasks: 1 running, 1 failed.*\n\n1 failed \(exit code 3\): 1\n/);
      assert.equal(await call("task_kill", { ids: [2] }), "task 2 killed (signal SIGTERM)");
      assert.deepEqual([...uncalled], []);
    });

    test("the logs, page by page", async (t) => {
      const home = new Home(t, { TASK_MAX_OUTPUT_LENGTH: "500" });
      const { client, call } = await connect(home);
      await call("execute_command", { command: "seq 500" });
      await call("execute_command", { command: "true" });
      const { resourceTemplates } = await client.listResourceTemplates();
      assert.equal(resourceTemplates[0].uriTemplate, "cli://logs/commands/{id}");
      const [empty, long] = (await client.listResources()).resources;

      let log = "";
      for (let uri: string | undefined = long.uri; uri; ) {
        const [page] = (await client.readResource({ uri })).contents as { text: string }[];
        assert.ok(page.text.length <= 500);
        const [text, next]: string[] = page.text.split("\n[Truncated. Continue with ");
        log += text;
        uri = next?.slice(0, -1);
      }
      assert.equal(log, home.taskctl("output", "1", "--raw"));
      const { contents } = await client.readResource({ uri: empty.uri });
      assert.deepEqual(contents, [{ uri: "cli://logs/commands/2", mimeType: "text/plain", text: "[No output]" }]);
      await assert.rejects(client.readResource({ uri: "cli://logs/commands/3" }), /not found/i);
    });

    test("a client that gives up leaves the task running", async (t) => {
      const home = new Home(t);
      const { call, client } = await connect(home);
      const complaints: Error[] = [];
      client.onerror = (error) => complaints.push(error);
      const command = home.blockingCommand();
      home.taskctl("info"); // so that the client's time is not spent on starting a daemon
      await assert.rejects(call("execute_command", { command }, { timeout: 5000 }), /timed out/i);
      assert.match(await call("task_list"), /^task 1 running/);
      home.release();
      assert.equal(await call("task_wait", { ids: [1] }), finished);
      assert.deepEqual(complaints, []);
    });

    test("a new server finds the result of one that was killed in mid-task", async (t) => {
      const home = new Home(t);
      const doomed = await connect(home);
      const { promise: waiting, resolve: onprogress } = Promise.withResolvers<void>();
      const lost = assert.rejects(doomed.call("execute_command", { command: home.blockingCommand() }, { onprogress }), /closed/i);
      await waiting;
      await home.firstTask();
      process.kill(doomed.pid, "SIGKILL");
      await lost;
      home.release();
      const successor = await connect(home);
      assert.equal(await successor.call("task_wait", { ids: [1] }), finished);
    });

    test("the server still serves after malformed requests", async (t) => {
      const { call, send } = await connect(new Home(t));
      for (const message of ["text", [], { id: "x", method: "ping" }, { jsonrpc: "2.0", id: "y", method: "tools/call", params: 7 }]) {
        await send(message);
      }
      await assert.rejects(call("no_such_tool"), /unknown tool/);
      for (const maxOutputLines of [0, -1, 1.5, "5", 10_001]) {
        assert.match(await call("execute_command", { command: "true", maxOutputLines }), /^error: maxOutputLines .* 1 to 10000/);
      }
      assert.equal(await call("execute_command", { command: "echo ok" }), "task 1 succeeded (exit code 0)\nok\n");
    });
  });
}
