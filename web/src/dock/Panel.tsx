/** What the reports share: a frame, and what stands in it until they have come. */

import type { ComponentChildren } from "preact";
import { useProgress } from "../state/progress";
import type { Resource } from "../state/resource";
import { Button } from "../widgets/controls";
import { FailureNotice } from "../widgets/notices";
import { ProgressBar } from "../widgets/ProgressBar";
import { closeDock } from "./state";

interface Props {
  label: string;
  title: string;
  about?: string;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

export function Panel({ label, title, about, controls, children }: Props) {
  return (
    <section class="pane dock-pane" aria-label={label}>
      <header class="pane-header">
        <h2 class="pane-title">
          <b title={title}>{title}</b>
          <span title={about}>{about}</span>
        </h2>
        <div class="dock-controls">
          {controls}
          <Button title="Close the panel" icon="close" onClick={closeDock} />
        </div>
      </header>
      <div class="dock-body">{children}</div>
    </section>
  );
}

export function Waiting({ on, children }: { on: Resource<unknown>; children: ComponentChildren }) {
  const failure = on.busy.value ? undefined : on.failure.value;
  if (!failure) return <p class="hint is-centred">{children}</p>;
  return <FailureNotice failure={failure} />;
}

export function PanelProgress({ channel, label }: { channel: string; label: string }) {
  const { activity = "", done, total } = useProgress(channel) ?? {};
  return (
    <p class="dock-progress" role="status">
      <span>{`${label} ${activity}`.trim()}…</span>
      <ProgressBar done={done} total={total} />
    </p>
  );
}
