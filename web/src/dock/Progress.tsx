/** How far the server is with the request on a channel. */
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { channel, fetchJson } from "../api/client";
import type { Progress as Reply } from "../api/types";

const POLL_MS = 300;

export function Progress({ channel: name, label }: { channel: string; label: string }) {
  const state = useSignal<Reply>({});
  useEffect(() => {
    const timer = setInterval(async () => {
      const of = channel(name).channel;
      state.value = await fetchJson<Reply>("progress", { of }).catch(() => ({}));
    }, POLL_MS);
    return () => clearInterval(timer);
  }, [name]);
  const { activity = "", done = 0, total = 0 } = state.value;
  return (
    <p class="dock-progress" role="status">
      <span>{`${label} ${activity}`.trim()}…</span>
      <progress value={total > 1 ? done : undefined} max={total || 1} />
    </p>
  );
}
