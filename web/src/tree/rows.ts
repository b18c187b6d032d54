/** The tree of functions, flattened into the rows that are open to view. */
import type { FunctionChange, Profile } from "../api/types";
import { type Catalogue, type Entry, entryOfChange, type FileGroup, identityOf } from "./catalogue";
import { matcherOf, scorerOf } from "./filter";

export interface Branch {
  kind: "file" | "scope" | "hottest" | "changes";
  key: string;
  depth: number;
  label: string;
  isOpen: boolean;
  count?: number;
}

export interface Leaf {
  kind: "function";
  depth: number;
  entry: Entry;
  share?: number;
  /** In a row of the changes. */
  change?: FunctionChange["kind"];
  /** Of the very copy that ran or changed, in a row of the hottest or of the changes. */
  identity?: string;
}

export type TreeRow = Branch | Leaf | { kind: "whole"; depth: 0 };

export interface TreeOptions {
  filter: string;
  isOpen(key: string): boolean;
  hottest: Profile["functions"];
  changes: readonly FunctionChange[];
  offersWhole: boolean;
}

export const HOTTEST = "\0hottest";
export const CHANGES = "\0changes";

/** Whether two rows are one, though the list has grown or been made anew between them. */
export function isSameRow(a: TreeRow, b: TreeRow): boolean {
  if (a.kind !== "function" || b.kind !== "function")
    return a.kind === b.kind && (!("key" in a && "key" in b) || a.key === b.key);
  if (a.entry.symbol !== b.entry.symbol || a.identity !== b.identity) return false;
  const isSameFunction = a.entry === b.entry || identityOf(a.entry) === identityOf(b.entry);
  return isSameFunction && a.change === b.change;
}

function changeLeaves(catalogue: Catalogue, changes: readonly FunctionChange[]): Leaf[] {
  return changes.map((change) => {
    const { kind, identity } = change;
    const listed = kind === "removed" ? undefined : catalogue.withIdentity(identity);
    return {
      kind: "function",
      depth: 1,
      entry: listed ?? entryOfChange(change),
      change: kind,
      identity,
    };
  });
}

/** The keys of the branches that hold an entry, outermost first. */
export function branchesOf({ file, scopes }: Entry): string[] {
  return [file, ...scopes.map((_, i) => [file, ...scopes.slice(0, i + 1)].join("\0"))];
}

function addEntries(rows: TreeRow[], entries: readonly Entry[], options: TreeOptions): void {
  const open: Branch[] = [];
  for (const entry of entries) {
    let depth = 0;
    while (depth < open.length && open[depth]?.label === entry.scopes[depth]) depth++;
    open.length = depth;
    for (; depth < entry.scopes.length && open.at(-1)?.isOpen !== false; depth++) {
      const label = entry.scopes[depth] ?? "";
      const key = `${open.at(-1)?.key ?? entry.file}\0${label}`;
      const isOpen = options.isOpen(key);
      const branch: Branch = { kind: "scope", key, depth: depth + 1, label, isOpen };
      open.push(branch);
      rows.push(branch);
    }
    if (open.at(-1)?.isOpen !== false) rows.push({ kind: "function", depth: depth + 1, entry });
  }
}

export function treeRows(catalogue: Catalogue, options: TreeOptions) {
  const matches = matcherOf(options.filter);
  const rows: TreeRow[] = options.offersWhole && !matches ? [{ kind: "whole", depth: 0 }] : [];
  const addBranch = (kind: Branch["kind"], key: string, count: number) => {
    const isOpen = count > 0 && options.isOpen(key);
    if (count) rows.push({ kind, key, depth: 0, label: key, isOpen, count });
    return isOpen;
  };

  const hot = options.hottest.flatMap((profiled): Leaf[] => {
    const { share, identity } = profiled;
    const entry = catalogue.rowFor(profiled);
    return entry && (matches?.(entry) ?? true)
      ? [{ kind: "function", depth: 1, entry, share, identity }]
      : [];
  });
  if (addBranch("hottest", HOTTEST, hot.length)) rows.push(...hot);
  const changed = changeLeaves(catalogue, options.changes).filter(
    ({ entry }) => matches?.(entry) ?? true,
  );
  if (addBranch("changes", CHANGES, changed.length)) for (const leaf of changed) rows.push(leaf);

  let count = 0;
  const matching = (group: FileGroup) =>
    matches && group.entries.some(matches) ? catalogue.sorted(group).filter(matches) : [];
  for (const group of catalogue.files) {
    const entries = matches ? matching(group) : group.entries;
    count += entries.length;
    if (addBranch("file", group.path, entries.length))
      addEntries(rows, matches ? entries : catalogue.sorted(group), options);
  }
  return { rows, count };
}

/** The row that Enter should open: the name itself, else one that starts so, else the first. */
export function bestMatch(rows: readonly TreeRow[], filter: string): number {
  const scoreOf = scorerOf(filter);
  let best = -1;
  let bestScore = -1;
  rows.forEach((row, index) => {
    if (row.kind !== "function") return;
    const score = scoreOf(row.entry);
    if (score > bestScore) [best, bestScore] = [index, score];
  });
  return best;
}
