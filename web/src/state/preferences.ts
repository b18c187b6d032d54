/** What is remembered from one run to the next. */
import { effect, type Signal, signal } from "@preact/signals";

const ONE_YEAR = 365 * 24 * 60 * 60;

/** In a cookie, because local storage is kept for each port, and every run has another. */
function remembered<T>(name: string, read: (text: string | undefined) => T): Signal<T> {
  const prefix = `strata-${name}=`;
  const cookie = document.cookie.split("; ").find((each) => each.startsWith(prefix));
  const value = signal(read(cookie?.slice(prefix.length)));
  let kept = value.peek();
  effect(() => {
    if (value.value === kept) return;
    kept = value.value;
    // biome-ignore lint/suspicious/noDocumentCookie: Firefox ESR has no Cookie Store API
    document.cookie = `${prefix}${value.value}; max-age=${ONE_YEAR}; samesite=strict`;
  });
  return value;
}

export interface Size {
  readonly current: Signal<number>;
  readonly least: number;
  readonly most: number;
  set(value: number): void;
}

function size(name: string, usual: number, least: number, most: number): Size {
  const clamp = (value: number) => Math.min(Math.max(Math.round(value), least), most);
  const current = remembered(name, (text) => clamp(Number(text) || usual));
  const set = (value: number) => {
    current.value = clamp(value);
  };
  return { current, least, most, set };
}

/** Whether remarks of the usual width would not fit a listing, or one side of a comparison. */
export const NEEDS_NARROW_REMARKS = { alone: innerWidth < 1400, compared: innerWidth < 1700 };

/** Until the user chooses, a narrow window has smaller text, so that operands stay in sight. */
const USUAL_FONT_SIZE = innerWidth < 1200 ? 11 : innerWidth < 1400 ? 12 : 13;

export const fontSize = size("font-size", USUAL_FONT_SIZE, 8, 20);
/** In pixels. */
export const sidebarWidth = size("sidebar", Math.min(innerWidth * 0.21, 264), 160, 800);
/** In percent of the room that they share with the listing. */
export const sourceShare = size("source", 42, 10, 85);
export const dockShare = size("dock", 36, 10, 80);
export const flameShare = size("flame", 26, 10, 80);

const THEMES = ["system", "light", "dark"] as const;
export const theme = remembered("theme", (text) => THEMES.find((it) => it === text) ?? "system");

export function nextTheme(): void {
  theme.value = THEMES[THEMES.indexOf(theme.value) + 1] ?? "system";
}

effect(() => {
  const root = document.documentElement;
  root.dataset.theme = theme.value;
  root.style.setProperty("--code-size", `${fontSize.current.value}px`);
  root.style.setProperty("--row-height", `${Math.round(fontSize.current.value * 1.5)}px`);
});
