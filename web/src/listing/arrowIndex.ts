/** Finds, among the arrows that the server has laid out, those that are beside a row. */
import type { Outline } from "../api/types";
import { entriesOf, firstPassing } from "../base/lists";

export interface Arrow {
  target: number;
  sources: number[];
  top: number;
  bottom: number;
  /** Whether it goes back to the top of a loop. */
  repeats: boolean;
  /** Counted from the text; undefined if there was none free, and only its ends are drawn. */
  lane: number | undefined;
}

export class ArrowIndex {
  /** Each lane's arrows, from the top down. */
  private readonly lanes: Arrow[][] = [];
  private readonly ends = new Map<number, Arrow[]>();

  constructor({ arrows, branches }: Outline) {
    const byTarget = new Map<number, Arrow>();
    for (const [target, top, bottom, number, repeats] of entriesOf(arrows, 5)) {
      const lane = number < 0 ? undefined : number;
      const arrow: Arrow = { target, sources: [], top, bottom, repeats: repeats !== 0, lane };
      byTarget.set(target, arrow);
      this.addEnd(target, arrow);
      if (lane === undefined) continue;
      while (this.lanes.length <= lane) this.lanes.push([]);
      this.lanes[lane]?.push(arrow);
    }
    for (const [row, target] of entriesOf(branches, 2)) {
      const arrow = byTarget.get(target);
      if (!arrow) continue;
      arrow.sources.push(row);
      this.addEnd(row, arrow);
    }
    for (const lane of this.lanes) lane.sort((a, b) => a.top - b.top);
  }

  private addEnd(row: number, arrow: Arrow): void {
    const known = this.ends.get(row);
    if (known) known.push(arrow);
    else this.ends.set(row, [arrow]);
  }

  get laneCount(): number {
    return this.lanes.length;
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
