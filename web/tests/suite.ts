/** Runs each test in a session of its own, two at a time. They share the browsers. */
import { test } from "node:test";
import type { Browser } from "playwright-core";
import { launchChromium, launchFirefox } from "./browsers";
import { stopSharedServers } from "./servers";
import { Session } from "./session";

type Body = (session: Session) => Promise<void>;
type Launcher = () => Promise<Browser>;

const TIMEOUT_MS = 180_000;

const chosen: { name: string; launch: Launcher; body: Body }[] = [];
const browsers = new Map<Launcher, Promise<Browser>>();

function add(name: string, launch: Launcher, body: Body): void {
  const wanted = process.argv.slice(2);
  if (wanted.length === 0 || wanted.some((words) => name.includes(words)))
    chosen.push({ name, launch, body });
}

export function browserTest(name: string, body: Body): void {
  add(name, launchChromium, body);
}

/** For the main path, which is tested in Firefox too. */
export function everyBrowserTest(name: string, body: Body): void {
  add(`Chromium: ${name}`, launchChromium, body);
  add(`Firefox: ${name}`, launchFirefox, body);
}

async function run(launch: Launcher, body: Body): Promise<void> {
  const browser = browsers.get(launch) ?? launch();
  browsers.set(launch, browser);
  const session = await Session.create(await browser);
  try {
    await body(session);
  } finally {
    await session.close();
  }
}

// This starts once every file of tests has been loaded.
setImmediate(() =>
  test("the page", { concurrency: 2 }, async (t) => {
    await Promise.all(
      chosen.map(({ name, launch, body }) =>
        t.test(name, { timeout: TIMEOUT_MS }, () => run(launch, body)),
      ),
    );
    await Promise.allSettled([...browsers.values()].map(async (it) => (await it).close()));
    await stopSharedServers();
  }),
);
