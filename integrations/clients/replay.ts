// Replays failures through each client: its own shell, that shell wrapped, and the server.
//
// The folder holds labels.jsonl. Each line gives `log` (a gzipped file), `command`, `exit_code`
// and `cause`, the lines that are needed to fix the failure. The model asks for the command as
// it is, and stand-ins for its programs print the log.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { gunzipSync } from "node:zlib";
import { type Client, clients, codexWithScripts } from "./clients.ts";
import { Home } from "./home.ts";

interface Failure {
  log: string;
  command: string;
  exit_code: number;
  cause: string[];
}

const WAYS = ["its own shell", "`--wrap-shell`", "the server"] as const;

const [folder, ...names] = process.argv.slice(2);
const failures: Failure[] = readFileSync(join(folder, "labels.jsonl"), "utf8").trim().split("\n").map((line) => JSON.parse(line));

const plain = (text: string): string => stripVTControlCharacters(text).replace(/[^\S\n]+/g, " ");
const mean = (values: number[]): number => values.reduce((sum, value) => sum + value) / values.length;

function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return mean(sorted.slice((sorted.length - 1) >> 1, (sorted.length >> 1) + 1));
}

/** Makes the command print the log and fail as it did. */
function stage(home: Home, { log, command, exit_code }: Failure): void {
  home.write("log", gunzipSync(readFileSync(join(folder, log))));
  const program = command.split(" ").find((word) => !word.includes("="))!;
  writeFileSync(join(home.path, program), `#!/bin/sh\ncat ~/log; exit ${exit_code}\n`, { mode: 0o755 });
}

async function replay(client: Client, way: (typeof WAYS)[number]): Promise<string> {
  using home = new Home(client);
  home.write(".bash_profile", `PATH=${home.env.PATH}\n`); // a login shell would lose the stand-ins
  if (way === "`--wrap-shell`") home.setUp("--wrap-shell");
  if (way === "the server") home.setUp();
  const [shares, sizes]: number[][] = [[], []];
  await home.session(async function* () {
    if (way === "the server" && client.loadTool) yield client.loadTool("taskd", "execute_command");
    for (const failure of failures) {
      stage(home, failure);
      const { command, cause } = failure;
      const { text } = yield way === "the server" ? client.mcp("taskd", "execute_command", { command }) : client.shell(command);
      const shown = plain(text);
      shares.push(mean(cause.map((line) => Number(shown.includes(plain(line).trim())))));
      sizes.push([...text].length);
    }
  });
  return `${(100 * mean(shares)).toFixed(1)} % | ${Math.round(median(sizes)).toLocaleString("en")}`;
}

console.log(`| client | ${WAYS.map((way) => `${way}: causes | characters`).join(" | ")} |\n|${" --- |".repeat(1 + 2 * WAYS.length)}`);
for (const client of [...clients, codexWithScripts].filter(({ name }) => names.length === 0 || names.includes(name))) {
  const cells = [];
  for (const way of WAYS) cells.push(await replay(client, way));
  console.log(`| ${client.title} | ${cells.join(" | ")} |`);
}
