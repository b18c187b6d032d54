/** Runs each test in a session of its own. All share one browser. */
import { test } from "node:test";
import type { Browser } from "playwright-core";
import { launchBrowser, Session } from "./session";

let browser: Promise<Browser> | undefined;
let unfinished = 0;

export function browserTest(name: string, body: (session: Session) => Promise<void>): void {
  if (!name.includes(process.argv[2] ?? "")) return;
  unfinished++;
  test(name, async () => {
    browser ??= launchBrowser();
    const session = await Session.create(await browser);
    try {
      await body(session);
    } finally {
      await session.close().finally(async () => --unfinished || (await browser)?.close());
    }
  });
}
