/** A pasted stack trace as frames, each of which opens its instruction. */
import { signal } from "@preact/signals";
import { channel, fetchJson } from "../api/client";
import type { Frame, TraceEntry } from "../api/types";
import { generation } from "../state/input";
import { isSidebarOver } from "../state/layout";
import { showsMachineCode } from "../state/options";
import { resource } from "../state/resource";
import { keyOfTarget, navigate, route, type Target } from "../state/route";
import { classes, fileName, sentence } from "../text";

const pasted = signal("");

const entries = resource(
  () => (pasted.value.trim() ? { body: pasted.value, generation: generation.value } : undefined),
  ({ body }, signal) =>
    fetchJson<TraceEntry[]>("trace", channel("trace"), { method: "POST", body, signal }),
);

/** Code that no symbol names has only its address. */
function targetOf({ identity, target }: Frame): Target | undefined {
  if (!target) return undefined;
  return identity ? { identity, mark: target } : { function: target };
}

function open(target: Target | undefined): void {
  navigate({ ...target, view: showsMachineCode.value ? route.value.view : undefined });
  isSidebarOver.value = false;
}

const VERBS = { read: "reading", write: "writing", update: "updating" };

function FrameButton({ frame, access }: { frame: Frame; access: TraceEntry["access"] }) {
  const { file, line, library, address } = frame;
  const target = targetOf(frame);
  return (
    <button
      type="button"
      class={classes("frame", frame.inlined && "is-inlined")}
      aria-current={target !== undefined && keyOfTarget(target) === keyOfTarget(route.value)}
      disabled={target === undefined}
      title={target ? frame.function : `This is in ${library}, and not in the input`}
      onClick={() => open(target)}
    >
      <span class="frame-name">
        <b>{frame.function}</b>
        {frame.inlined && <span class="badge">inlined</span>}
      </span>
      <span class="frame-place">
        {file ? `${fileName(file)}:${line}` : `${fileName(library)}+${address}`}
      </span>
      {access && <span class="frame-place">{`${VERBS[access.kind]} ${access.text}`}</span>}
    </button>
  );
}

function Frames() {
  const found = entries.data.value;
  if (!pasted.value.trim())
    return (
      <p class="hint">
        Paste a trace from a sanitizer, glibc, the kernel, Android or systemd, or just an address.
      </p>
    );
  if (entries.failure.value) return <p class="hint">{sentence(entries.failure.value.message)}</p>;
  if (found?.length === 0) return <p class="hint">There is no address in this text.</p>;
  return (
    <ol class="frames" aria-label="Frames">
      {found?.map((entry, index) => (
        <li key={`${index} ${entry.text}`}>
          {entry.frames.map((frame, depth) => (
            <FrameButton
              key={`${depth} ${frame.address}`}
              frame={frame}
              access={depth === 0 ? entry.access : undefined}
            />
          ))}
          {entry.problem && (
            <p class="frame is-unknown">
              <span class="frame-name">{entry.text}</span>
              <span class="frame-place">{entry.problem}</span>
            </p>
          )}
        </li>
      ))}
    </ol>
  );
}

export function TracePanel() {
  return (
    <>
      <textarea
        id="trace"
        class="field trace-text"
        aria-label="Stack trace"
        placeholder="#0 0x55d0c1a011d4 (./server+0x11d4)"
        spellcheck={false}
        wrap="off"
        value={pasted.value}
        onInput={(event) => {
          pasted.value = event.currentTarget.value;
        }}
      />
      <Frames />
    </>
  );
}
