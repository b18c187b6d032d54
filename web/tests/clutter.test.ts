/** What is left out, and that nothing is cut off. */
import assert from "node:assert/strict";
import { areInSight, eventually } from "./session";
import { browserTest } from "./suite";

browserTest("clutter: rows repeat the source only when its pane is not there", async (s) => {
  s.shell("gcc -O2 -g kernels.c -o program");
  await s.open("program", "function=total");
  await s.sees("mulss");
  assert.equal(await s.rows("sum += scaled").count(), 0);
  await s.page.locator(".source-line-gutter").getByText("17").first().waitFor();
  await s.page.keyboard.press("s");
  await s.sees("sum += scaled");
  assert.equal(await s.page.locator(".source-pane").count(), 0);

  s.shell("rm kernels.c");
  await s.open("program", "function=total");
  await s.sees(/; kernels\.c:17/);
});

browserTest("clutter: the toolbar is one row, and tabs and operands are whole", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler clang-22", "function=pick&view=machine");
  await s.sees(/ c3 +ret/);
  for (const width of [1920, 1280, 1000]) {
    await page.setViewportSize({ width, height: 800 });
    await eventually(
      async () => ((await page.locator(".top").boundingBox())?.height ?? 0) < 50,
      true,
    );
    await eventually(() => areInSight(page.locator(".top .button:visible")), true);
    await eventually(() => areInSight(page.locator(".listing .token-register")), true);
  }
  await s.showView("Assembly");
  await page.locator(".view-asm").waitFor();
  await eventually(() => areInSight(page.getByRole("tab")), true);
});

browserTest("clutter: in a small window, remarks wrap and loops can be read whole", async (s) => {
  await s.page.setViewportSize({ width: 1024, height: 700 });
  await s.visit("kernels.c --compiler clang-22", "function=total");
  await s.sees("reorder");
  await eventually(() => areInSight(s.page.locator(".listing .token-remark")), true);
  await (await s.sees("; loop:")).locator(".token-loop").first().hover();
  await s.page.locator(".aside-tip", { hasText: /^loop:.* scalar.*kernels\.c:16/ }).waitFor();
});

browserTest("clutter: the column of names covers no long operand", async (s) => {
  const callee = `report_${"every_".repeat(6)}hit`;
  s.shell(`sed s/report/${callee}/ particles.c | gcc -O2 -g -c -xc - -o long.o`);
  await s.open("long.o", "function=escape");
  await s.page.keyboard.press("s");
  await s.page.setViewportSize({ width: 1024, height: 700 });
  await s.page.locator(".names", { hasText: "counter" }).first().waitFor();
  await eventually(() => areInSight(s.rows(/^\w+ +call/).getByText(callee)), true);
});

browserTest("clutter: C++ for AArch64, with every call of a long chain in reach", async (s) => {
  const { page } = s;
  s.shell(`echo '#include <vector>
    int last(std::vector<int> &all) { return all.back(); }
    void drop(std::vector<int> &all) { all.~vector(); }' >all.cc`);
  await page.setViewportSize({ width: 1000, height: 700 });
  await s.open("all.cc --compiler clang-22", "function=drop&cpu=armv8a");
  await (await s.sees(/b +operator delete/)).locator(".token-jump, .token-call").click();
  await s.sees(/ldr +x\d+, \[x0\]/);
  assert(await page.getByLabel("Syntax").isDisabled());

  const chain = page.getByRole("navigation", { name: "Inlined calls" });
  await eventually(() => areInSight(chain.getByRole("button")), true);
  await chain.locator("summary").click();
  const steps = chain.getByRole("listitem").getByRole("button");
  assert((await steps.count()) > 4 && (await areInSight(steps)));
  await steps.filter({ hasText: "_M_deallocate" }).click();
  await s.sourceLine("deallocate", ".is-selected").waitFor();
});

browserTest("clutter: a loop's arrow keeps its lane among many shorter ones", async (s) => {
  const labels = Array.from({ length: 12 }, (_, i) => `.L${i + 2}`);
  const jumps = labels.map((label) => `  je ${label}`);
  const targets = labels.map((label) => `${label}:\n  incl %eax`);
  const text = ["busy:", ".L1:", ...jumps, ...targets, "  jne .L1", "  ret"].join("\n");
  s.shell(`echo '${text}' >busy.s`);
  await s.open("busy.s");
  await s.sees("jne");
  const slices = s.page.locator(".arrow-gutter .arrow.is-loop");
  await eventually(async () => (await slices.count()) > 3 * labels.length, true);
});
