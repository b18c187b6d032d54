/** The text of the file in the source pane. */
import { computed } from "@preact/signals";
import { fetchText } from "../api/client";
import { sourceFile } from "./focus";
import { shown } from "./listing";
import { isSavedIr } from "./options";
import { resource } from "./resource";

export interface Source {
  file: string;
  text: string;
}

/** It is read again with the listing and no sooner, so that their lines always match. */
export const source = resource(
  () => {
    const file = sourceFile.value;
    return file ? { file, generation: shown.value?.generation } : undefined;
  },
  async ({ file }, signal): Promise<Source> => ({
    file,
    text: await fetchText("source", { path: file }, signal),
  }),
);

/** Why there is no source to show beside the listing. */
export const lackOfSource = computed(() => {
  if (!shown.value) return undefined;
  if (!sourceFile.value && isSavedIr.value) return "This IR has no source locations";
  if (!sourceFile.value) return "No source lines were found: this code needs -g, or its debug file";
  return source.failure.value?.message;
});
