/** usage: measure VMLINUX ASSEMBLY. Prints, as JSON, the times that bench/browser.py reports. */
import type { Page } from "playwright-core";
import { launchChromium } from "./browsers";
import { writeMaze } from "./projects";
import { Session } from "./session";

const [vmlinux = "", assembly = ""] = process.argv.slice(2);

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** Polls at every frame, where a locator would back off and so overstate the time. */
function waitForText(page: Page, selector: string, pattern: string) {
  return page.waitForFunction(
    ([where = "", what = ""]) =>
      [...document.querySelectorAll(where)].some((it) => RegExp(what).test(it.textContent ?? "")),
    [selector, pattern],
  );
}

/** Runs in the page. The time from each keystroke until the list is drawn and laid out. */
async function typingTimes(word: string): Promise<number[]> {
  const field = document.getElementById("filter") as HTMLInputElement;
  const times: number[] = [];
  for (let length = 1; length <= word.length; length++) {
    await new Promise((done) => setTimeout(done, 100));
    const start = performance.now();
    field.value = word.slice(0, length);
    field.dispatchEvent(new Event("input"));
    await new Promise(requestAnimationFrame);
    document.body.getBoundingClientRect();
    times.push((performance.now() - start) / 1000);
  }
  return times;
}

async function measureList(s: Session) {
  const status = ".tree-status:not(:has(progress))";
  const first = await seconds(async () => {
    await s.open(vmlinux);
    await waitForText(s.page, ".tree-status", "^[1-9].* functions");
  });
  const list = first + (await seconds(() => waitForText(s.page, status, "^[1-9].* functions")));
  const functions = await s.page.locator(status).textContent();
  await s.sees("");
  const keystroke = Math.max(...(await s.page.evaluate(typingTimes, "schedule_timeout")));
  return { functions, first, list, keystroke };
}

async function measureListing(s: Session) {
  const open = await seconds(async () => {
    await s.open(assembly, "mode=plain&debug=full");
    await waitForText(s.page, ".listing .cm-line", ".");
  });
  const rows = await s.page.locator(".row-count").textContent();
  const last = s.shell(`tail -n 1 '${assembly}'`).trim().split(/\s+/).join("\\s+");
  const scroll = await seconds(async () => {
    await s.page.keyboard.press("Z");
    await s.page.keyboard.press("G");
    await waitForText(s.page, ".listing .is-cursor", last);
  });
  return { rows, open, scroll };
}

/** Runs in the page. The time of each frame while the graph is panned, and then zoomed out. */
async function frameTimes(): Promise<number[]> {
  const graph = document.querySelector(".graph");
  const times: number[] = [];
  for (let frame = 0; frame < 200; frame++) {
    const start = performance.now();
    const turn = frame < 150 ? { deltaY: 60 } : { deltaY: 8, ctrlKey: true };
    graph?.dispatchEvent(new WheelEvent("wheel", { ...turn, clientX: 1000, clientY: 400 }));
    await new Promise(requestAnimationFrame);
    times.push((performance.now() - start) / 1000);
  }
  return times.sort((a, b) => a - b);
}

async function measureGraph(s: Session) {
  writeMaze(s);
  await s.open("maze.s");
  await s.sees("maze");
  const graph = await seconds(async () => {
    await s.page.keyboard.press("b");
    await waitForText(s.page, ".graph-box", ".");
  });
  const times = await s.page.evaluate(frameTimes);
  return { graph, frame: times[Math.floor(times.length * 0.95)] };
}

const browser = await launchChromium();
const session = await Session.create(browser);
try {
  const figures = {
    ...(await measureList(session)),
    ...(await measureListing(session)),
    ...(await measureGraph(session)),
  };
  console.log(JSON.stringify(figures));
} finally {
  await session.close().finally(() => browser.close());
}
