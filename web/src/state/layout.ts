/** Which of the page's panels are open. */
import { signal } from "@preact/signals";
import { stored } from "./stored";

export const sidebarTab = stored<"functions" | "trace">("sidebar", "functions");
/** In a narrow window the sidebar covers the code, and so is closed until it is wanted. */
export const isSidebarOver = signal(false);
export const isSourceOpen = signal(true);
export const isFlameOpen = signal(true);
export const isHelpOpen = signal(false);

export function toggleSource(): void {
  isSourceOpen.value = !isSourceOpen.value;
}

/** Focuses a field once the change that shows it has been drawn. */
export function focusField(id: string): void {
  const focus = () => {
    const field = document.getElementById(id) as HTMLInputElement | null;
    field?.focus();
    field?.select();
    return field !== null && document.activeElement === field;
  };
  if (!focus()) requestAnimationFrame(focus);
}

export function openSidebar(tab: "functions" | "trace"): void {
  sidebarTab.value = tab;
  isSidebarOver.value = true;
  focusField(tab === "functions" ? "filter" : "trace");
}
