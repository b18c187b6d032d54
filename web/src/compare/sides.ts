/** Fetches the two sides of a comparison, and says what each is. */
import { fetchJson, type Query } from "../api/client";
import type { Outline } from "../api/types";
import { fileName } from "../base/text";
import { input } from "../state/input";
import { type Against, against, buildQuery } from "../state/options";
import { fetchOutline, onlyFunction, remember, resolve, unlessMissing } from "../state/outlines";
import { keyOfTarget, route, type Target } from "../state/route";
import { pinnedListing, pinning, pinOf } from "./pins";

export interface Comparison {
  against: Against;
  /** The left side's options. */
  build: Query;
  registers: string | undefined;
  /** Changes when the pins are dropped, so that the comparison is loaded again. */
  pinning: number;
  /** The number of the experiment that the right side is built with. */
  experiment: string | undefined;
}

/** What a listing is asked for by. */
export interface Wanted {
  target: Target;
  build: Query;
  display: Query;
  generation: number | undefined;
}

/** With no `before`, only one side has the function, and a warning says which. */
export interface Sides {
  after: Outline;
  before?: Outline;
  headings?: [before: string, after: string];
  /** Only the baseline has the function, and `after` is from there. */
  isGone?: true;
  warnings: string[];
}

export function wantedComparison(): Comparison | undefined {
  if (!against.value) return undefined;
  const build = buildQuery(against.value === "options" ? "vs-" : "");
  const { registers, experiment } = route.value;
  return { against: against.value, build, registers, experiment, pinning: pinning.value };
}

function describe({ compiler, cpu, opt, safety, syntax }: Query): string[] {
  const chosen = [compiler, cpu, opt === "auto" ? opt : `-O${opt}`].filter((it) => it !== "auto");
  if (safety === "on") chosen.push("safety checks");
  if (syntax === "att") chosen.push("AT&T");
  return chosen.map(String);
}

/** What to call the baseline and the input. */
export function namesOfBuilds(): [string, string] {
  const { path = "", baseline = "", revision, commit = "" } = input.data.value ?? {};
  if (revision) {
    const hash = commit.slice(0, 7);
    return [commit.startsWith(revision) ? hash : `${revision} (${hash})`, "Working tree"];
  }
  const names: [string, string] = [fileName(baseline), fileName(path)];
  return names[0] && names[0] !== names[1] ? names : [baseline, path];
}

function heading(name: string | undefined, build: Query): string {
  return [name, ...describe(build)].filter(Boolean).join(" · ") || "The input's own options";
}

/** The two listings before they are compared. Either may be absent, and a pin has only an id. */
interface Pair {
  before?: Outline | { id: number };
  after?: Outline;
  headings: [string, string];
  /** What to say if the left side is absent. */
  lack?: string;
}

function fetchAfter({ target, build, display }: Wanted, signal: AbortSignal) {
  return fetchOutline(target, { ...build, ...display }, "listing", signal);
}

async function pairWithOptions(wanted: Wanted, build: Query, signal: AbortSignal): Promise<Pair> {
  const [before, after] = await Promise.all([
    unlessMissing(fetchOutline(wanted.target, { ...build, ...wanted.display }, "before", signal)),
    fetchAfter(wanted, signal),
  ]);
  return { before, after, headings: [heading(undefined, build), heading(undefined, wanted.build)] };
}

async function pairWithExperiment(wanted: Wanted, experiment: string, signal: AbortSignal) {
  const changed = { ...wanted, build: { ...wanted.build, experiment } };
  const [pair, { change }] = await Promise.all([
    pairWithOptions(changed, wanted.build, signal),
    fetchJson<{ change: string }>("experiment", { experiment }, { signal }),
  ]);
  pair.headings[1] = `With ${change.replaceAll("`", "")}`;
  return pair;
}

/** Addresses, lines and parts of names may mean other code in another build; identities don't. */
async function pairWithBaseline(wanted: Wanted, signal: AbortSignal): Promise<Pair> {
  const { target, build, display } = wanted;
  const request = fetchAfter(wanted, signal);
  const after = await unlessMissing(request);
  const identity = target.identity ?? (after && onlyFunction(after)?.identity);
  const query = { ...build, ...display, build: "baseline" };
  const before = await unlessMissing(
    fetchOutline(identity ? { identity } : target, query, "before", signal),
  );
  if (!before) await request;
  const [old, present] = namesOfBuilds();
  return { before, after, headings: [heading(old, build), heading(present, build)] };
}

async function pairWithPin(wanted: Wanted, typed: Target, signal: AbortSignal): Promise<Pair> {
  const { target, build, display, generation } = wanted;
  const after = await fetchAfter(wanted, signal);
  if (!signal.aborted) remember(target, after);
  const pin = pinOf(resolve(typed).identity ?? keyOfTarget(target), generation, build);
  const make = () => fetchOutline(target, { ...pin.build, ...display }, "before", signal);
  const id = await pinnedListing(pin, display, pin.generation === generation ? make : undefined);
  return {
    before: id === undefined ? undefined : { id },
    after,
    headings: [heading(`Pinned at ${pin.time}`, pin.build), heading("Now", build)],
    lack: `The files have changed since ${pin.time}, and this view was not pinned before then.`,
  };
}

function alone(outline: Outline, why: string): Sides {
  return { after: outline, warnings: [why, ...(outline.warnings ?? [])] };
}

export async function fetchComparison(
  asked: Wanted,
  { against, build, registers, experiment }: Comparison,
  signal: AbortSignal,
): Promise<Sides> {
  const wanted = { ...asked, target: resolve(asked.target) };
  const pairs = {
    options: () =>
      experiment
        ? pairWithExperiment(wanted, experiment, signal)
        : pairWithOptions(wanted, build, signal),
    baseline: () => pairWithBaseline(wanted, signal),
    pinned: () => pairWithPin(wanted, asked.target, signal),
  };
  const { before, after, headings, lack } = await pairs[against]();
  const [left] = headings;
  if (!after) {
    const why = `This function is gone. Here it is in: ${left}`;
    return { ...alone(before as Outline, why), isGone: true };
  }
  if (!signal.aborted) remember(wanted.target, after);
  if (!before) return alone(after, lack ?? `This function is new. It is not in: ${left}`);
  const query = { before: before.id, after: after.id, registers };
  const sides = await unlessMissing(
    fetchJson<{ before: Outline; after: Outline }>("diff", query, { signal }),
  );
  if (!sides) return alone(after, `The server no longer keeps the left side: ${left}`);
  return { ...sides, headings, warnings: after.warnings ?? [] };
}
