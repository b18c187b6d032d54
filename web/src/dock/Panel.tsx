/** What the reports share: a frame, and what stands in it until they have come. */
import type { ComponentChildren } from "preact";
import type { Resource } from "../state/resource";
import { sentence } from "../text";
import { Button } from "../widgets/controls";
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
        <h2 class="source-path">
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
  return (
    <div class="notice is-error" role="alert">
      <p>{sentence(failure.message)}</p>
      {failure.detail && <pre>{failure.detail}</pre>}
    </div>
  );
}
