/** The functions that are known so far, by file and by symbol. */
import type {
  FunctionBatch,
  FunctionChange,
  ListedFunction,
  Origin,
  ProfiledFunction,
} from "../api/types";
import { fileName } from "../base/text";

export interface Entry extends Omit<ListedFunction, "file" | "origin"> {
  symbol: string;
  short: string;
  file: string;
  scopes: readonly string[];
  leaf: string;
  lowerLeaf: string;
  /** What the filter looks in. */
  haystack: string;
  origin: Origin;
  /** In a project, the other units' copies of a header's function, for which this one stands. */
  copies?: Origin[];
}

export interface FileGroup {
  path: string;
  entries: Entry[];
  isSorted: boolean;
}

const NO_SCOPES: readonly string[] = [];
const NO_ORIGIN: Origin = {};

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

export function identityOf({ symbol, origin }: Pick<Entry, "symbol" | "origin">): string {
  return origin.identity ?? symbol + (origin.suffix ?? "");
}

/** Its own, and those of the copies that it stands for. */
export function identitiesOf(entry: Entry): string[] {
  return originsOf(entry).map((origin) => identityOf({ symbol: entry.symbol, origin }));
}

function originsOf({ origin, copies = [] }: Entry): Origin[] {
  return [origin, ...copies];
}

function originWith(entry: Entry, identity: string): Origin | undefined {
  const { symbol } = entry;
  return originsOf(entry).find((origin) => identityOf({ symbol, origin }) === identity);
}

function only<T>(items: T[]): T | undefined {
  return items.length === 1 ? items[0] : undefined;
}

/** As `strata list` has it: the same definition, compiled to the same size or to nothing. */
function areCopies(a: Entry, b: Entry): boolean {
  const isAlike = a.absence_kind || b.absence_kind || a.instructions === b.instructions;
  return a.file === b.file && a.line === b.line && Boolean(isAlike);
}

function entryOf(listed: ListedFunction, file: string, origin: Origin): Entry {
  const { name, symbol = name, short = name, scopes = NO_SCOPES, leaf = name, tail } = listed;
  const { line, instructions, bytes, absence, absence_kind } = listed;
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
    absence_kind,
    origin,
    scopes,
    leaf,
    tail,
    lowerLeaf,
    haystack,
  };
}

/** For a function that the list lacks, as it does one that only the baseline has. */
export function entryOfChange({ name, short, identity }: FunctionChange): Entry {
  return entryOf({ name, short }, "", { identity });
}

export class Catalogue {
  size = 0;
  private readonly paths: string[] = [];
  private readonly origins: Origin[] = [];
  private readonly groups = new Map<string, FileGroup>();
  private readonly bySymbol = new Map<string, Entry[]>();
  /** For the few identities that don't start with their symbols. */
  private readonly symbolsOfIdentities = new Map<string, string>();
  private sortedGroups: FileGroup[] = [];

  /** Only in a project does a header's function come once from each unit. */
  constructor(private readonly isProject = false) {}

  add(batch: FunctionBatch): void {
    for (const path of batch.files) this.paths.push(path);
    for (const origin of batch.origins) this.origins.push(origin);
    for (const listed of batch.functions) {
      const origin = this.origins[listed.origin ?? -1] ?? NO_ORIGIN;
      this.addEntry(entryOf(listed, this.paths[listed.file ?? -1] ?? "", origin));
    }
  }

  /** Copies that are alike take one row, and one with code stands for them all. */
  private addEntry(entry: Entry): void {
    if (entry.origin.identity) this.symbolsOfIdentities.set(entry.origin.identity, entry.symbol);
    const namesakes = this.bySymbol.get(entry.symbol);
    const original = this.isProject && namesakes?.find((other) => areCopies(other, entry));
    if (original) {
      const isBetter = original.absence_kind && !entry.absence_kind;
      original.copies ??= [];
      original.copies.push(isBetter ? original.origin : entry.origin);
      if (isBetter) Object.assign(original, entry);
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

  withIdentity(identity: string): Entry | undefined {
    const symbol = this.symbolsOfIdentities.get(identity) ?? identity.split("|", 1)[0] ?? "";
    return this.withSymbol(symbol).find((entry) => originWith(entry, identity));
  }

  withSymbol(symbol: string): readonly Entry[] {
    return this.bySymbol.get(symbol) ?? [];
  }

  private unitOf(origin: Origin | undefined): string | undefined {
    return this.paths[origin?.unit ?? -1];
  }

  /** Its unit or its MLIR module, if only that tells it from another row of its file. */
  qualifierOf(entry: Entry): string | undefined {
    const { symbol, file, origin } = entry;
    if (!this.withSymbol(symbol).some((it) => it !== entry && it.file === file)) return undefined;
    return origin.module ?? fileName(this.unitOf(origin) ?? "");
  }

  /**
   * The row for a function that ran. Unless the input is that very program, their identities read
   * differently and only the server can match them: so this is for display, and not for opening.
   */
  rowFor({ symbol, identity = symbol, file = "" }: ProfiledFunction): Entry | undefined {
    const namesakes = this.withSymbol(symbol);
    const near = namesakes.filter((it) => !file || fileName(it.file) === fileName(file));
    return (
      namesakes.find((it) => originWith(it, identity)) ??
      near.find((it) => it.file === file) ??
      only(near)
    );
  }

  /** The identity of what a function calls by a symbol; undefined if several may be it. */
  calleeOf(symbol: string, caller: string | undefined): string | undefined {
    const origins = this.withSymbol(symbol).flatMap(originsOf);
    const entry = origins.length > 1 && caller ? this.withIdentity(caller) : undefined;
    const unit = entry && caller && (this.unitOf(originWith(entry, caller)) ?? entry.file);
    const origin =
      only(origins) ??
      only(origins.filter((it) => unit && this.unitOf(it) === unit)) ??
      only(origins.filter((it) => it.unit === undefined));
    return origin && identityOf({ symbol, origin });
  }

  /** The earliest in a file, or else in the first file that has one. */
  firstWithCode(file?: string): Entry | undefined {
    const hasCode = (entry: Entry) => !entry.absence_kind;
    const groups = this.files.filter(({ path }) => file === undefined || path === file);
    const entries = groups.find((group) => group.entries.some(hasCode))?.entries;
    return entries?.filter(hasCode).sort((a, b) => (a.line ?? 0) - (b.line ?? 0))[0];
  }
}
