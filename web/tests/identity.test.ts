/** Namesakes, moved code and renames never make the page show another function. */
import assert from "node:assert/strict";
import { listIsWhole, writeDatabase } from "./projects";
import type { Session } from "./session";
import { browserTest } from "./suite";

/** Both files are util.c, and each has a static work(). Only the one in hot/ takes any time. */
function writeNamesakes(s: Session): void {
  s.shell(`mkdir cold hot
    cat >step.h <<'END'
static inline unsigned step(unsigned x) { return x % 1000003U * 2654435761U + (x >> 7); }
END
    for side in cold:1111 hot:2222; do cat >\${side%:*}/util.c <<END
#include "../step.h"
__attribute__((noinline)) static unsigned work(unsigned count) {
    unsigned x = count;
    for (unsigned i = 0; i < count; i++) x = step(x) + \${side#*:};
    return x;
}
unsigned run_\${side%:*}(unsigned count) { return work(count) + 1; }
END
    done
    echo 'unsigned run_cold(unsigned), run_hot(unsigned);
      int main(int n, char **words) { return !(run_cold(n) + run_hot(n * 20000000U)); }' >main.c
    gcc -O2 -g -fno-omit-frame-pointer main.c cold/util.c hot/util.c -o program`);
}

async function seesOnly(s: Session, wanted: string, other: string): Promise<void> {
  await s.sees(wanted);
  assert.equal(await s.rows(other).count(), 0);
}

browserTest("namesakes: a hot box opens the function that ran", async (s) => {
  writeNamesakes(s);
  writeDatabase(s, ["main.c", "cold/util.c", "hot/util.c"]);
  s.shell("perf record -q -N -e cpu-clock -g -o perf.data ./program");
  const box = (name: string) => s.page.locator(".flame-box", { hasText: new RegExp(`^${name}$`) });
  for (const input of ["program", "."]) {
    await s.open(`${input} --profile perf.data`);
    await seesOnly(s, "2222", "1111");
    await listIsWhole(s);
    for (const opener of [box("work").first(), box("step").first(), s.treeItem("work")]) {
      await s.treeItem("run_cold").click();
      await s.sees(/^run_cold/);
      await opener.click();
      await seesOnly(s, "2222", "1111");
    }
    await box("step").first().click();
    await s.sees("", ".is-marked");
  }
});

browserTest("namesakes: each row of the tree and each call opens its own", async (s) => {
  writeNamesakes(s);
  await s.open("program");
  for (const [side, wanted, other] of [
    ["hot", "2222", "1111"],
    ["cold", "1111", "2222"],
  ] as const) {
    await s.treeItem(`run_${side}`).click();
    await s.sees(new RegExp(`^run_${side}`));
    await (await s.sees(/call +work/)).locator(".is-link").click();
    await seesOnly(s, wanted, other);
  }
  await s.page.getByRole("treeitem", { name: /^work/ }).last().click();
  await seesOnly(s, "2222", "1111");
  assert.equal(await s.page.locator("[role=treeitem][aria-selected=true]").count(), 1);
});

browserTest("namesakes: a frame is compared with its own function in a baseline", async (s) => {
  writeNamesakes(s);
  // The baseline is from another folder, and has the cold work() where the hot one is now.
  s.shell(`mkdir before && cp -r cold hot main.c step.h before && cd before
    sed -i s/2222/3333/ hot/util.c
    gcc -O2 -g -fno-omit-frame-pointer main.c hot/util.c cold/util.c -o ../old`);
  const address = s.shell("nm -n program | awk '$3 == \"work\" { at = $1 } END { print at }'");
  await s.open("program --baseline old", "function=main&vs=baseline");
  await s.page.getByRole("tab", { name: "Trace" }).click();
  await s.page.getByLabel("Stack trace").fill(`0x${address.trim()}`);
  await s.page.locator("button.frame").last().click();
  const before = (text: string) => s.page.locator(".side-before .is-changed", { hasText: text });
  await s.sees("2222", ".is-changed");
  await before("3333").first().waitFor();

  await s.open("program --baseline old", `function=0x${address.trim()}&vs=baseline`);
  await before("3333").first().waitFor();
});

browserTest("namesakes: a member opens the struct of its own file", async (s) => {
  s.shell(`for unit in a:1 b:5; do echo "struct state { long pad[\${unit#*:}]; int count; };
      int get_\${unit%:*}(struct state *it) { return it->count; }" >\${unit%:*}.c; done
    gcc -O2 -g -shared a.c b.c -o both.so`);
  writeDatabase(s, ["a.c", "b.c"]);
  for (const input of ["both.so", "."]) {
    await s.open(input);
    for (const [name, size] of Object.entries({ get_b: "48 bytes", get_a: "16 bytes" })) {
      await s.treeItem(name).click();
      await s.sees(new RegExp(`^${name}`));
      await s.page.locator(".member-name").click();
      await s.page.getByRole("region", { name: "Layout" }).getByText(size).waitFor();
    }
  }
});

browserTest("a static function is compared with that of a renamed file", async (s) => {
  s.shell(`for side in old:1111 new:2222; do
    echo "static int __attribute__((noinline)) work(int x) { return x + \${side#*:}; }
      int main(int n, char **words) { return work(n); }" >\${side%:*}.c
    gcc -O2 -g \${side%:*}.c -o \${side%:*}; done`);
  await s.open("new --baseline old", "function=main&vs=baseline");
  await s.treeItem("work").click();
  await s.page.locator(".side-before .is-changed", { hasText: "1111" }).first().waitFor();
});

browserTest("a renamed function is missing, whatever has a longer name", async (s) => {
  for (const query of ["", "function=gain"]) {
    s.shell(`echo 'int gain(int x) { return x * 1111; }
      int apply_gain_twice(int x) { return x * 2222; }' >gain.c`);
    await s.open("gain.c", query);
    await s.sees("1111");
    s.shell("sed -i 's/int gain/int boost/' gain.c");
    await s.page.getByRole("alert").getByText("no function named 'gain'").waitFor();
    assert.equal(await s.rows("2222").count(), 0);
  }
});

browserTest("namesakes: a project with two mains opens one of them", async (s) => {
  s.shell(`mkdir client server
    echo 'int main(void) { return 1111; }' >client/main.c
    echo 'int main(void) { return 2222; }' >server/main.c`);
  writeDatabase(s, ["client/main.c", "server/main.c"]);
  await s.open(".");
  await s.sees(/1111|2222/);
  await listIsWhole(s);
  const mains = s.page.getByRole("treeitem", { name: /^main(?!\.c)/ });
  await mains.last().click();
  await seesOnly(s, "2222", "1111");
  await mains.first().click();
  await seesOnly(s, "1111", "2222");
  assert.equal(await s.page.getByRole("alert").count(), 0);
});
