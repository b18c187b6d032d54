/** The route's settings, with their defaults, and less those that the input can't honour. */
import { computed } from "@preact/signals";
import type { Query } from "../api/client";
import type { BuildOption, View } from "../api/types";
import { dropPins } from "../compare/pins";
import { input } from "./input";
import { isSourceOpen } from "./layout";
import { NEEDS_NARROW_REMARKS } from "./preferences";
import { navigate, type Route, route } from "./route";

/** `brief` is the title where room is short. */
export const VIEWS: readonly { view: View; title: string; brief?: string }[] = [
  { view: "asm", title: "Assembly" },
  { view: "il", title: "IL" },
  { view: "ir", title: "IR (unoptimised)", brief: "IR" },
  { view: "ir-opt", title: "IR (optimised)", brief: "IR opt" },
  { view: "remarks", title: "Remarks" },
  { view: "machine", title: "Machine code", brief: "Machine" },
  { view: "passes", title: "Passes" },
];

const BUILD_OPTIONS: readonly BuildOption[] = ["compiler", "cpu", "opt", "safety", "syntax"];

/** Options with the prefix are those of a comparison's left side. */
export type Side = "" | "vs-";

/** Saved IR has one view, and nothing about its build can be chosen. */
export const isSavedIr = computed(() => input.data.value?.kind === "ir");

export const view = computed<View>(() => {
  if (isSavedIr.value) return "ir";
  const lacks = input.data.value?.lacks;
  const asked = VIEWS.find((it) => it.view === route.value.view);
  return (asked ?? VIEWS.find((it) => !lacks?.[it.view]))?.view ?? "asm";
});

export const mode = computed(() => route.value.mode ?? "coloured");
export const showsMachineCode = computed(() => view.value === "asm" || view.value === "machine");
export const timesLoops = computed(() => showsMachineCode.value && route.value.mca === "on");

/** Why an option does not apply. llvm-mca takes a CPU even where no compiler does. */
export function lackOf(option: BuildOption): string | undefined {
  return option === "cpu" && timesLoops.value ? undefined : input.data.value?.lacks[option];
}

export function optionValue(option: BuildOption, side: Side = ""): string | undefined {
  const chosen = lackOf(option) ? undefined : route.value[`${side}${option}`];
  return chosen ?? input.data.value?.defaults[option];
}

export function buildQuery(side: Side = ""): Query {
  return Object.fromEntries(BUILD_OPTIONS.map((option) => [option, optionValue(option, side)]));
}

/** How the code is shown. A project's own objects have no remarks, so its machine code is compiled. */
export function displayQuery(): Query {
  return {
    view: view.value,
    style: mode.value === "plain" ? "plain" : "enhanced",
    debug: route.value.debug,
    source:
      (isSourceOpen.value && route.value.graph !== "beside") || against.value ? "pane" : "rows",
    remarks: NEEDS_NARROW_REMARKS[against.value ? "compared" : "alone"] ? "narrow" : undefined,
    mca: timesLoops.value ? "on" : undefined,
    objects: view.value === "machine" ? "never" : undefined,
  };
}

export function viewQuery(side: Side = ""): Query {
  return { ...buildQuery(side), ...displayQuery() };
}

/** What a comparison's left side is: the input under other options, another build, or a pin. */
export type Against = "options" | "baseline" | "pinned";

const LEFT_SIDES: readonly Against[] = ["options", "baseline", "pinned"];

export const against = computed(() => LEFT_SIDES.find((it) => it === route.value.vs));

/** A comparison starts with both sides alike, so that the next change of an option shows. */
export function toggleComparison(): void {
  const info = input.data.value;
  const usual: Against = info?.lacks.opt ? "pinned" : "options";
  const starts = !against.value;
  const changes: Route = { vs: undefined, registers: undefined };
  if (starts) changes.vs = info?.baseline ? "baseline" : usual;
  for (const option of BUILD_OPTIONS)
    changes[`vs-${option}`] = starts ? route.value[option] : undefined;
  navigate(changes);
  if (starts) dropPins();
}

export function toggleTiming(): void {
  if (showsMachineCode.value) navigate({ mca: timesLoops.value ? undefined : "on" });
}
