/** A tab for each view. Saved IR has only its own. */
import { input } from "../state/input";
import { shown } from "../state/listing";
import { isSavedIr, VIEWS, view } from "../state/options";
import { navigate } from "../state/route";
import { Tab } from "../widgets/controls";
import { useOneRow } from "../widgets/useOneRow";

const COMPACT_STYLES = ["is-brief", "is-tight"];

const IR_NAMES: Record<string, string> = {
  llvm: "LLVM IR",
  machine: "LLVM machine IR",
  mlir: "MLIR",
  pir: "Paddle IR",
  "pir-2023": "Paddle IR",
};

function tabs() {
  if (!isSavedIr.value) return VIEWS;
  const title = IR_NAMES[shown.value?.listing.outline.ir_form ?? ""] ?? "IR";
  return [{ view: view.value, title, brief: undefined }];
}

export function ViewTabs() {
  return (
    <div class="tabs view-tabs" role="tablist" aria-label="Views" ref={useOneRow(COMPACT_STYLES)}>
      {tabs().map((tab) => (
        <Tab
          key={tab.view}
          selected={tab.view === view.value}
          lack={input.data.value?.lacks[tab.view]}
          onClick={() => navigate({ view: tab.view })}
        >
          <span class="tab-title">{tab.title}</span>
          <span class="tab-brief" aria-hidden="true" title={tab.title}>
            {tab.brief ?? tab.title}
          </span>
        </Tab>
      ))}
    </div>
  );
}
