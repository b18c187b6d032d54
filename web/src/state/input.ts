/** The input that the server has open, and news of changes to its files. */
import { computed, signal } from "@preact/signals";
import { failureOf, fetchJson } from "../api/client";
import type { Failure, InputInfo, Profile } from "../api/types";
import { folderOf } from "../base/text";
import { resource } from "./resource";
import { route } from "./route";

const POLL_MS = 300;

/** Goes up when a file of the input changes. All that is loaded has it in its key. */
export const generation = signal<number>();
/** Why nothing can be loaded just now: the server is gone, or the input is half written. */
export const outage = signal<Failure>();

export async function watchForChanges(): Promise<never> {
  for (;;) {
    try {
      generation.value = (await fetchJson<{ generation: number }>("generation", {})).generation;
      outage.value = undefined;
    } catch (error) {
      const failure = failureOf(error);
      if (failure.message !== outage.value?.message) outage.value = failure;
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

export const input = resource(
  () => {
    const { compiler, cpu } = route.value;
    return generation.value ? { compiler, cpu, generation: generation.value } : undefined;
  },
  // A link may have a choice that this machine lacks. The listing says so, and the menus offer others.
  ({ compiler, cpu }, signal) =>
    fetchJson<InputInfo>("input", { compiler, cpu }, { signal }).catch(() =>
      fetchJson<InputInfo>("input", {}, { signal }),
    ),
);

/** Whether its code comes from running a compiler. */
export const isCompiled = computed(() =>
  ["source", "project"].includes(input.data.value?.kind ?? ""),
);

export const profile = resource(
  () => (input.data.value?.has_profile ? generation.value : undefined),
  (_, signal) => fetchJson<Profile>("profile", {}, { signal }),
);

/** Within the input's own folder, the way from there. Elsewhere, only the end tells files apart. */
export function shortFolder(path: string): string {
  const info = input.data.value;
  const root = info?.kind === "project" ? info.path : folderOf(info?.path ?? "");
  const folder = folderOf(path.replaceAll("/./", "/"));
  if (`${folder}/`.startsWith(`${root}/`)) return folder.slice(root.length + 1);
  return folder.split("/").slice(-2).join("/");
}
