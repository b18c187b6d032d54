/** Why a loop is scalar, and what was found to mend it. */

import { fileName } from "../base/text";
import { Panel, PanelProgress, Waiting } from "../dock/Panel";
import { Button } from "../widgets/controls";
import { Warning } from "../widgets/notices";
import { Experiments, Sentences } from "./Experiments";
import { causes, caveat, experiments, isCancelled } from "./state";
import type { ExplainedLoop, WhyReply } from "./types";

/** Of the loops and inlined copies on a line, the one that was asked about; failing that, all. */
function loopsOf({ report, column, call_line, first_experiment }: WhyReply) {
  let next = first_experiment;
  const all = report.loops.map((loop) => {
    next += loop.experiments.length;
    return { loop, first: next - loop.experiments.length };
  });
  const asked = all.filter(({ loop }) => loop.column === column && loop.call_line === call_line);
  return asked.length ? asked : all;
}

function placeOf({ file, line, call_file, call_line }: ExplainedLoop): string {
  const call = call_file ? `, inlined at ${fileName(call_file)}:${call_line}` : "";
  return file ? `${fileName(file)}:${line}${call}` : "";
}

function Explanation({ loop, compiler }: { loop: ExplainedLoop; compiler: string | undefined }) {
  const texts = [
    ...(loop.causes.length ? loop.causes.map((cause) => cause.text) : [loop.reason]),
    ...loop.calls.flatMap(({ callee, reason }) =>
      callee && reason ? [`\`${callee}\` was not inlined: ${reason}.`] : [],
    ),
    ...(loop.untried ? [loop.untried] : []),
  ];
  return (
    <div class="why-causes">
      {texts.map((text) => (
        <p key={text}>
          <Sentences text={text} />
        </p>
      ))}
      {loop.remark && (
        <p class="why-remark">
          {compiler ?? "The compiler"} says: {loop.remark}
        </p>
      )}
    </div>
  );
}

function Report({ reply }: { reply: WhyReply }) {
  const loops = loopsOf(reply);
  return (
    <>
      {caveat.value && <Warning>{caveat.value}</Warning>}
      {loops.map(({ loop, first }) => (
        <article key={loop}>
          {loops.length > 1 && <h3 class="why-causes">{placeOf(loop)}</h3>}
          <Explanation loop={loop} compiler={reply.report.compiler} />
          <Experiments loop={loop} first={first} />
        </article>
      ))}
      {reply.report.notes.map((note) => (
        <p key={note} class="hint">
          <Sentences text={note} />
        </p>
      ))}
    </>
  );
}

function Controls() {
  const toggle = () => {
    isCancelled.value = !isCancelled.value;
  };
  if (isCancelled.value)
    return (
      <Button title="The experiments were cancelled" onClick={toggle}>
        Run the experiments
      </Button>
    );
  if (!experiments.busy.value) return null;
  return (
    <>
      <PanelProgress channel="why-on" label="Trying" />
      <Button title="Stop the experiments" onClick={toggle}>
        Cancel
      </Button>
    </>
  );
}

export function WhyPanel() {
  const hasCauses = !causes.busy.value && !causes.failure.value;
  const isOver = hasCauses && !isCancelled.value && !experiments.busy.value;
  const failed = isOver && experiments.failure.value;
  const reply = hasCauses ? (isOver && !failed ? experiments : causes).data.value : undefined;
  const about = reply && loopsOf(reply).map(({ loop }) => placeOf(loop))[0];
  return (
    <Panel label="Why" title="Why the loop is scalar" about={about} controls={<Controls />}>
      {reply ? <Report reply={reply} /> : <Waiting on={causes}>Looking at the loop…</Waiting>}
      {failed && <Waiting on={experiments}>{null}</Waiting>}
    </Panel>
  );
}
