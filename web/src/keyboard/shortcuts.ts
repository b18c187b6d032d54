/** The keyboard. The help under `?` is made from the same table. */

import { toggleFlame, toggleSize } from "../dock/state";
import { toggleGraph } from "../graph/state";
import * as commands from "../listing/commands";
import { copyListing } from "../listing/copy";
import { closeSearch, openSearch, stepMatch } from "../listing/search/commands";
import { isSearching } from "../listing/search/state";
import { clearSelection } from "../state/focus";
import { input } from "../state/input";
import { isHelpOpen, isSidebarOver, openSidebar, toggleSource } from "../state/layout";
import { isSavedIr, toggleComparison, toggleTiming, VIEWS } from "../state/options";
import { fontSize } from "../state/preferences";
import { navigate } from "../state/route";
import { chooseVariable, toggleNameColumn } from "../variables/state";
import { askAtCursor } from "../why/button";

interface Shortcut {
  keys: string[];
  /** What the help shows, if not the keys. */
  label?: string[];
  does: string;
  /** `which` is the index of the key that was pressed. */
  run(which: number): void;
}

/** For keys that come in pairs: forwards, then backwards. */
const direction = (which: number) => (which % 2 ? -1 : 1);

function showView(which: number): void {
  const view = VIEWS[which]?.view;
  if (view && !isSavedIr.value && !input.data.value?.lacks[view]) navigate({ view });
}

function dismiss(): void {
  chooseVariable();
  isSidebarOver.value = false;
  if (isSearching.value) closeSearch();
  else clearSelection();
}

export const SHORTCUTS: readonly Shortcut[] = [
  { keys: ["f"], does: "Filter the functions", run: () => openSidebar("functions") },
  { keys: ["t"], does: "Paste a stack trace", run: () => openSidebar("trace") },
  { keys: [..."1234567"], label: ["1 … 7"], does: "Show a view", run: showView },
  { keys: ["/"], label: ["/", "Ctrl F"], does: "Search the listing", run: openSearch },
  { keys: ["n", "N"], does: "Next, previous match", run: (which) => stepMatch(direction(which)) },
  {
    keys: ["j", "k", "ArrowDown", "ArrowUp"],
    label: ["j", "k"],
    does: "Next, previous line",
    run: (which) => commands.moveCursor(direction(which)),
  },
  {
    keys: ["g", "G", "Home", "End"],
    label: ["g", "G"],
    does: "First, last line",
    run: (which) => commands.goToEdge(which % 2 ? "last" : "first"),
  },
  {
    keys: ["]", "["],
    does: "Next, previous loop or change",
    run: (which) => commands.goToLandmark(direction(which)),
  },
  { keys: ["Enter"], does: "Follow the branch or call", run: () => commands.followCursor("first") },
  {
    keys: ["Shift Enter"],
    label: ["⇧ Enter"],
    does: "Follow the branch's other edge",
    run: () => commands.followCursor("last"),
  },
  { keys: ["z"], does: "Fold or unfold the block or region", run: commands.foldAtCursor },
  { keys: ["Z"], does: "Unfold or fold all", run: commands.foldAll },
  { keys: ["c"], does: "Copy the listing", run: copyListing },
  { keys: ["s"], does: "Hide or show the source", run: toggleSource },
  { keys: ["d"], does: "Compare", run: toggleComparison },
  { keys: ["m"], does: "Cycles, from llvm-mca", run: toggleTiming },
  { keys: ["b"], does: "Graph of the blocks", run: toggleGraph },
  { keys: ["v"], does: "Names in a column, or in the rows", run: toggleNameColumn },
  { keys: ["w"], does: "Why the loop is scalar", run: askAtCursor },
  { keys: ["S"], does: "Size", run: toggleSize },
  { keys: ["p"], does: "Flame graph", run: toggleFlame },
  {
    keys: ["+", "-", "="],
    label: ["+", "-"],
    does: "Larger, smaller font",
    run: (which) => fontSize.set(fontSize.current.value + direction(which)),
  },
  { keys: ["Escape"], label: ["Esc"], does: "Close the search, or unselect", run: dismiss },
  {
    keys: ["?"],
    does: "This list",
    run: () => {
      isHelpOpen.value = true;
    },
  },
];

/** Whether the element that has the focus has its own use for a key. */
function isTaken({ key, target }: KeyboardEvent): boolean {
  const element = target as Element;
  if (element.closest("dialog[open]")) return true;
  if (element.closest("input, textarea, select")) return key !== "Escape";
  return key === "Enter" && element.closest("button, a, summary") !== null;
}

function nameOf({ key, shiftKey }: KeyboardEvent): string {
  return key === "Enter" && shiftKey ? "Shift Enter" : key;
}

function onKeyDown(event: KeyboardEvent): void {
  // The browser's own search would see only the rows that are drawn.
  const isFind = (event.ctrlKey || event.metaKey) && event.key === "f";
  const isChord = event.ctrlKey || event.metaKey || event.altKey;
  if (!isFind && (isChord || event.defaultPrevented || isTaken(event))) return;
  const key = isFind ? "/" : nameOf(event);
  const shortcut = SHORTCUTS.find(({ keys }) => keys.includes(key));
  if (!shortcut) return;
  event.preventDefault();
  commands.focusListing();
  shortcut.run(shortcut.keys.indexOf(key));
}

/** A control that was worked with the pointer hands the keys back. One reached by Tab keeps them. */
function releaseControls(): void {
  let pointedMenu: EventTarget | null = null;
  addEventListener("pointerdown", ({ target }) => {
    pointedMenu = target instanceof Element ? target.closest("select") : null;
  });
  addEventListener("change", ({ target }) => {
    if (target !== pointedMenu) return;
    pointedMenu = null;
    commands.focusListing();
  });
  addEventListener("click", ({ detail }) => {
    const isOnButton = document.activeElement?.matches(":is(button, summary):not(dialog *)");
    if (detail > 0 && isOnButton) commands.focusListing();
  });
}

export function listenForShortcuts(): void {
  addEventListener("keydown", onKeyDown);
  releaseControls();
}
