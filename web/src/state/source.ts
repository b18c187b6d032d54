/** The text of the file in the source pane. */
import { computed } from "@preact/signals";
import { failureOf, fetchText } from "../api/client";
import { definedAt, sourceFile } from "./focus";
import { shown } from "./listing";
import { isSavedIr } from "./options";
import { resource } from "./resource";

export interface Source {
  file: string;
  /** Whether the function on show is defined in it, and not just inlined from it. */
  isOwn: boolean;
  text: string;
  /** Why it could not be read. */
  lack?: string;
}

/** It is read again with the listing and no sooner, so that their lines match. */
export const source = resource(
  () => {
    const file = sourceFile.value;
    const isOwn = file === (definedAt.value?.file ?? file);
    return file ? { file, isOwn, generation: shown.value?.generation } : undefined;
  },
  ({ file, isOwn }, signal): Promise<Source> =>
    fetchText("source", { path: file }, signal).then(
      (text) => ({ file, isOwn, text }),
      (error) => ({ file, isOwn, text: "", lack: failureOf(error).message }),
    ),
);

/** Why there is no source pane. For a missing header it stays, since it has the way back. */
export const lackOfSource = computed(() => {
  if (!shown.value) return undefined;
  if (!sourceFile.value && isSavedIr.value) return "This IR has no source locations";
  if (!sourceFile.value) return "No source lines were found: this code needs -g, or its debug file";
  return source.data.value?.isOwn ? source.data.value.lack : undefined;
});
