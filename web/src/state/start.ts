/** Chooses what to show when the URL does not say. */
import { effect } from "@preact/signals";
import { identityOf } from "../tree/catalogue";
import { functions } from "./functions";
import { input, profile } from "./input";
import { navigate, routeTarget, type Target, WHOLE_INPUT } from "./route";

function firstTarget(): Target | undefined {
  const info = input.data.value;
  const whole = { function: WHOLE_INPUT };
  if (info?.kind === "assembly" || info?.kind === "ir") return whole;
  const catalogue = functions.data.value?.catalogue;
  // A file that does not compile has no functions, and its whole listing shows why.
  if (info?.kind === "source" && functions.failure.value) return whole;
  if (!info || !catalogue) return undefined;
  if (info.has_profile && !profile.data.value && !profile.failure.value) return undefined;

  const { loops = [], functions: hottest = [] } = profile.data.value ?? {};
  const isWhole = !functions.busy.value;
  for (const profiled of [...loops, ...hottest]) {
    const entry = catalogue.rowFor(profiled);
    if (entry) return { identity: profiled.identity ?? identityOf(entry) };
    if (!isWhole) return undefined;
  }
  const first = catalogue.withSymbol("main")[0] ?? (isWhole && catalogue.firstWithCode());
  if (first) return { identity: identityOf(first) };
  return isWhole && info.kind === "source" ? whole : undefined;
}

export function openFirstFunction(): void {
  effect(() => {
    const target = routeTarget.value ? undefined : firstTarget();
    if (target) queueMicrotask(() => navigate(target, "replaceState"));
  });
}
