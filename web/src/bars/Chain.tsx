/** The calls that the selected row was inlined through, outermost first. */

import { counted, shortPlace } from "../base/text";
import type { Step } from "../listing/model";
import { showInSource } from "../state/focus";
import { Icon } from "../widgets/Icon";

/** Of a longer chain the bar has only both ends, and the list that opens has all. */
const MOST_IN_BAR = 3;

function StepButton({ step }: { step: Step }) {
  const title = [step.name, `${step.file}:${step.line}`].filter(Boolean).join("\n");
  return (
    <button type="button" title={title} onClick={() => showInSource(step)}>
      <b>
        <bdi>{step.name}</bdi>
      </b>{" "}
      <span>{shortPlace(step)}</span>
    </button>
  );
}

function closeOnChoice({ target, currentTarget }: Event): void {
  if ((target as Element).closest("li")) (currentTarget as HTMLDetailsElement).open = false;
}

export function Chain({ steps }: { steps: Step[] }) {
  const hidden = Math.max(steps.length - MOST_IN_BAR, 0);
  const inBar = steps.filter((_, depth) => depth === 0 || depth > hidden);
  return (
    <nav class="chain" aria-label="Inlined calls">
      {steps.length > 1 && (
        <details onClickCapture={closeOnChoice}>
          <summary title="The whole chain of inlined calls">
            <Icon name="up" />
            {counted(steps.length - 1, "call")}
          </summary>
          <ol>
            {steps.map((step, depth) => (
              <li key={`${depth} ${step.line}`}>
                <StepButton step={step} />
              </li>
            ))}
          </ol>
        </details>
      )}
      {inBar.map((step, i) => (
        <span class="chain-step" key={`${i} ${step.line}`}>
          {i === 1 && hidden > 0 && "…"}
          {i > 0 && <Icon name="right" />}
          <StepButton step={step} />
        </span>
      ))}
    </nav>
  );
}
