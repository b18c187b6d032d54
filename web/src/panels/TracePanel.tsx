/** A pasted report as its stacks of frames, each of which opens its code. */
import { useSignal } from "@preact/signals";
import { Fragment } from "preact";
import { channel, fetchJson } from "../api/client";
import type { Frame, TraceEntry } from "../api/types";
import { generation } from "../state/input";
import { isSidebarOver } from "../state/layout";
import { tryToOpen } from "../state/listing";
import { showsMachineCode } from "../state/options";
import { resource } from "../state/resource";
import { keyOfTarget, navigate, route, type Target } from "../state/route";
import { stored } from "../state/stored";
import { classes, fileName, sentence } from "../text";

/** The server's limit. A longer text is not worth keeping through a reload. */
const MAX_LENGTH = 1 << 20;

const pasted = stored("trace", "", (text) => (text.length > MAX_LENGTH ? "" : text));

/**
 * In a symbolized report, frames at one address were inlined into the last of them. That one's line
 * leads to the code that ran, where their own would lead to every copy.
 */
function joinInlined(found: TraceEntry[]): TraceEntry[] {
  for (let i = found.length - 2; i >= 0; i--) {
    const [frame, caller] = [found[i]?.frames[0], found[i + 1]?.frames[0]];
    if (!frame?.address || frame.library || frame.address !== caller?.address) continue;
    const isRecursion = frame.file === caller.file && frame.line === caller.line;
    if (isRecursion || !caller.target || found[i + 1]?.headings.length) continue;
    frame.target = caller.target;
    frame.inlined = true;
  }
  return found;
}

const entries = resource(
  () =>
    pasted.value.trim() && generation.value
      ? { body: pasted.value, generation: generation.value }
      : undefined,
  ({ body }, signal) =>
    fetchJson<TraceEntry[]>("trace", channel("trace"), { method: "POST", body, signal }).then(
      joinInlined,
    ),
);

/** Code that no symbol names has only its address, and a frame in words only its line. */
function targetOf({ identity, target, file, line }: Frame): Target | undefined {
  if (!target) return undefined;
  const at = file && `${fileName(file)}:${line}`;
  return identity ? { identity, mark: target, at } : { function: target, at };
}

/** The result says why not, if the input has no such code. */
async function open(target: Target): Promise<string | undefined> {
  const changes = { ...target, view: showsMachineCode.value ? route.value.view : undefined };
  const lack = target.identity ? void navigate(changes) : await tryToOpen(target);
  if (!lack) isSidebarOver.value = false;
  return lack;
}

const VERBS = { read: "reading", write: "writing", update: "updating" };

function FrameButton({ frame, access }: { frame: Frame; access: TraceEntry["access"] }) {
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
        lack.value = target && (await open(target));
      }}
    >
      <span class="frame-name">
        <b>{frame.short}</b>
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
  );
}

function Frames() {
  const found = entries.data.value;
  if (!pasted.value.trim())
    return (
      <p class="hint">
        Paste a report from a sanitizer, gdb, Valgrind, glibc, the kernel, Android or systemd,
        symbolized or not; or just an address, or module+0x11d4.
      </p>
    );
  if (entries.failure.value) return <p class="hint">{sentence(entries.failure.value.message)}</p>;
  if (found?.length === 0) return <p class="hint">There is no frame or address in this text.</p>;
  const numbers = numbersOf(found ?? []);
  return (
    <ol class="frames" aria-label="Frames">
      {found?.map((entry, index) => (
        <Fragment key={`${index} ${entry.text}`}>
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
