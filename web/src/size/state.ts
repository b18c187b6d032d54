/** Where the input's bytes went, and where each row of that leads. */
import { signal } from "@preact/signals";
import { channel, fetchJson } from "../api/client";
import { dock } from "../dock/state";
import { listKey } from "../state/functions";
import { resource } from "../state/resource";
import type { Target } from "../state/route";

/** As docs/size.md describes them. */
export interface SizeRow {
  name: string;
  short_name?: string;
  bytes: number;
  count?: number;
  remainder?: true;
  linkage_name?: string;
  identity?: string;
  file?: string;
  line?: number;
}

export interface Sizes {
  by: string;
  measure: "file" | "code" | "data" | "memory";
  total: number;
  rows: SizeRow[];
}

/** The server sums up all but the largest rows in one, which belongs to no file. */
export function isCutShort({ rows }: Sizes): boolean {
  return rows.some(({ remainder, name }) => remainder && /^\[\d+ more\]$/.test(name));
}

export const grouping = signal("function");
/** The file whose rows fill the map. */
export const zoomedFile = signal<string>();

/** They are of the build that the tree lists. */
export const sizes = resource(
  () => {
    const list = dock.value?.kind === "size" ? listKey() : undefined;
    return list && { ...list, query: { ...list.query, by: grouping.value } };
  },
  ({ query }, signal) => fetchJson<Sizes>("size", { ...query, ...channel("size") }, { signal }),
);

/** A row that stands for several functions, or for inlined copies, goes by its name or its line. */
export function targetOf(row: SizeRow, by: string): Target | undefined {
  if (row.remainder || !["function", "template", "inlined"].includes(by)) return undefined;
  if (row.identity) return { identity: row.identity };
  return { function: row.linkage_name ?? row.name };
}
