/** The functions that differ from the baseline's. */
import { computed } from "@preact/signals";
import { channel, fetchJson } from "../api/client";
import type { FunctionChange } from "../api/types";
import { functions, listKey } from "../state/functions";
import { input } from "../state/input";
import { resource } from "../state/resource";

/** They wait for the list, so that no unit is compiled twice. */
export const changes = resource(
  () => (input.data.value?.baseline && !functions.busy.value ? listKey() : undefined),
  ({ query }, signal) =>
    fetchJson<FunctionChange[]>("changes", { ...query, ...channel("changes") }, { signal }),
);

/** Those of before an edit are not kept past a failure, since they may no longer hold. */
export const changedFunctions = computed(() =>
  changes.failure.value ? [] : (changes.data.value ?? []),
);

export const changeOfIdentity = computed(
  () => new Map(changedFunctions.value.map(({ identity, kind }) => [identity, kind])),
);
