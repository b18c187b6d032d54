/** The selected row's chain of inlined calls, and the legend. */

import { counted, number } from "../base/text";
import { SIMD_KINDS } from "../listing/tooltips";
import { cursor } from "../state/focus";
import { isHelpOpen } from "../state/layout";
import { shown } from "../state/listing";
import { mode, showsMachineCode } from "../state/options";
import { fontSize, nextTheme, theme } from "../state/preferences";
import { lackOfSource } from "../state/source";
import { Button, type Choice, Menu } from "../widgets/controls";
import { Chain } from "./Chain";

const FONT_SIZES: Choice[] = Array.from({ length: fontSize.most - fontSize.least + 1 }, (_, i) => ({
  value: String(fontSize.least + i),
  label: String(fontSize.least + i),
}));

function Legend() {
  return (
    <ul class="legend is-coloured" aria-label="Legend">
      {Object.entries(SIMD_KINDS).map(([kind, meaning]) => (
        <li key={kind} class={`token-${kind}`} title={meaning}>
          {kind}
        </li>
      ))}
    </ul>
  );
}

function PageButtons() {
  return (
    <span class="page-buttons">
      <Menu
        label="Font"
        value={String(fontSize.current.value)}
        choices={FONT_SIZES}
        onChange={(value) => fontSize.set(Number(value))}
      />
      <Button title={`Theme: ${theme.value}`} icon={theme.value} onClick={nextTheme} />
      <Button
        title="Keyboard shortcuts (?)"
        icon="help"
        onClick={() => {
          isHelpOpen.value = true;
        }}
      />
    </span>
  );
}

export function StatusBar() {
  const steps = cursor.value?.listing.chainAt(cursor.value.row).reverse() ?? [];
  const rows = shown.value?.listing.outline.rows;
  const row = cursor.value ? `${number(cursor.value.row + 1)} of ` : "";
  return (
    <footer class="status-bar">
      {steps.length ? <Chain steps={steps} /> : <p class="chain">{lackOfSource.value}</p>}
      {showsMachineCode.value && mode.value === "coloured" && <Legend />}
      {rows && <span class="row-count">{row + counted(rows, "line")}</span>}
      <PageButtons />
    </footer>
  );
}
