/** The functions that are known so far, by file and by symbol. */
import type { FunctionBatch, ListedFunction } from "../api/types";
import { fileName } from "../text";

export interface Entry extends Omit<ListedFunction, "file"> {
  symbol: string;
  short: string;
  file: string;
  scopes: readonly string[];
  leaf: string;
  lowerLeaf: string;
  /** What the filter looks in. */
  haystack: string;
}

export interface FileGroup {
  path: string;
  entries: Entry[];
  isSorted: boolean;
}

const NO_SCOPES: readonly string[] = [];

function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** A scope's own functions come after the scopes inside it. */
function compareEntries(a: Entry, b: Entry): number {
  for (let i = 0; i < a.scopes.length && i < b.scopes.length; i++) {
    const order = compareText(a.scopes[i] ?? "", b.scopes[i] ?? "");
    if (order) return order;
  }
  return b.scopes.length - a.scopes.length || compareText(a.lowerLeaf, b.lowerLeaf);
}

/** The user's own files come before the system's, and code with no file last. */
function rankOf({ path }: FileGroup): number {
  return path === "" ? 2 : Number(/^\/(usr\/(bin|include|lib)|rustc)\//.test(path));
}

function entryOf(listed: ListedFunction, file: string): Entry {
  const { name, symbol = name, short = name, scopes = NO_SCOPES, leaf = name, signature } = listed;
  const { line, instructions, bytes, absence } = listed;
  const lowerLeaf = leaf.toLowerCase();
  const isPlain = leaf === name && symbol === name;
  const haystack = isPlain ? lowerLeaf : `${name}\n${short}\n${symbol}`.toLowerCase();
  return {
    name,
    symbol,
    short,
    file,
    line,
    instructions,
    bytes,
    absence,
    scopes,
    leaf,
    signature,
    lowerLeaf,
    haystack,
  };
}

export class Catalogue {
  size = 0;
  private readonly paths: string[] = [];
  private readonly groups = new Map<string, FileGroup>();
  private readonly bySymbol = new Map<string, Entry[]>();
  private sortedGroups: FileGroup[] = [];

  add(batch: FunctionBatch): void {
    for (const path of batch.files) this.paths.push(path);
    for (const listed of batch.functions)
      this.addEntry(entryOf(listed, this.paths[listed.file ?? -1] ?? ""));
  }

  /** A header's function comes once from each unit. A copy with code stands for them all. */
  private addEntry(entry: Entry): void {
    const namesakes = this.bySymbol.get(entry.symbol);
    const twin = namesakes?.find((other) => other.file === entry.file);
    if (twin) {
      if (twin.absence && !entry.absence) Object.assign(twin, entry);
      return;
    }
    if (namesakes) namesakes.push(entry);
    else this.bySymbol.set(entry.symbol, [entry]);

    const group = this.groups.get(entry.file) ?? { path: entry.file, entries: [], isSorted: false };
    if (group.entries.length === 0) this.groups.set(entry.file, group);
    group.entries.push(entry);
    group.isSorted = false;
    this.size++;
  }

  get files(): readonly FileGroup[] {
    if (this.sortedGroups.length !== this.groups.size)
      this.sortedGroups = [...this.groups.values()].sort(
        (a, b) => rankOf(a) - rankOf(b) || compareText(a.path, b.path),
      );
    return this.sortedGroups;
  }

  /** A file's functions are sorted only when they are first shown. */
  sorted(group: FileGroup): readonly Entry[] {
    if (!group.isSorted) group.entries.sort(compareEntries);
    group.isSorted = true;
    return group.entries;
  }

  find(symbol: string, nearFile?: string): Entry | undefined {
    const namesakes = this.bySymbol.get(symbol);
    return (
      namesakes?.find((entry) => entry.file === nearFile) ??
      namesakes?.find((entry) => !entry.absence) ??
      namesakes?.[0]
    );
  }

  /**
   * A name, and not an address, so that it still holds after a relink. A unit that failed is listed
   * under its file's name, and asking for any line of it brings the compiler's message.
   */
  targetOf({ symbol, file, absence }: Entry): string {
    if (absence && fileName(symbol) === fileName(file)) return `${file}:1`;
    return file && this.bySymbol.get(symbol)?.length !== 1 ? `${file}:${symbol}` : symbol;
  }

  entryOfTarget(target: string): Entry | undefined {
    const whole = this.find(target);
    if (whole) return whole;
    // Both a path and a symbol may have colons of their own.
    for (let colon = target.indexOf(":"); colon >= 0; colon = target.indexOf(":", colon + 1)) {
      const entry = this.find(target.slice(colon + 1), target.slice(0, colon));
      if (entry) return entry;
    }
    return undefined;
  }

  /** The earliest in the first file that has one. */
  firstWithCode(): Entry | undefined {
    const hasCode = (entry: Entry) => !entry.absence;
    const entries = this.files.find((group) => group.entries.some(hasCode))?.entries;
    return entries?.filter(hasCode).sort((a, b) => (a.line ?? 0) - (b.line ?? 0))[0];
  }
}
