/** A pasted report as its stacks of frames, each of which opens its code. */

import { useSignal } from "@preact/signals";
import { Fragment } from "preact";
import type { Frame, TraceEntry } from "../api/types";
import { classes, fileName, sentence } from "../base/text";
import { keyOfTarget, route } from "../state/route";
import { entries, openFrame, pasted, targetOf } from "./state";

const VERBS = { read: "reading", write: "writing", update: "updating" };

/** `facts` are those of its entry, if it is that entry's innermost frame. */
function FrameButton({ frame, facts }: { frame: Frame; facts: TraceEntry | undefined }) {
  const access = facts?.access;
  const { file, line, library, address } = frame;
  const target = targetOf(frame);
  const lack = useSignal<string>();
  const isCurrent =
    target && keyOfTarget(target) === keyOfTarget(route.value) && target.at === route.value.at;
  const place = file ? `${fileName(file)}:${line}` : library && `${fileName(library)}+${address}`;
  return (
    <button
      type="button"
      class={classes("frame", frame.inlined && "is-inlined")}
      aria-current={isCurrent}
      disabled={target === undefined}
      title={target || !library ? frame.function : `This is in ${library}, and not in the input`}
      onClick={async () => {
        lack.value = target && (await openFrame(target));
      }}
    >
      <span class="frame-name">
        <b>{frame.short}</b>
        {facts?.ambiguous && <span class="badge">perhaps</span>}
        {frame.inlined && <span class="badge">inlined</span>}
      </span>
      <span class="frame-place">{place}</span>
      {access && <span class="frame-place">{`${VERBS[access.kind]} ${access.text}`}</span>}
      {lack.value && <span class="frame-place is-lack">{lack.value}</span>}
    </button>
  );
}

/** The report's own numbers. If it has none, each stack is numbered from 0. */
function numbersOf(found: readonly TraceEntry[]): (string | undefined)[] {
  if (found.some(({ number }) => number)) return found.map(({ number }) => number);
  let next = 0;
  return found.map(({ headings }) => {
    if (headings.length) next = 0;
    return String(next++);
  });
}

function Entry({ entry, number }: { entry: TraceEntry; number: string | undefined }) {
  return (
    <li data-number={number}>
      {entry.frames.map((frame, depth) => (
        <FrameButton
          key={`${depth} ${frame.target}`}
          frame={frame}
          facts={depth === 0 ? entry : undefined}
        />
      ))}
      {entry.problem && (
        <p class="frame is-unknown">
          <span class="frame-name">{entry.text}</span>
          <span class="frame-place">{entry.problem}</span>
        </p>
      )}
    </li>
  );
}

function Frames() {
  if (!pasted.value.trim())
    return (
      <p class="hint">
        Paste a report from a sanitizer, gdb, Valgrind, glibc, the kernel, Android or systemd,
        symbolized or not; or just an address, or module+0x11d4.
      </p>
    );
  const failure = entries.failure.value;
  const found = failure ? [] : (entries.data.value ?? []);
  if (found.length === 0) {
    const why = sentence(failure?.message ?? "There is no frame or address in this text.");
    return <p class="hint">{entries.busy.value ? "Looking up its frames…" : why}</p>;
  }
  const numbers = numbersOf(found);
  return (
    <ol class="frames" aria-label="Frames" aria-busy={entries.busy.value}>
      {found.map((entry, index) => (
        <Fragment key={entry}>
          {entry.headings.map((text) => (
            <li key={text} class="stack-heading" title={text}>
              <h3>{text}</h3>
            </li>
          ))}
          <Entry entry={entry} number={numbers[index]} />
        </Fragment>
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
