/** What is on show is current, or says that it is not. */
import assert from "node:assert/strict";
import { hold, letGo, listIsWhole, writeDatabase, writeSlowCompiler } from "./projects";
import { eventually, type Session } from "./session";
import { browserTest } from "./suite";

const alertSays = (s: Session, text: string | RegExp) =>
  s.page.getByRole("alert").getByText(text).waitFor();

const isDim = (s: Session, selector: string) =>
  s.page.locator(selector).evaluate((it) => Number(getComputedStyle(it).opacity) < 0.5);

browserTest("current: a binary's edited source is not put beside its code", async (s) => {
  s.shell(`gcc -O2 -g -fno-omit-frame-pointer kernels.c -o program
    perf record -q -N -e cpu-clock -o perf.data ./program`);
  await s.open("program --profile perf.data", "function=total");
  await s.page.locator(".source .heat").first().waitFor();
  s.shell("sed -i '1i int one;\\nint two;\\nint three;' kernels.c");
  await s.page.locator(".source-pane").getByText("kernels.c has changed since").waitFor();
  assert.equal(await s.sourceLine("sum").count(), 0);
  s.shell("gcc -O2 -g kernels.c -o program");
  await s.sourceLine("sum += scaled", ".tint").waitFor();
});

browserTest("current: a slow compile dims the old code, and shows progress", async (s) => {
  writeDatabase(s, ["kernels.c"], writeSlowCompiler(s));
  await s.open(".", "function=volume");
  await s.sees("4241");
  const isListingDim = () => isDim(s, ".side-after .cm-scroller");
  const progress = s.page.locator(".progress-note");
  hold(s, "-O0");
  await s.choose("Optimise", "0");
  await progress.getByText("Compiling kernels.c").waitFor();
  await eventually(isListingDim, true);
  letGo(s);
  await s.sees(/call +cube/);
  await eventually(isListingDim, false);
  assert.equal(await progress.count(), 0);
});

browserTest(
  "current: the graph and a pasted trace are dimmed too, while they are old",
  async (s) => {
    s.shell("gcc -O2 -g kernels.c -o program");
    const addressOf = (name: string) => s.shell(`nm program | awk '/ ${name}$/ { print $1 }'`);
    await s.open("program", "function=total&graph=beside");
    await s.page.locator(".graph-box", { hasText: "mulss" }).waitFor();
    await s.page.route(/api\/listing\?/, () => {});
    await s.treeItem("pick").click();
    await eventually(() => isDim(s, ".graph"), true);

    await s.page.keyboard.press("t");
    await s.page.getByLabel("Stack trace").fill(addressOf("pick"));
    await s.page.getByRole("button", { name: /^pick/ }).waitFor();
    await s.page.route(/api\/trace\?/, () => {});
    await s.page.getByLabel("Stack trace").fill(addressOf("volume"));
    await eventually(() => isDim(s, ".frames"), true);
  },
);

browserTest("current: a built project shows its object's code, then the remarks", async (s) => {
  s.shell(`cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.13)
project(kernels C)
add_library(kernels OBJECT kernels.c)
END
    CC=${writeSlowCompiler(s)} CFLAGS='-O3 -g' cmake -B build -G Ninja \\
      -DCMAKE_EXPORT_COMPILE_COMMANDS=ON && ninja -C build`);
  hold(s, "kernels.c");
  await s.open(".");
  await s.treeItem("add_rows").click();
  await s.sees("paddd");
  await s.page.locator(".progress-note").getByText("for its remarks").waitFor();
  assert.equal(await s.rows("vectorized").count(), 0);
  await s.sourceLine("into[i] += from[i]").click();
  letGo(s);
  await s.sees("vectorized");
  await s.sourceLine("into[i] += from[i]", ".is-selected").waitFor();
  await s.showView("Machine code");
  await s.page.locator(".view-machine").getByText("vectorized").first().waitFor();
});

browserTest("current: a new recording replaces the old", async (s) => {
  const record = (name: string) =>
    s.shell(`echo '__attribute__((noinline)) void ${name}(void) {
        for (volatile int i = 0; i < 100000000; i++) {} }
      int main(void) { ${name}(); return 0; }' >spin.c
      gcc -O2 -g spin.c -o spin && perf record -q -N -e cpu-clock -o perf.data ./spin`);
  const box = (name: string) => s.page.locator(".flame-box", { hasText: name }).first();
  record("older");
  await s.open("spin --profile perf.data");
  await box("older").waitFor();
  record("newer");
  await box("newer").click();
  await s.sees(/^newer/);
  await s.page.locator(".listing .heat").first().waitFor();
  assert.equal(await s.page.getByText("build ID").count(), 0);
});

for (const compiler of ["gcc", "clang-22"])
  browserTest(
    `current: a header that is made or mended is noticed, with ${compiler}`,
    async (s) => {
      s.shell(`mkdir include && echo '#include "late.h"
      number get(void) { return 7654; }' >user.c`);
      await s.open(`user.c --compiler ${compiler} -- -Iinclude`, "function=get");
      await alertSays(s, /fatal error.*late\.h/);
      // The error is now in user.c, and no message names the header.
      s.shell("echo 'typedef int misspelt;' >include/late.h");
      await alertSays(s, /unknown type name/);
      s.shell("echo 'typedef int number;' >include/late.h");
      await s.sees("7654");
      assert.equal(await s.page.getByRole("alert").count(), 0);
    },
  );

browserTest("current: where no unit compiles, the compiler says why", async (s) => {
  s.shell(`for unit in a:1111 b:2222; do echo "#include \\"\${unit%:*}.h\\"
    int \${unit%:*}_value(void) { return \${unit#*:}; }" >\${unit%:*}.c; done`);
  writeDatabase(s, ["a.c", "b.c"]);
  await s.open(".");
  await alertSays(s, /fatal error: [ab]\.h/);
  s.shell("touch a.h");
  await s.sees("1111");
  await s.page.locator(".is-absent", { hasText: "b.c" }).click();
  await alertSays(s, /fatal error: b\.h/);
  s.shell("touch b.h");
  await s.sees("2222");
});

browserTest("current: Enter opens the row that was lit, while units arrive", async (s) => {
  s.shell(`echo 'int parse_all(void) { return 1111; } int parse_any(void) { return 2222; }' >a.c
    echo 'int parse_last(void) { return 3333; }' >z.c`);
  writeDatabase(s, ["z.c", "a.c"], writeSlowCompiler(s));
  hold(s, "a.c");
  await s.open(".");
  await s.page.getByLabel("Filter functions").fill("parse");
  await s.page.locator(".tree-row.is-active", { hasText: "parse_last" }).waitFor();
  letGo(s);
  await s.treeItem("parse_any").waitFor();
  await listIsWhole(s);
  await s.page.keyboard.press("Enter");
  await s.sees("3333");
});

browserTest(
  "current: a link's unknown choice is refused, and the menus offer others",
  async (s) => {
    for (const [setting, menu] of [
      ["compiler", "Compiler"],
      ["cpu", "CPU"],
    ] as const) {
      await s.visit("kernels.c", `function=volume&${setting}=nonesuch`);
      await alertSays(s, "nonesuch");
      await s.choose(menu, "auto");
      await s.sees("4241");
    }
  },
);

browserTest("current: advice names the page's controls", async (s) => {
  await s.visit("kernels.c --compiler gcc", "function=volume&view=passes");
  await alertSays(s, "choose clang in the Compiler menu");
  const title = await s.page.getByRole("tab", { name: "Passes" }).getAttribute("title");
  assert.match(title ?? "", /Compiler menu/);
});
