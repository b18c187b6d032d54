/** Pasted reports: their stacks, and where their frames lead. */
import assert from "node:assert/strict";
import { eventually, type Session } from "./session";
import { browserTest } from "./suite";

/** peek() is inlined into use(), and reads what release() has freed. */
function buildFaultyProgram(s: Session): void {
  s.shell(`cat >fault.c <<'END'
#include <stdlib.h>
static inline int peek(const int *cell) {
    return *cell;
}
__attribute__((noinline)) int use(int *cell) {
    return peek(cell) + 1;
}
__attribute__((noinline)) void release(int *cell) {
    free(cell);
}
int main(void) {
    int *cell = malloc(4);
    release(cell);
    return use(cell) * 2;
}
END
    gcc -O1 -g -fsanitize=address fault.c -o fault`);
}

async function paste(s: Session, text: string): Promise<void> {
  await s.page.getByRole("tab", { name: "Trace" }).click();
  await s.page.getByLabel("Stack trace").fill(text);
}

const frame = (s: Session, name: string) => s.page.getByRole("button", { name }).first();

/** The headings, and the number of the entry below each. */
async function stacksOf(s: Session): Promise<string[]> {
  return s.page.locator(".stack-heading:has(+ [data-number])").evaluateAll((headings) =>
    headings.map((it) => {
      const words = it.textContent?.split(" ", 1)[0];
      return `${words} ${it.nextElementSibling?.getAttribute("data-number")}`;
    }),
  );
}

browserTest("trace: a frame opens its own line, again and after a reload", async (s) => {
  buildFaultyProgram(s);
  await s.open("fault");
  await paste(s, s.shell("ASAN_OPTIONS=symbolize=0 ./fault 2>&1 || true"));
  await eventually(() => stacksOf(s), ["READ 0", "freed 0", "previously 0"]);
  await frame(s, "peek inlined fault.c:3").click();
  await s.sourceLine("return *cell", ".is-selected").waitFor();
  const outer = frame(s, "use fault.c:6");
  await outer.click();
  await s.sourceLine("return peek", ".is-selected").waitFor();
  assert.equal(await s.page.locator(".is-inlined[aria-current=true]").count(), 0);

  await s.sourceLine("#include").click();
  await eventually(() => s.rows("", ".is-cursor").count(), 0);
  await outer.click();
  await s.sees("", ".is-cursor.is-marked");
  await s.page.reload();
  await frame(s, "release fault.c:9").click();
  await s.sees(/call +free/, ".is-cursor");
});

browserTest("trace: each of several functions that fit a frame is only a perhaps", async (s) => {
  s.shell(`for n in 1 2; do echo "__attribute__((used)) static int twin(void) { return $n; }" >$n.c
    done; gcc -g -shared 1.c 2.c -o twins.so`);
  await s.open("twins.so");
  await paste(s, "twins.so!twin+0x5");
  await frame(s, "twin perhaps 1.c:1").waitFor();
  await frame(s, "twin perhaps 2.c:1").waitFor();
});

browserTest("trace: a report that is symbolized already can be pasted", async (s) => {
  buildFaultyProgram(s);
  const report = s.shell("./fault 2>&1 || true");
  assert.match(report, /#1 0x\w+ in use \S*fault.c:6/);
  for (const input of ["fault", "fault.c"]) {
    await s.open(input);
    await paste(s, report);
    await eventually(() => stacksOf(s), ["READ 0", "freed 0", "previously 0"]);
    await frame(s, "peek inlined fault.c:3").click();
    await s.sees(/^use/);
    if (input === "fault") await s.sourceLine("return *cell", ".is-selected").waitFor();
    await frame(s, "release fault.c:9").click();
    await s.sees(/^release/);
    await s.sourceLine("free(cell)", ".is-selected").waitFor();
  }
  await paste(
    s,
    `CPU: 0 PID: 1 Comm: init Not tainted 6.1.0 #1 SMP
     #7  0x0000555555555171 in use (cell=0x1139) at fault.c:6
     ==12==    by 0x109171: elsewhere (other.c:99)
     3: app::main
            at ./src/main.rs:4:5`,
  );
  await frame(s, "app::main main.rs:4").waitFor();
  await s.page.locator("[data-number='7']").getByText(/^use/).waitFor();
  await s.page.getByRole("heading", { name: "Not tainted" }).waitFor();
  await frame(s, "elsewhere other.c:99").click();
  await s.page.locator(".is-lack").waitFor();
  await s.sees(/^release/);
});

browserTest("trace: module+offset can be pasted", async (s) => {
  const address = s.shell(`gcc -O2 -g kernels.c -o program
    nm program | awk '/ pick$/ { print $1 }'`);
  await s.open("program");
  await paste(s, `program+0x${address.trim()}`);
  await frame(s, "pick kernels.c").click();
  await s.sees(/^pick/);
});
