/** Lays branches out as arrows. All branches to a row share one, and short ones go innermost. */
import { firstPassing } from "./bisect";
import { entriesOf, type Listing } from "./model";

const MAX_LANES = 10;

export interface Arrow {
  target: number;
  sources: number[];
  top: number;
  bottom: number;
  /** Whether it goes back to the top of a loop. */
  repeats?: boolean;
  /** Counted from the text; undefined if there was none free, and only its ends are drawn. */
  lane?: number;
}

export class Lanes {
  count = 0;
  /** Each lane's arrows, from the top down. */
  private readonly lanes: Arrow[][] = [];
  private readonly ends = new Map<number, Arrow[]>();

  constructor({ outline: { branches, rows }, loopDepths }: Listing) {
    const byTarget = new Map<number, Arrow>();
    for (const [row, target] of entriesOf(branches, 2)) {
      const arrow = byTarget.get(target) ?? { target, sources: [], top: target, bottom: target };
      byTarget.set(target, arrow);
      arrow.sources.push(row);
      arrow.top = Math.min(arrow.top, row);
      arrow.bottom = Math.max(arrow.bottom, row);
    }
    const taken = new Uint16Array(rows);
    const arrows = [...byTarget.values()].sort((a, b) => a.bottom - a.top - (b.bottom - b.top));
    for (const arrow of arrows) {
      const { target, bottom } = arrow;
      arrow.repeats = bottom > target && !loopDepths.subarray(target, bottom + 1).includes(0);
      this.place(arrow, taken);
    }
    for (const lane of this.lanes) lane.sort((a, b) => a.top - b.top);
  }

  /** `taken` has a bit for each lane in each row. */
  private place(arrow: Arrow, taken: Uint16Array): void {
    for (const row of new Set([arrow.target, ...arrow.sources]))
      this.ends.set(row, [...this.endingAt(row), arrow]);
    let used = 0;
    for (let row = arrow.top; row <= arrow.bottom; row++) used |= taken[row] ?? 0;
    const lane = 31 - Math.clz32(~used & (used + 1));
    if (lane >= MAX_LANES) return;
    for (let row = arrow.top; row <= arrow.bottom; row++)
      taken[row] = (taken[row] ?? 0) | (1 << lane);
    arrow.lane = lane;
    this.lanes[lane] ??= [];
    this.lanes[lane].push(arrow);
    this.count = this.lanes.length;
  }

  /** The arrows that leave or reach a row. */
  endingAt(row: number): readonly Arrow[] {
    return this.ends.get(row) ?? [];
  }

  /** The arrow of a lane that is beside any of the rows from `first` to `last`. */
  beside(lane: number, first: number, last: number): Arrow | undefined {
    const arrows = this.lanes[lane] ?? [];
    const arrow = arrows[firstPassing(arrows, ({ bottom }) => bottom >= first)];
    return arrow && arrow.top <= last ? arrow : undefined;
  }
}
