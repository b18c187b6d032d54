/** A listing as the server lays it out: its text, its outline, and its spans as they arrive. */

import { signal } from "@preact/signals";
import { failureOf, fetchJson, fetchText } from "../api/client";
import type { Change, Outline, Span } from "../api/types";
import { entriesOf } from "../base/lists";

const CHUNK_ROWS = 512;
const TINT_COUNT = 6;

export interface Place {
  file: string;
  line: number;
}

/** A step in a chain of inlined calls. */
export interface Step extends Place {
  name: string | undefined;
}

function mapOf(pairs: readonly number[]): Map<number, number> {
  return new Map(Array.from(entriesOf(pairs, 2), ([key, value]) => [key, value]));
}

export class Listing {
  /** Goes up when more spans have arrived. */
  readonly spansVersion = signal(0);
  readonly shares: ReadonlyMap<number, number>;
  /** The shares beside rows that sum up others. */
  readonly totals: ReadonlyMap<number, number>;
  /** For each row that goes on with the remark above, the column at which it does. */
  readonly wraps: ReadonlyMap<number, number>;
  readonly marked: ReadonlySet<number>;
  readonly changes: ReadonlyMap<number, Change>;
  /** For each row, how many loops it lies within. */
  readonly loopDepths: Uint8Array;
  private readonly positionOfRow: Int32Array;
  private readonly chunks = new Map<number, Span[][]>();
  private readonly tints = new Map<string, Map<number, number>>();

  static async load(outline: Outline, signal: AbortSignal, onLost: () => void): Promise<Listing> {
    const text = await fetchText("listing/text", { id: outline.id }, signal);
    const listing = new Listing(outline, text, onLost);
    await listing.fetchChunk(Math.floor((listing.initialRow ?? 0) / CHUNK_ROWS));
    return listing;
  }

  private constructor(
    readonly outline: Outline,
    /** Each row ends in a newline. */
    readonly text: string,
    private readonly onLost: () => void,
  ) {
    const { runs } = outline;
    this.positionOfRow = new Int32Array(outline.rows).fill(-1);
    for (let i = 0; i < runs.length; i += 2)
      this.positionOfRow.fill(runs[i + 1] ?? -1, runs[i], runs[i + 2]);
    this.loopDepths = new Uint8Array(outline.rows);
    for (const [first, last, depth] of entriesOf(outline.loops, 4))
      this.loopDepths.fill(Math.min(depth, 255), first, last + 1);
    this.shares = mapOf(outline.row_shares);
    this.totals = mapOf(outline.row_totals);
    this.wraps = mapOf(outline.wraps);
    this.marked = new Set(outline.marked);
    this.changes = new Map(outline.changes.map((change) => [change.row, change]));
  }

  private async fetchChunk(chunk: number): Promise<void> {
    this.chunks.set(chunk, []);
    const query = { id: this.outline.id, first: chunk * CHUNK_ROWS, count: CHUNK_ROWS };
    this.chunks.set(chunk, await fetchJson<Span[][]>("listing/spans", query));
    this.spansVersion.value++;
  }

  /** Empty until they have arrived. The first call for a chunk of rows fetches it. */
  spansAt(row: number): readonly Span[] {
    const chunk = Math.floor(row / CHUNK_ROWS);
    if (!this.chunks.has(chunk))
      this.fetchChunk(chunk).catch(
        (error) => failureOf(error).status === "not_found" && this.onLost(),
      );
    return this.chunks.get(chunk)?.[row % CHUNK_ROWS] ?? [];
  }

  /** Undefined if the compiler ties the position to no line. */
  private stepOf(position: number): Step | undefined {
    const { positions, files, names } = this.outline;
    const file = files[positions[4 * position] ?? -1];
    const line = positions[4 * position + 1];
    const name = names[positions[4 * position + 2] ?? -1];
    return file && line ? { file, line, name } : undefined;
  }

  /** A position, and the calls that it was inlined through, innermost first. */
  chainOf(position: number): Step[] {
    const chain: Step[] = [];
    for (let at = position; at >= 0; at = this.outline.positions[4 * at + 3] ?? -1) {
      const step = this.stepOf(at);
      if (step) chain.push(step);
    }
    return chain;
  }

  chainAt(row: number): Step[] {
    return this.chainOf(this.positionOfRow[row] ?? -1);
  }

  /** What a span is highlighted with. A register is the same in any listing, but a value is not. */
  groupOf({ group, defines, row }: Span): string | undefined {
    return group && (defines || row !== undefined) ? `${this.outline.id} ${group}` : group;
  }

  /** The innermost step of a row's chain that is in a file. */
  placeIn(file: string | undefined, row: number): Place | undefined {
    return this.chainAt(row).find((step) => step.file === file);
  }

  /** The first of some rows that has a source position, or else the first of them all. */
  firstWithSource(first: number, last: number): number {
    const found = this.positionOfRow.subarray(first, last + 1).findIndex((at) => at >= 0);
    return first + Math.max(found, 0);
  }

  comesFrom(row: number, place: Place | undefined): boolean {
    if (!place) return false;
    return this.chainAt(row).some(({ file, line }) => line === place.line && file === place.file);
  }

  /** The first row of each stretch of code that came from a source line. */
  runsFrom(place: Place): number[] {
    const starts: number[] = [];
    let wasFrom = false;
    for (const [row] of entriesOf(this.outline.runs, 2)) {
      const isFrom = this.comesFrom(row, place);
      if (isFrom && !wasFrom) starts.push(row);
      wasFrom = isFrom;
    }
    return starts;
  }

  /** A tint for each line of a file that has code here. Neighbours get different ones. */
  tintsIn(file: string): ReadonlyMap<number, number> {
    const known = this.tints.get(file);
    if (known) return known;
    const lines = new Set<number>();
    for (const [row] of entriesOf(this.outline.runs, 2)) {
      const place = this.placeIn(file, row);
      if (place) lines.add(place.line);
    }
    const sorted = [...lines].sort((a, b) => a - b);
    const tints = new Map(sorted.map((line, rank) => [line, rank % TINT_COUNT]));
    this.tints.set(file, tints);
    return tints;
  }

  /** The share of the samples for each row of a source file. */
  sharesIn(file: string): Map<number, number> {
    const shares = new Map<number, number>();
    for (const [position, share] of entriesOf(this.outline.position_shares, 2)) {
      const step = this.stepOf(position);
      if (step?.file === file) shares.set(step.line - 1, share);
    }
    return shares;
  }

  /** Where the first function is defined, or else where the first code came from. */
  get definedAt(): Place | undefined {
    const [defined] = this.chainOf(this.outline.sections[0]?.position ?? -1);
    if (defined) return defined;
    for (const [, position] of entriesOf(this.outline.runs, 2)) {
      const outermost = this.chainOf(position).at(-1);
      if (outermost) return outermost;
    }
    return undefined;
  }

  /** The row to open at: the one that was asked for, or else the hottest. */
  get initialRow(): number | undefined {
    if (this.marked.size) return this.outline.marked[0];
    const [first, last] = this.hottestLoop() ?? [0, this.outline.rows];
    const inside = [...this.shares].filter(([row]) => row >= first && row <= last);
    return inside.sort((a, b) => b[1] - a[1])[0]?.[0];
  }

  /** The first and last rows of the loop with the most samples, not counting its inner loops'. */
  private hottestLoop(): [number, number] | undefined {
    const loops: { rows: [number, number]; own: number }[] = [];
    const around: typeof loops = [];
    for (const [first, last, depth, share] of entriesOf(this.outline.loops, 4)) {
      const loop = { rows: [first, last] as [number, number], own: share };
      const parent = around[depth - 1];
      if (parent) parent.own -= share;
      around[depth] = loop;
      if (share > 0) loops.push(loop);
    }
    return loops.sort((a, b) => b.own - a.own)[0]?.rows;
  }
}
