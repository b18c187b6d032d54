/** Where the input's bytes went, as a treemap. */

import { bytesOf } from "../base/text";
import { Panel, PanelProgress, Waiting } from "../dock/Panel";
import { Button, type Choice, Menu } from "../widgets/controls";
import { grouping, type Sizes, sizes, zoomedFile } from "./state";
import { Treemap } from "./Treemap";

const GROUPINGS: Choice[] = Object.entries({
  function: "with cold parts and clones apart",
  template: "all the instances of each",
  inlined: "all the inlined copies of each function",
  file: "the source or header that it is written in",
  unit: "the source that was compiled",
  namespace: "or class, crate or package",
  data: "variables, constants and tables",
  section: "all of the file",
}).map(([value, detail]) => ({ value, label: value, detail }));

const MEASURES: Record<Sizes["measure"], string> = {
  file: "on disk",
  code: "of code",
  data: "of data",
  memory: "of code and data",
};

function unzoom(): void {
  zoomedFile.value = undefined;
}

function choose(value: string): void {
  grouping.value = value;
  unzoom();
}

export function SizePanel() {
  const report = sizes.current.value;
  const controls = (
    <>
      {sizes.busy.value && <PanelProgress channel="size" label="Measuring" />}
      {zoomedFile.value && (
        <Button title="Show every file" onClick={unzoom}>
          Zoom out
        </Button>
      )}
      <Menu label="By" value={grouping.value} choices={GROUPINGS} onChange={choose} />
    </>
  );
  return (
    <Panel
      label="Size"
      title="Size"
      about={report && `${bytesOf(report.total)} ${MEASURES[report.measure]}`}
      controls={controls}
    >
      {report ? <Treemap sizes={report} /> : <Waiting on={sizes}>Adding up the bytes…</Waiting>}
    </Panel>
  );
}
