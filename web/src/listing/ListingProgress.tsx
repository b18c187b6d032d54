/** Says what the listing waits for, once that has taken long enough to notice. */
import { fileName } from "../base/text";
import { isCompiled } from "../state/input";
import { shown } from "../state/listing";
import { useProgress } from "../state/progress";
import { ProgressBar } from "../widgets/ProgressBar";

export function ListingProgress() {
  const progress = useProgress("listing");
  if (!progress) return null;
  const { activity = "", done = 0, total = 0, seconds } = progress;
  const work = `${isCompiled.value ? "Compiling" : "Reading"} ${fileName(activity)}`.trim();
  return (
    <p class="progress-note" role="status">
      <ProgressBar done={done} total={total} />
      <span>{shown.value?.isPreview ? `${work} for its remarks…` : `${work}…`}</span>
      {total > 1 && <span>{`${done} / ${total}`}</span>}
      <span>{`${seconds} s`}</span>
    </p>
  );
}
