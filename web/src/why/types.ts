/** The reply of /api/why. docs/why.md describes the report's members. */

export interface Experiment {
  change: string;
  outcome: "scalar" | "vectorized" | "partly" | "library-call" | "gone" | "failed";
  smallest?: true;
  safety: "same-results" | "newer-cpu" | "other-math" | "promise" | "wrong-results";
  risk?: string;
  remark?: string;
  vector_bits?: number;
  cycles_before?: number;
  cycles_after?: number;
  timed_on?: string;
  counts_all_branches?: true;
}

export interface ExplainedLoop {
  file: string | null;
  line: number;
  column?: number;
  call_file?: string;
  call_line?: number;
  function: { identity?: string };
  reason: string;
  remark?: string;
  causes: { text: string }[];
  calls: { callee?: string; reason?: string }[];
  untried?: string;
  experiments: Experiment[];
}

export interface WhyReply {
  /** These tell the loop that was asked about from the others of its line. */
  column?: number;
  call_line?: number;
  /** The experiments of all the loops are numbered in order from this. */
  first_experiment: number;
  report: { compiler?: string; notes: string[]; loops: ExplainedLoop[] };
}
