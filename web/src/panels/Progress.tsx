/** Says what the listing waits for, once that has taken long enough to notice. */
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { channel, fetchJson } from "../api/client";
import type { Progress as Reply } from "../api/types";
import { input } from "../state/input";
import { shown } from "../state/listing";
import { fileName } from "../text";

const POLL_MS = 400;

export function Progress() {
  const state = useSignal<Reply & { seconds: number }>();
  useEffect(() => {
    const start = performance.now();
    const timer = setInterval(async () => {
      const of = channel("listing").channel;
      const reply = await fetchJson<Reply>("progress", { of }).catch(() => ({}));
      state.value = { ...reply, seconds: Math.floor((performance.now() - start) / 1000) };
    }, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  if (!state.value) return null;

  const { activity, done = 0, total = 0, seconds } = state.value;
  const compiles = ["source", "project"].includes(input.data.value?.kind ?? "");
  const work = `${compiles ? "Compiling" : "Reading"} ${fileName(activity ?? "")}`.trim();
  return (
    <p class="progress-note" role="status">
      <progress value={total > 1 ? done : undefined} max={total || 1} />
      <span>{shown.value?.isPreview ? `${work} for its remarks…` : `${work}…`}</span>
      {total > 1 && <span>{`${done} / ${total}`}</span>}
      <span>{`${seconds} s`}</span>
    </p>
  );
}
