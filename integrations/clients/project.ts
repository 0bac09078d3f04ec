// A home whose folder has a command that prints a made-up test run.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Client } from "./clients.ts";
import { Home } from "./home.ts";
import { CAUSE, testLog } from "./logs.ts";

export const FAILED = testLog(100, true);
export const PASSED = testLog(100, false);

/** In its folder, `./run-tests` prints the file `log` and exits with the code in the file `code`. */
export class Project extends Home {
  constructor(client: Client) {
    super(client);
    writeFileSync(join(this.work, "run-tests"), "#!/bin/sh\ncat ~/log; exit $(cat ~/code)\n", { mode: 0o755 });
    this.next(FAILED, 3);
  }

  next(log: string, code: number): void {
    this.write("log", log);
    this.write("code", String(code));
  }
}

export function assertBrief(text: string): void {
  assert.ok(text.includes("[Brief") && text.includes(CAUSE) && text.length < 1500, text);
}
