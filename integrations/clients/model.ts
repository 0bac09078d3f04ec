// A model on loopback that makes scripted tool calls, one in each turn, and records
// what the client sends back. It speaks the API of each of the four clients.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

export interface Call {
  tool: string;
  /** Codex groups the tools of an MCP server. */
  namespace?: string;
  /** Text is a script, which Codex's newer models write in place of a call. */
  input: object | string;
}

/** What a model would read in answer to a call. */
export interface Answer {
  text: string;
  isError: boolean;
  seconds: number;
}

/** Yields calls, and is resumed with the answer to each. */
export type Script = AsyncGenerator<Call, void, Answer>;

// Requests are the clients' own JSON, of which only a few fields are read.
type Json = any;

interface Dialect {
  /** The answer to the newest call in the request. */
  answer(request: Json): Omit<Answer, "seconds">;
  /** The events of a turn that makes the call, or that ends the session. */
  events(id: string, call?: Call): Json[];
}

const textOf = (content: Json): string =>
  typeof content === "string" ? content : content.map((part: Json) => part.text ?? "").join("\n");

const anthropic: Dialect = {
  answer({ messages }) {
    const result = messages.flatMap((message: Json) => message.content).findLast((part: Json) => part.type === "tool_result");
    return { text: textOf(result.content), isError: result.is_error === true };
  },
  events(id, call) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = call
      ? [{ type: "tool_use", id, name: call.tool, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(call.input) }]
      : [{ type: "text", text: "" }, { type: "text_delta", text: "done" }];
    return [
      { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const responses: Dialect = {
  answer: ({ input }) => ({ text: textOf(input.findLast((item: Json) => item.type?.endsWith("_call_output")).output), isError: false }),
  events(id, call) {
    const item = !call
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] }
      : typeof call.input === "string"
        ? { type: "custom_tool_call", call_id: id, name: call.tool, input: call.input }
        : { type: "function_call", call_id: id, name: call.tool, namespace: call.namespace, arguments: JSON.stringify(call.input) };
    return [
      { type: "response.created", response: { id } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id } },
    ];
  },
};

const gemini: Dialect = {
  answer({ contents }) {
    const { response } = contents.flatMap((turn: Json) => turn.parts).findLast((part: Json) => part.functionResponse).functionResponse;
    return { text: response.error ?? response.output, isError: "error" in response };
  },
  events(id, call) {
    const part = call ? { functionCall: { id, name: call.tool, args: call.input } } : { text: "done" };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

const chat: Dialect = {
  answer: ({ messages }) => ({ text: textOf(messages.findLast((message: Json) => message.role === "tool").content), isError: false }),
  events(id, call) {
    const delta = call
      ? { tool_calls: [{ index: 0, id, type: "function", function: { name: call.tool, arguments: JSON.stringify(call.input) } }] }
      : { content: "done" };
    return [
      { id, choices: [{ index: 0, delta: { role: "assistant", ...delta } }] },
      { id, choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }] },
    ];
  },
};

const dialects: [path: RegExp, Dialect][] = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, responses],
  [/:streamGenerateContent/, gemini],
  [/\/chat\/completions$/, chat],
];

export interface Model extends Disposable {
  url: string;
  /** Throws what the script threw, or if the client left before its end. */
  verify(clientOutput: string, mayLeave: boolean): void;
}

export async function startModel(script: Script): Promise<Model> {
  let [calls, calledAt, finished] = [0, 0, false];
  let failure: unknown;

  async function nextCall(dialect: Dialect, request: Json): Promise<Call | undefined> {
    // A request without tools is the client's own, such as for a title. Codex lists its tools elsewhere.
    if (finished || (dialect !== responses && !request.tools?.length)) return undefined;
    try {
      const seconds = (performance.now() - calledAt) / 1000;
      const step = await (calls++ === 0 ? script.next() : script.next({ ...dialect.answer(request), seconds }));
      calledAt = performance.now();
      if (!step.done) return step.value;
    } catch (error) {
      failure = error;
    }
    finished = true;
  }

  const server = createServer(async (request, response) => {
    const dialect = dialects.find(([path]) => path.test(request.url ?? ""))?.[1];
    if (!dialect || request.method !== "POST") return response.writeHead(404).end();
    const call = await nextCall(dialect, await json(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of dialect.events(`call_${calls}`, call)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    verify(clientOutput, mayLeave) {
      if (failure) throw failure;
      if (!finished && !(mayLeave && calls > 0)) throw new Error(`the client left after ${calls} calls:\n${clientOutput}`);
    },
    [Symbol.dispose]: () => void server.close().closeAllConnections(),
  };
}
