/** Runs the finder's worker, and stops it when its answer is late or no longer wanted. */
import type { Listing } from "../model";
import type { FindReply, FindRequest } from "./finder";

const PATIENCE_MS = 3000;

export type Outcome = Exclude<FindReply, "started">;

/** A worker that has answered is used again, since it holds the listings' text. */
let idle: { worker: Worker; listings: readonly Listing[] } | undefined;

export function find(listings: readonly Listing[], pattern: string, signal: AbortSignal) {
  const worker = idle?.worker ?? new Worker("finder.js");
  const request: FindRequest = { pattern };
  if (idle?.listings !== listings)
    request.pages = listings.map(({ text, outline }) => ({ text, wraps: outline.wraps }));
  idle = undefined;

  return new Promise<Outcome>((resolve, reject) => {
    let timer: number | undefined;
    const finish = (outcome: Outcome) => {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
      resolve(outcome);
    };
    const stop = () => {
      worker.terminate();
      worker.onmessage = null;
      finish("too hard");
    };
    signal.addEventListener("abort", stop);
    worker.onerror = ({ message }) => {
      reject(message);
      stop();
    };
    worker.onmessage = ({ data }: MessageEvent<FindReply>) => {
      if (data === "started") timer = window.setTimeout(stop, PATIENCE_MS);
      else {
        idle = { worker, listings };
        finish(data);
      }
    };
    worker.postMessage(request);
  });
}
