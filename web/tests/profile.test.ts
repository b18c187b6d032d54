/** Profiles and llvm-mca. */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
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

browserTest("profile: inlined code with no line does not replace its call's share", async (s) => {
  // Clang merges the two stores, and gives the one that is left the line 0.
  s.shell(`cat >merged.c <<'END'
static inline void store(int a, int b, int *p) {
    if (a > b) *p = a * b + 3;
    else *p = a * b + 4;
}
__attribute__((noinline)) void outer(int a, int b, int *p) {
    store(a, b, p);
}
END
    clang-22 -O2 -g -shared merged.c -o merged.so`);
  const code = s.shell("llvm-objdump-22 -d --disassemble-symbols=outer merged.so");
  const addresses = code.match(/(?<=^ +)\w+(?=:)/gm)?.map((it) => `0x${it}`) ?? [];
  const lines = s.shell(`llvm-symbolizer-22 --obj merged.so ${addresses.join(" ")}`);
  assert.match(lines, /^store\n.*merged\.c:0:/m);

  // One sample of each instruction, as `perf script` prints them.
  const library = `${s.folder}/merged.so`;
  const mapping = `1/1 PERF_RECORD_MMAP2 1/1: [0x0(0x100000) @ 0 00:00 0 0]: r-xp ${library}`;
  const samples = addresses.map((it) => `1/1 1 cpu-clock: ${it.slice(2)} (${library})`);
  writeFileSync(`${s.folder}/samples`, `${[mapping, ...samples].join("\n")}\n`);
  await s.open("merged.so --profile samples", "function=outer");
  const ofCall = (100 * (lines.match(/merged\.c:6:/g)?.length ?? 0)) / addresses.length;
  // The last is beside the closing brace.
  assert.equal(
    await s.page.locator(".source .heat").nth(-2).textContent(),
    `${ofCall.toFixed(1)}%`,
  );
});
