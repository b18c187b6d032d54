/** Profiles and llvm-mca. */
import assert from "node:assert/strict";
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
