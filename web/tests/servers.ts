/** Real `strata open` processes, each in a scratch copy of the fixtures. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

const STRATA = process.env.STRATA ?? resolve("../build/bin/strata");
const FIXTURES = resolve("../tests/fixtures/server");

export interface Server {
  url: string;
  stop(): Promise<void>;
}

export function copyFixtures(): string {
  const folder = mkdtempSync(join(tmpdir(), "strata-web-"));
  cpSync(FIXTURES, folder, { recursive: true });
  return folder;
}

/** The folder also holds its cache. */
export async function startServer(folder: string, words: string): Promise<Server> {
  const child = spawn(STRATA, ["open", "--no-browser", ...words.split(" ")], {
    cwd: folder,
    env: { ...process.env, STRATA_CACHE: join(folder, "cache"), DEBUGINFOD_URLS: "" },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const stop = async () => {
    child.kill();
    await exited;
  };
  for await (const url of createInterface({ input: child.stdout })) return { url, stop };
  throw new Error("strata open printed no address");
}

const shared = new Map<string, Promise<Server>>();
let sharedFolder: string | undefined;

/** One for all the tests that give the same words, so that each thing is compiled once. */
export function sharedServer(words: string): Promise<Server> {
  sharedFolder ??= copyFixtures();
  const server = shared.get(words) ?? startServer(sharedFolder, words);
  shared.set(words, server);
  return server;
}

export async function stopSharedServers(): Promise<void> {
  await Promise.allSettled([...shared.values()].map(async (server) => (await server).stop()));
  if (sharedFolder) rmSync(sharedFolder, { recursive: true });
}
