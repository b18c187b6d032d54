/** Small projects for the tests, and a compiler that waits to be let go. */
import { writeFileSync } from "node:fs";
import type { Session } from "./session";

export function writeDatabase(s: Session, files: string[], compiler = "gcc"): void {
  s.shell(`jq -n --arg here "$PWD" '${JSON.stringify(files)} | map({directory: $here, file: .,
    command: "${compiler} -O2 -g -fno-omit-frame-pointer -c \\(.)"})' >compile_commands.json`);
}

export const listIsWhole = (s: Session) =>
  s.page.locator(".tree-status:not(:has(progress))").waitFor();

/** A gcc that stalls while the file `hold` has a word of its command line. Returns its path. */
export function writeSlowCompiler(s: Session): string {
  s.shell(`mkdir slow && touch hold && cat >slow/gcc <<END
#!/bin/sh
while echo "\\$*" | grep -qFf '${s.folder}/hold'; do sleep 0.1; done
exec gcc "\\$@"
END
    chmod +x slow/gcc`);
  return `${s.folder}/slow/gcc`;
}

export function hold(s: Session, word: string): void {
  s.shell(`echo '${word}' >hold`);
}

export function letGo(s: Session): void {
  s.shell(": >hold");
}

/** maze.s has one function of 1,001 blocks, with loops and with branches that go far. */
export function writeMaze(s: Session): void {
  const blocks = Array.from({ length: 1000 }, (_, i) => {
    const target = i % 50 === 49 ? i - 30 : Math.min(i + 2 + ((i * 37) % 90), 1000);
    return `.L${i}:\n cmp $${i}, %edi\n je .L${target}\n`;
  });
  writeFileSync(`${s.folder}/maze.s`, `maze:\n${blocks.join("")}.L1000:\n ret\n`);
}
