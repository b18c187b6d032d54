/** The reply of /api/listing/graph. Blocks and loops have the indexes that `show --json` gives. */

export type Sense = "always" | "taken" | "not taken" | "case" | "unwind";

export interface Block {
  index: number;
  first_row: number;
  /** The innermost that holds it. */
  loop?: number;
  /** If it is cold: the first block of the box that it folds into, and the loop around that. */
  fold?: number;
  fold_loop?: number;
  share?: number;
  has_unknown_edges?: true;
  /** row, the column at which its code starts, the one at which it ends */
  lines: number[];
  edges: { to: number; sense: Sense; repeats?: true }[];
}

export interface Loop {
  index: number;
  parent?: number;
  title: string;
  is_vector?: true;
  share?: number;
}

export interface Graph {
  name?: string;
  blocks: Block[];
  loops: Loop[];
}
