/** The control-flow graph. */
import assert from "node:assert/strict";
import { writeMaze } from "./projects";
import { eventually, type Session } from "./session";
import { browserTest, everyBrowserTest } from "./suite";

const box = (s: Session, text: string | RegExp) => s.page.locator(".graph-box", { hasText: text });

async function areaOf(s: Session, selector: string, text: string | RegExp) {
  const area = await s.page.locator(selector, { hasText: text }).first().boundingBox();
  assert(area);
  return { ...area, right: area.x + area.width, bottom: area.y + area.height };
}

everyBrowserTest("the graph groups loops, marks edges, and leads to the code", async (s) => {
  const fetched: string[] = [];
  s.page.on("request", (request) => fetched.push(request.url()));
  await s.visit("kernels.c --compiler gcc", "function=total");
  await s.sees("mulss");
  assert(!fetched.some((url) => url.endsWith("layout.js")));
  await s.press("Graph");
  const body = await areaOf(s, ".graph-box", "mulss");
  const loop = await areaOf(s, ".graph-loop", "loop at kernels.c:16");
  const exit = await areaOf(s, ".graph-box", "ret");
  assert(
    loop.x < body.x && body.right < loop.right && loop.y < body.y && body.bottom < loop.bottom,
  );
  assert(
    exit.y > loop.bottom || exit.x > loop.right || exit.right < loop.x || exit.bottom < loop.y,
  );
  for (const sense of ["taken", "not taken"])
    await s.page.locator(`.graph-edges[data-sense="${sense}"]`).waitFor({ state: "attached" });

  await s.page.locator(".graph-line", { hasText: "addss" }).click();
  await s.sourceLine("sum += scaled", ".is-selected").waitFor();
  await s.press("Listing");
  await s.sees("addss", ".is-cursor");
  await box(s, "mulss").and(s.page.locator(".is-current")).waitFor();
});

browserTest("the graph pans and zooms, and is of IR too", async (s) => {
  await s.visit("kernels.c --compiler gcc", "function=total&view=ir-opt&graph=over");
  const before = await areaOf(s, ".graph-box", "return");
  await s.page.mouse.move(before.x + 5, before.y + 5);
  await s.page.mouse.down();
  await s.page.mouse.move(before.x + 45, before.y - 25, { steps: 3 });
  await s.page.mouse.up();
  await eventually(
    async () => Math.round((await areaOf(s, ".graph-box", "return")).x - before.x),
    40,
  );
  assert.equal(await s.page.locator(".graph-box.is-current").count(), 0);
  await s.press("Zoom out");
  assert.equal(await s.page.locator("button:focus").count(), 0);
  await eventually(
    async () => (await areaOf(s, ".graph-box", "return")).width < before.width,
    true,
  );
});

browserTest("the graph colours hot blocks and folds cold ones", async (s) => {
  s.shell("gcc -O2 -g -o program kernels.c; perf record -q -e cpu-clock ./program; true");
  await s.open("program --profile perf.data", "function=total&graph=over");
  await box(s, "mulss").locator(".graph-share").waitFor();
  const folds = await box(s, "cold block").count();
  assert(folds > 0);
  await box(s, "cold block").first().click();
  await eventually(() => box(s, "cold block").count(), folds - 1);
  await s.press("Fold cold");
  await eventually(() => box(s, "cold block").count(), 0);
});

browserTest("a graph of 1,000 blocks draws what is in sight, and no two overlap", async (s) => {
  writeMaze(s);
  await s.open("maze.s", "graph=over");
  await box(s, "$0,").waitFor();
  await s.page.getByText("1,001 blocks").waitFor();
  await s.page.keyboard.press("G");
  await box(s, "ret").waitFor();
  const areas = await s.page
    .locator(".graph-box")
    .evaluateAll((all) => all.map((it) => it.getBoundingClientRect().toJSON()));
  assert(areas.length < 100);
  for (const a of areas)
    for (const b of areas)
      assert(a === b || a.right <= b.x || b.right <= a.x || a.bottom <= b.y || b.bottom <= a.y);
  await s.press("Show the whole graph");
  await s.page.locator(".graph.is-afar .graph-outline").first().waitFor({ state: "attached" });
});
