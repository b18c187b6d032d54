/** Chooses what to show when the URL does not say. */
import { effect } from "@preact/signals";
import { functions } from "./functions";
import { input, profile } from "./input";
import { navigate, route, WHOLE_INPUT } from "./route";

function firstTarget(): string | undefined {
  const info = input.data.value;
  if (info?.kind === "assembly" || info?.kind === "ir") return WHOLE_INPUT;
  const catalogue = functions.data.value?.catalogue;
  // A file that does not compile has no functions, and its whole listing shows why.
  if (info?.kind === "source" && functions.failure.value) return WHOLE_INPUT;
  if (!info || !catalogue) return undefined;
  if (info.has_profile && !profile.data.value && !profile.failure.value) return undefined;

  const { loop_hosts = [], functions: hottest = [] } = profile.data.value ?? {};
  const isWhole = !functions.busy.value;
  for (const symbol of [...loop_hosts, ...hottest.map((it) => it.symbol), "main"]) {
    const entry = catalogue.find(symbol);
    if (entry) return catalogue.targetOf(entry);
    if (!isWhole) return undefined;
  }
  const first = catalogue.firstWithCode();
  if (first) return catalogue.targetOf(first);
  return info.kind === "source" ? WHOLE_INPUT : undefined;
}

export function openFirstFunction(): void {
  effect(() => {
    const target = route.value.function ? undefined : firstTarget();
    if (target) queueMicrotask(() => navigate({ function: target }, "replaceState"));
  });
}
