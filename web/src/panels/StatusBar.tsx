/** The selected row's chain of inlined calls, and the legend. */
import { SIMD_KINDS } from "../listing/links";
import { cursor, showInSource } from "../state/focus";
import { isHelpOpen } from "../state/layout";
import { shown } from "../state/listing";
import { mode, showsMachineCode } from "../state/options";
import { nextTheme, theme } from "../state/preferences";
import { lackOfSource } from "../state/source";
import { counted, fileName, number } from "../text";
import { Button } from "../widgets/controls";
import { Icon } from "../widgets/Icon";

function Chain() {
  const chain = cursor.value?.listing.chainAt(cursor.value.row).reverse() ?? [];
  if (chain.length === 0) return <p class="chain">{lackOfSource.value}</p>;
  return (
    <nav class="chain" aria-label="Inlined calls">
      {chain.map((step, depth) => (
        <span key={`${depth} ${step.line}`}>
          {depth > 0 && <Icon name="right" />}
          <button type="button" title={step.file} onClick={() => showInSource(step)}>
            <b>{step.name}</b> {fileName(step.file)}:{step.line}
          </button>
        </span>
      ))}
    </nav>
  );
}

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
  const rows = shown.value?.listing.outline.rows;
  const row = cursor.value ? `${number(cursor.value.row + 1)} of ` : "";
  return (
    <footer class="status-bar">
      <Chain />
      {showsMachineCode.value && mode.value === "coloured" && <Legend />}
      {rows && <span class="row-count">{row + counted(rows, "line")}</span>}
      <PageButtons />
    </footer>
  );
}
