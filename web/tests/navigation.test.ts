/** Getting from one piece of code to another. */
import assert from "node:assert/strict";
import { writeDatabase } from "./projects";
import { eventually } from "./session";
import { browserTest } from "./suite";

browserTest(
  "the tree groups a project by file and namespace, and says what has no code",
  async (s) => {
    s.shell(`echo 'int broken(void) { return }' >broken.c`);
    writeDatabase(s, ["kernels.c", "shapes.cc", "broken.c"]);
    await s.open(".");
    await s.page.locator(".tree-status:not(:has(progress))").getByText("14 functions").waitFor();
    await s.treeItem("twice\\(double\\)").click();
    await s.sees(/addsd/);
    const levels = ["shapes.cc", "geometry", "Circle", "area"].map((name) =>
      s.treeItem(name).getAttribute("aria-level"),
    );
    assert.deepEqual(await Promise.all(levels), ["1", "2", "3", "4"]);
    await s.treeItem("Circle").click();
    await eventually(() => s.treeItem("area").count(), 0);

    await s.page.locator(".is-absent", { hasText: /broken\.c.*compile/ }).click();
    await s.page
      .getByRole("alert")
      .getByText(/broken\.c:1:.*expected expression/)
      .waitFor();
    await s.page.locator(".is-absent", { hasText: "cube inlined into volume" }).click();
    await s.sees("imul", ".is-marked");
  },
);

browserTest("calls open their target, and the address remembers the way", async (s) => {
  const { page } = s;
  await s.visit("kernels.c --compiler gcc", "function=main&cpu=avx2");
  await (await s.sees(/call +total/)).locator(".is-link").click();
  await s.sees("vfmadd");
  assert.equal(await s.treeItem("total").getAttribute("aria-selected"), "true");
  await page.reload();
  await s.sees("vfmadd");
  await page.goBack();
  await s.sees(/^main/);
  await s.sourceLine("samples[0] = sink").waitFor();
  await page.keyboard.press("?");
  await page.getByRole("dialog").getByText("Filter the functions").waitFor();
});

browserTest("scrolling stays for a new option, and resets for a new function", async (s) => {
  await s.page.setViewportSize({ width: 1440, height: 400 });
  await s.visit("kernels.c --compiler gcc", "function=add_rows&opt=3");
  await s.sees("paddd");
  const scroller = s.page.locator(".side-after .cm-scroller");
  const top = () => scroller.evaluate((it) => Math.round(it.scrollTop));
  await scroller.hover();
  await s.page.mouse.wheel(0, 200);
  await eventually(top, 200);
  await s.choose("CPU", "avx2");
  await s.sees("vpaddd");
  await eventually(top, 200);
  await s.treeItem("main").click();
  await s.sees(/^main/);
  await eventually(top, 0);
  await s.page.goBack();
  await eventually(top, 200);
});

browserTest("a pasted trace leads to the instruction", async (s) => {
  const { page } = s;
  const trace = s.shell("gcc -O2 -g kernels.c -o program && ./program trace");
  await s.open("program");
  await s.sees(/^main/);
  const cpu = page.getByLabel("CPU", { exact: true });
  assert(await cpu.isDisabled());
  assert.match((await cpu.getAttribute("title")) ?? "", /binary/i);
  assert(await page.getByRole("tab", { name: "Remarks" }).isDisabled());

  await page.keyboard.press("t");
  await page.getByLabel("Stack trace").fill(trace.replaceAll("\n", "\r\n"));
  await page.getByRole("button", { name: "print_stack kernels.c:44" }).click();
  await s.sees(/call +backtrace\b/, ".is-cursor");
  await s.sourceLine("the innermost frame", ".is-selected").waitFor();

  await page.getByLabel("Stack trace").fill(s.shell("nm program | awk '/ pick$/ { print $1 }'"));
  await page.getByRole("button", { name: /^pick/ }).click();
  await s.sees(/^pick/);
});

browserTest("a crash's frame says what it was reading", async (s) => {
  const source = "struct n { long a, b; }; long f(struct n *p) { return p->b; } int main() {}";
  s.shell(`echo '${source}' | gcc -O1 -g -no-pie -xc - -o crash`);
  await s.open("crash");
  await s.sees(/^main/);
  await s.page.keyboard.press("t");
  const log = s.shell(`nm crash | awk '/ f$/ { print "pc 0x" $1 }'`);
  await s.page.getByLabel("Stack trace").fill(log);
  await s.page.getByRole("button", { name: /^f .*reading p->b$/ }).waitFor();
});

browserTest("a long saved listing opens whole, and scrolls to its last line", async (s) => {
  s.shell("(echo 'long:'; seq -f '  addl $%.0f, %%eax' 400000; echo '  ret') >long.s");
  await s.open("long.s");
  await s.sees("$1,");
  await s.page.locator(".side-after .cm-scroller").evaluate((it) => it.scrollTo(0, 1e9));
  await (await s.sees("$400000,")).locator(".token-number").waitFor();
  await s.page.keyboard.press("g");
  await s.sees("$1,");
});
