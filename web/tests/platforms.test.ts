/** Binaries of macOS and Windows. */
import { browserTest } from "./suite";

const PLATFORMS = {
  "Mach-O": {
    file: "particles.dylib",
    build: `clang-22 --target=arm64-apple-macos13 -O2 -g -c particles.c
      ld64.lld-22 -dylib -arch arm64 -platform_version macos 13 13 -undefined dynamic_lookup \\
        particles.o -o particles.dylib
      dsymutil-22 particles.dylib`,
    addition: "fadd",
  },
  "PE with a PDB": {
    file: "particles.dll",
    build: `clang-22 --target=x86_64-pc-windows-msvc -O2 -g -gcodeview -c particles.c
      lld-link-22 /dll /noentry /debug /force:unresolved particles.o`,
    addition: "addss",
  },
};

for (const [platform, { file, build, addition }] of Object.entries(PLATFORMS))
  browserTest(`${platform} has its tree, source, graph and sizes`, async (s) => {
    s.shell(build);
    await s.open(file);
    await s.sees(/^count_hits/);
    await s.treeItem("sum").click();
    await (await s.sees(addition)).getByText(addition).click();
    await s.sourceLine("result += values[k]", ".is-selected").waitFor();
    await s.press("Graph");
    await s.page.locator(".graph-loop", { hasText: "particles.c:26" }).first().waitFor();
    await s.press("Size");
    await s.page.locator(".size-box", { hasText: "escape" }).click();
    await s.page.locator(".graph-box", { hasText: "ret" }).waitFor();
    await s.page.locator(".tree-row[aria-selected=true]", { hasText: "escape" }).waitFor();
  });
