/** The changes that were tried on a loop. Each opens as a comparison. */

import { classes } from "../base/text";
import { route } from "../state/route";
import { compareWith } from "./state";
import type { Experiment, ExplainedLoop } from "./types";

const OUTCOMES: Record<Experiment["outcome"], string> = {
  scalar: "still scalar",
  vectorized: "vectorised",
  partly: "partly vectorised",
  "library-call": "a library call",
  gone: "the loop is gone",
  failed: "did not compile",
};

/** The server's sentences have names from the source between backquotes. */
export function Sentences({ text }: { text: string }) {
  return <>{text.split("`").map((part, i) => (i % 2 ? <code key={part}>{part}</code> : part))}</>;
}

function Timing({ tried }: { tried: Experiment }) {
  const { cycles_before: before, cycles_after: after, timed_on, counts_all_branches } = tried;
  if (!before || !after) return null;
  const caveat = counts_all_branches ? ", as if all the code of its branches ran" : "";
  return (
    <span title={`llvm-mca's cycles for each element, on ${timed_on}${caveat}`}>
      {counts_all_branches && "≈ "}
      {before.toFixed(2)} → {after.toFixed(2)} cycles
    </span>
  );
}

function Row({ loop, tried, number }: { loop: ExplainedLoop; tried: Experiment; number: number }) {
  const works = tried.outcome === "vectorized";
  return (
    <tr aria-current={route.value.experiment === String(number)}>
      <td class="experiment-change">
        <button
          type="button"
          title="Compare the code without and with this change"
          onClick={() => compareWith(loop, number)}
        >
          {tried.change
            .replaceAll("`", "")
            .split(/( )/)
            .map((word) => (word === " " ? word : <span key={word}>{word}</span>))}
        </button>
      </td>
      <td class={works ? "is-working" : "is-idle"} title={tried.remark}>
        {tried.smallest ? <b>{OUTCOMES[tried.outcome]}</b> : OUTCOMES[tried.outcome]}
        {works && tried.vector_bits && `, ${tried.vector_bits} bits`}
      </td>
      <td>
        <Timing tried={tried} />
      </td>
      <td class={classes("experiment-risk", tried.safety === "wrong-results" && "is-wrong")}>
        {works && <Sentences text={tried.risk ?? "The results stay the same."} />}
      </td>
    </tr>
  );
}

export function Experiments({ loop, first }: { loop: ExplainedLoop; first: number }) {
  if (loop.experiments.length === 0) return null;
  return (
    <table class="report-table experiments">
      <thead>
        <tr>
          <th>Change; click to compare</th>
          <th>Result</th>
          <th>{loop.experiments.some((tried) => tried.timed_on) && "For each element"}</th>
          <th>At stake</th>
        </tr>
      </thead>
      <tbody>
        {loop.experiments.map((tried, i) => (
          <Row key={tried} loop={loop} tried={tried} number={first + i} />
        ))}
      </tbody>
    </table>
  );
}
