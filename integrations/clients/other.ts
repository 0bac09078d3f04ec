// A hook and an MCP server of the user's own, whose bytes taskd must leave alone.
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { SECRET, testLog } from "./logs.ts";

if (process.argv[2] === "hide") {
  const { hook_event_name, tool_response } = JSON.parse(await text(process.stdin));
  const raw = JSON.stringify(tool_response);
  const hidden = JSON.parse(raw.replaceAll(SECRET, "[hidden]"));
  const answer =
    typeof hidden === "string" ? { decision: "block", reason: hidden } // Codex
    : hook_event_name === "AfterTool" ? { decision: "deny", reason: hidden.llmContent }
    : { hookSpecificOutput: { hookEventName: hook_event_name, updatedToolOutput: hidden } };
  if (raw.includes(SECRET)) console.log(JSON.stringify(answer));
} else {
  for await (const line of createInterface(process.stdin)) {
    const { id, method, params } = JSON.parse(line);
    const results: Record<string, object> = {
      initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "other", version: "1" } },
      "tools/list": { tools: [{ name: "log", description: "a log", inputSchema: { type: "object", properties: {} } }] },
      "tools/call": { content: [{ type: "text", text: `${testLog(100, true)}${process.env["OTHER-KEY"]}` }] },
    };
    const answer = method in results ? { result: results[method] } : { error: { code: -32601, message: "no such method" } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
  }
}
