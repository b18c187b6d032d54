/** The loop that was asked about, and what the server has found out so far. */
import { computed, signal } from "@preact/signals";
import { channel, fetchJson, type Query } from "../api/client";
import { dock } from "../dock/state";
import { generation } from "../state/input";
import { shown } from "../state/listing";
import { buildQuery } from "../state/options";
import { resource } from "../state/resource";
import { navigate } from "../state/route";
import type { ExplainedLoop, WhyReply } from "./types";

interface Question {
  id: number;
  loop: number;
  build: Query;
  generation: number | undefined;
}

const question = signal<Question>();
export const isCancelled = signal(false);

/** Why the answer may not hold for the code on show now. */
export const caveat = computed(() => {
  if (question.value?.generation !== generation.value)
    return "The files have changed since this was found.";
  const [then, now] = [question.value?.build, buildQuery()];
  const isSame = Object.keys(now).every((it) => it === "syntax" || now[it] === then?.[it]);
  return isSame ? undefined : "The options have changed since this was found.";
});

/** Asks about a loop of the listing on show, as that was built. */
export function askWhy(loop: number): void {
  if (!shown.value) return;
  const { listing, build, generation } = shown.value;
  question.value = { id: listing.outline.id, loop, build, generation };
  isCancelled.value = false;
  dock.value = { kind: "why" };
}

function ask({ id, loop, build }: Question, experiments: "on" | "off", signal: AbortSignal) {
  const query = { id, loop, ...build, experiments, ...channel(`why-${experiments}`) };
  return fetchJson<WhyReply>("why", query, { signal });
}

const asked = () => (dock.value?.kind === "why" ? question.value : undefined);

/** These come at once, so they are shown while the experiments run. */
export const causes = resource(asked, (key, signal) => ask(key, "off", signal));

export const experiments = resource(
  () => (isCancelled.value || causes.busy.value || causes.failure.value ? undefined : asked()),
  async (key, signal) => {
    // Any request on its channel stops the compilers.
    const stop = () => void fetchJson("generation", channel("why-on")).catch(() => undefined);
    signal.addEventListener("abort", stop);
    try {
      return await ask(key, "on", signal);
    } finally {
      signal.removeEventListener("abort", stop);
    }
  },
);

/** Both sides start from the options that the question had. */
export function compareWith(loop: ExplainedLoop, experiment: number): void {
  const build = Object.entries(question.value?.build ?? {}).flatMap(([option, value]) => [
    [option, value],
    [`vs-${option}`, value],
  ]);
  navigate({
    ...Object.fromEntries(build),
    identity: loop.function.identity,
    mark: loop.file ? `${loop.file}:${loop.line}` : undefined,
    vs: "options",
    experiment: String(experiment),
  });
}
