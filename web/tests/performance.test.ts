/** Profiles, llvm-mca and comparisons. */
import assert from "node:assert/strict";
import { eventually } from "./session";
import { browserTest } from "./suite";

browserTest("a profile opens at its hottest loop, and the flame graph opens code", async (s) => {
  const { page } = s;
  s.shell(`gcc -O2 -g -fno-omit-frame-pointer kernels.c -o program
    perf record -q -N -e cpu-clock -g -o perf.data ./program`);
  await s.open("program --profile perf.data");
  const loop = await s.sees("; loop:");
  const loopTotal = page.locator(".heat-total", { hasText: /^\((9\d|100)(\.\d+)?%\)$/ }).first();
  const [row, cell] = [await loop.boundingBox(), await loopTotal.boundingBox()];
  assert(row && cell && Math.abs(row.y - cell.y) < row.height / 2);
  await s.sees("", ".is-cursor");
  await s.sees(/^total/);
  assert.match((await page.locator(".tree-function").first().textContent()) ?? "", /^total.*%$/);
  await page.locator(".listing .heat").first().waitFor();
  await page.locator(".source .heat").first().waitFor();

  await s.treeItem("pick").click();
  await s.sees(/^pick/);
  const total = page.locator(".flame-box", { hasText: /^total$/ }).last();
  await total.click();
  await s.sees(/^total/);
  await total.click({ button: "right" });
  await s.press("Zoom out");

  await s.press("Cycles");
  await s.choose("CPU", "avx2");
  await s.sees(/\d cycles/);
});

browserTest("a function is compared under two sets of options", async (s) => {
  const { page } = s;
  const verdict = () => page.locator(".verdict").textContent();
  await s.open("kernels.c --compiler gcc", "function=add_rows");
  await s.sees(/^add_rows/);
  await s.press("Compare");
  await eventually(verdict, "No differences");
  await s.choose("Optimise", "3");
  await s.sees("paddd", ".is-different");
  assert.equal(await page.locator(".side-before .token-packed").count(), 0);
  await page.getByRole("toolbar", { name: "Left side" }).getByLabel("Optimise").selectOption("3");
  await eventually(verdict, "No differences");

  await page.getByRole("combobox", { name: "Left side" }).selectOption("pinned");
  await s.treeItem("volume").click();
  await s.sees("4241");
  s.shell("sed -i s/4242/5353/ kernels.c");
  await s.sees("5352", ".is-changed");
  await eventually(verdict, "1 changed");
});

browserTest("a function is compared in two builds", async (s) => {
  s.shell(`gcc -O2 -g kernels.c -o old
    sed -i s/4242/5353/ kernels.c && gcc -O2 -g kernels.c -o new`);
  await s.open("new --baseline old", "function=volume");
  await s.sees("5352");
  await s.page.keyboard.press("d");
  const after = await s.sees("5352", ".is-changed");
  await eventually(() => after.locator(".is-changed-token").allTextContents(), ["5352"]);
  const before = s.page.locator(".side-before .is-changed", { hasText: "4241" });
  assert.equal((await before.boundingBox())?.y, (await after.boundingBox())?.y);
  await s.treeItem("pick").click();
  await s.page.getByText("No differences").waitFor();
});
