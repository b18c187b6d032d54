/** The server's replies. docs/browser.md lists the routes. */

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
  /** If the baseline is the input at a commit: as that was named, and its hash. */
  revision?: string;
  commit?: string;
  has_profile?: true;
  choices: Record<"compiler" | "cpu" | "opt", string[]>;
  cpus: Record<string, string>;
  defaults: Record<BuildOption, string>;
  /** Why a view or an option does not apply. */
  lacks: Partial<Record<View | BuildOption, string>>;
}

export interface ListedFunction {
  name: string;
  symbol?: string;
  short?: string;
  /** Its namespaces and classes, outermost first, with no template arguments. */
  scopes?: readonly string[];
  /** Its own name, unless that is all of `name`. */
  leaf?: string;
  /** The length of what follows its own name in `name`, which tells overloads apart. */
  tail?: number;
  /** Counts through the `files` of all batches so far. */
  file?: number;
  line?: number;
  instructions?: number;
  bytes?: number;
  /** Counts through the `origins` of all batches so far. With none, its identity is its symbol. */
  origin?: number;
  /** Why it has no code of its own, in words. */
  absence?: string;
  absence_kind?: "inlined" | "merged" | "same-code" | "unit-failed" | "not-compiled";
  /** The identities of the first few functions that have its code, and how many do. */
  hosts?: string[];
  host_count?: number;
}

/** Gives a listed function's identity: its symbol with `suffix` after it, or else `identity`. */
export interface Origin {
  suffix?: string;
  identity?: string;
  /** Among the `files`, the one that it was compiled in, if others may have its namesakes. */
  unit?: number;
  /** The MLIR modules around it. */
  module?: string;
}

/**
 * /api/functions is an array of these, one to a line, sent as units finish. A header's function may
 * come once from each unit. If the list can't be finished, the last has an `error`.
 */
export interface FunctionBatch {
  files: string[];
  origins: Origin[];
  functions: ListedFunction[];
  done?: number;
  total?: number;
  error?: Failure;
}

/** A function that differs from the baseline's. */
export interface FunctionChange {
  kind: Change["kind"];
  name: string;
  short: string;
  /** In the input; for one that was removed, in the baseline. */
  identity: string;
}

/** What a request is busy with, if it has said. */
export interface Progress {
  activity?: string;
  done?: number;
  total?: number;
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
  identity?: string;
  position: number;
}

/**
 * A listing is laid out as rows, numbered from 0: its lines, and the headings, source lines and
 * notes between them. Its outline and text come whole, and spans only for the rows in sight. The
 * large tables are flat arrays of the fields that their comments name. An index of -1 is none.
 */
export interface Outline {
  id: number;
  rows: number;
  syntax: string;
  /** If it is LLVM IR, MLIR or Paddle's IR. */
  ir_form?: string;
  /** Whether any row names a variable or a member. */
  has_names?: true;
  sections: Section[];
  files: string[];
  /** Those that have changed since the code was built, so that its lines no longer fit them. */
  edited_files: string[];
  names: string[];
  /** index in `files`, line, index in `names`, position of the call that it was inlined at */
  positions: number[];
  /** row, the position that holds from there on */
  runs: number[];
  /** row that is no line of the listing, but stands between them */
  asides: number[];
  /** row, target row; a row may have several */
  branches: number[];
  /**
   * The branches to one row, joined: target row, top row, bottom row, lane (counted from the text;
   * -1 if there was none free), whether it repeats a loop
   */
  arrows: number[];
  /** first row, last row, depth, share */
  loops: number[];
  /** first row, last row, whether it starts folded; one may hold others */
  folds: number[];
  /** row that goes on with the remark above, the column at which it does */
  wraps: number[];
  /** row that came from the address, line or inlined function that was asked for */
  marked: number[];
  /** row, share */
  row_shares: number[];
  /** row that heads a loop or a block, share of all its lines */
  row_totals: number[];
  /** position, share */
  position_shares: number[];
  changes: Change[];
  warnings?: string[];
}

export interface Span {
  /** In UTF-16 units, as `to` is. */
  from: number;
  to: number;
  /** A token's kind, a SIMD class, or a part of an aside. */
  kind: string;
  /** What an instruction does. */
  about?: string;
  /** Shared by a register's family, or by a value's uses and the span that `defines` it. */
  group?: string;
  defines?: true;
  /** In a changed row of a diff, a token that the other side lacks. */
  changed?: true;
  /** This, `symbol` or `position` is where it leads. */
  row?: number;
  symbol?: string;
  position?: number;
  /** In a comment: the variables that its instruction uses, and the member that it touches. */
  variables?: { number: number; name: string; register?: string }[];
  type?: string;
  type_file?: string;
  member?: string;
  /** In the heading of a scalar loop, the loop's number for /api/why. */
  scalar_loop?: number;
}

export interface Frame {
  function: string;
  short: string;
  file?: string;
  line?: number;
  inlined?: true;
  /** A frame that the report gave in words has none, and its `address` is in the process. */
  library?: string;
  address?: string;
  /** Can be given to /api/listing as its `function`, or beside `identity` as its `mark`. */
  target?: string;
  /** Of the function whose code it is in, which for an inlined frame is the outermost. */
  identity?: string;
}

export interface TraceEntry {
  text: string;
  /** As the report has it. */
  number?: string;
  /** The last lines of words above it, if it starts a stack. */
  headings: string[];
  problem?: string;
  /** The report leaves open whether this is the place. Any others that fit follow it. */
  ambiguous?: boolean;
  /** What the instruction was touching, if the trace was stopped at it. */
  access?: { kind: "read" | "write" | "update"; text: string };
  frames: Frame[];
}

/** A function of the program that ran, which may be the input or be built from it. */
export interface ProfiledFunction {
  symbol: string;
  identity?: string;
  file?: string;
}

/** It has a `symbol` only if it may be in the input. */
export interface FlameBox extends Partial<ProfiledFunction> {
  name: string;
  depth: number;
  share: number;
  module?: string;
  inlined?: true;
  address?: string;
}

export interface Profile {
  event: string;
  samples: number;
  functions: (ProfiledFunction & { share: number })[];
  /** The functions with the hottest loops. */
  loops: ProfiledFunction[];
  /** The same, by their symbols alone. */
  loop_hosts: string[];
  /** In drawing order. */
  boxes: FlameBox[];
}
