/** Small helpers for the words on the page. */

/** Only a path that starts as on Windows has backslashes for slashes. */
function lastSlash(path: string): number {
  const ofWindows = /^([a-z]:[\\/]|\.{0,2}\\)/i.test(path);
  return Math.max(path.lastIndexOf("/"), ofWindows ? path.lastIndexOf("\\") : -1);
}

export function fileName(path: string): string {
  return path.slice(lastSlash(path) + 1);
}

export function folderOf(path: string): string {
  return path.slice(0, Math.max(lastSlash(path), 0));
}

export function shortPlace({ file, line }: { file: string; line: number }): string {
  return `${fileName(file)}:${line}`;
}

/** Not with Intl, whose first use takes longer than drawing the tree. */
export function number(value: number): string {
  return String(value).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function counted(count: number, noun: string): string {
  return `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function percent(share: number): string {
  return share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`;
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A class attribute, from names and conditions that failed. */
export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(" ");
}

export function bytesOf(bytes: number): string {
  if (bytes < 10 * 1024) return `${number(bytes)} B`;
  return bytes < 2 ** 20
    ? `${Math.round(bytes / 1024)} KiB`
    : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

export const CHANGE_SIGNS = { changed: "~", removed: "−", added: "+" };
