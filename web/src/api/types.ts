/** The server's replies. docs/browser.md describes each. */

export type View = "asm" | "il" | "ir" | "ir-opt" | "remarks" | "machine" | "passes";
export type BuildOption = "compiler" | "cpu" | "opt" | "safety" | "syntax";

export interface Failure {
  status: string;
  message: string;
  detail?: string;
}

export interface InputInfo {
  path: string;
  kind: "binary" | "source" | "project" | "assembly" | "ir";
  baseline?: string;
  has_profile?: true;
  choices: Record<"compiler" | "cpu" | "opt", string[]>;
  cpus: Record<string, string>;
  defaults: Record<BuildOption, string>;
  lacks: Partial<Record<View | BuildOption, string>>;
}

export interface ListedFunction {
  name: string;
  symbol?: string;
  short?: string;
  file?: number;
  line?: number;
  instructions?: number;
  bytes?: number;
  absence?: string;
}

export interface FunctionBatch {
  files: string[];
  functions: ListedFunction[];
  done?: number;
  total?: number;
  error?: Failure;
}

export interface Change {
  row: number;
  kind: "changed" | "removed" | "added";
  reason?: string;
}

export interface Section {
  row: number;
  name?: string;
  symbol?: string;
  position: number;
}

/** An index of -1 stands for none. */
export interface Outline {
  id: number;
  rows: number;
  syntax: string;
  sections: Section[];
  files: string[];
  names: string[];
  /** file, line, name, caller */
  positions: number[];
  /** row, position */
  runs: number[];
  /** row, target row */
  branches: number[];
  /** first row, last row, depth, share */
  loops: number[];
  /** first row, last row, whether it starts folded */
  folds: number[];
  marked: number[];
  /** row, share */
  row_shares: number[];
  /** position, share */
  position_shares: number[];
  changes: Change[];
  warnings?: string[];
}

export interface Span {
  from: number;
  to: number;
  kind: string;
  about?: string;
  group?: string;
  defines?: true;
  row?: number;
  symbol?: string;
  position?: number;
}

export interface Frame {
  function: string;
  file?: string;
  line?: number;
  inlined?: true;
  library: string;
  address: string;
  target?: string;
}

export interface TraceEntry {
  text: string;
  problem?: string;
  frames: Frame[];
}

export interface FlameBox {
  name: string;
  depth: number;
  share: number;
  module?: string;
  inlined?: true;
  symbol?: string;
  address?: string;
}

export interface Profile {
  event: string;
  samples: number;
  functions: { symbol: string; share: number }[];
  loop_hosts: string[];
  boxes: FlameBox[];
}
