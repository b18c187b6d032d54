/** How far the server is with the request on a channel. */
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { channel, fetchJson } from "../api/client";
import type { Progress } from "../api/types";

const POLL_MS = 400;

/** Undefined until the wait has been long enough to notice. */
export function useProgress(name: string): (Progress & { seconds: number }) | undefined {
  const progress = useSignal<Progress & { seconds: number }>();
  useEffect(() => {
    const start = performance.now();
    const timer = setInterval(async () => {
      const of = channel(name).channel;
      const reply = await fetchJson<Progress>("progress", { of }).catch(() => ({}));
      progress.value = { ...reply, seconds: Math.floor((performance.now() - start) / 1000) };
    }, POLL_MS);
    return () => clearInterval(timer);
  }, [name]);
  return progress.value;
}
