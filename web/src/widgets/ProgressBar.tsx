/** Work that has only one part shows no fraction. */
export function ProgressBar({ done = 0, total = 0 }: { done?: number; total?: number }) {
  return <progress value={total > 1 ? done : undefined} max={total || 1} />;
}
