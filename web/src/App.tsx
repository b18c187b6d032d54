/** The page's frame: which panes there are, and where. */

import { useSignalEffect } from "@preact/signals";
import { StatusBar } from "./bars/StatusBar";
import { TitleBar } from "./bars/TitleBar";
import { Toolbar } from "./bars/Toolbar";
import { classes, fileName } from "./base/text";
import { Dock } from "./dock/Dock";
import { dock } from "./dock/state";
import { FlameGraph } from "./flame/FlameGraph";
import { GraphPane } from "./graph/GraphPane";
import { graphPlace } from "./graph/state";
import { Help } from "./keyboard/Help";
import { ListingPane } from "./listing/ListingPane";
import { SourcePane } from "./source/SourcePane";
import { input } from "./state/input";
import { isFlameOpen, isSidebarOver, isSourceOpen, openSidebar, sidebarTab } from "./state/layout";
import { listingResource, problem } from "./state/listing";
import { against } from "./state/options";
import { dockShare, flameShare, sidebarWidth, sourceShare } from "./state/preferences";
import { lackOfSource } from "./state/source";
import { TracePanel } from "./trace/TracePanel";
import { FunctionTree } from "./tree/FunctionTree";
import { currentEntry } from "./tree/state";
import { Tab } from "./widgets/controls";
import { Splitter } from "./widgets/Splitter";

function Sidebar() {
  const tab = sidebarTab.value;
  return (
    <aside class={classes("pane sidebar", isSidebarOver.value && "is-over")}>
      <div class="pane-header tabs" role="tablist" aria-label="Sidebar">
        <Tab selected={tab === "functions"} onClick={() => openSidebar("functions")}>
          Functions
        </Tab>
        <Tab selected={tab === "trace"} onClick={() => openSidebar("trace")}>
          Trace
        </Tab>
      </div>
      {tab === "functions" ? <FunctionTree /> : <TracePanel />}
    </aside>
  );
}

/** The listing takes the source's room in a comparison, and where there is no source. */
function Centre() {
  const hasGraph = graphPlace.value === "beside";
  const report = dock.value;
  const hasSource = !hasGraph && isSourceOpen.value && !against.value && !lackOfSource.value;
  const hasFlame = !report && input.data.value?.has_profile && isFlameOpen.value;
  return (
    <main class="centre">
      <div
        class={classes(
          "code-panes",
          problem.value && "is-stale",
          listingResource.isOutdated.value && "is-outdated",
        )}
      >
        {hasSource && <SourcePane />}
        {hasGraph && <GraphPane />}
        {(hasSource || hasGraph) && (
          <Splitter label="Size of the source" size={sourceShare} measures="percent before" />
        )}
        <ListingPane />
      </div>
      {hasFlame && (
        <Splitter label="Height of the flame graph" size={flameShare} measures="percent after" />
      )}
      {hasFlame && <FlameGraph />}
      {report && <Splitter label="Height of the panel" size={dockShare} measures="percent after" />}
      {report && <Dock report={report} />}
    </main>
  );
}

export function App() {
  useSignalEffect(() => {
    const names = [currentEntry.value?.leaf, fileName(input.data.value?.path ?? ""), "Strata"];
    document.title = names.filter(Boolean).join(" · ");
  });
  const sizes = {
    "--sidebar-width": `${sidebarWidth.current.value}px`,
    "--source-share": `${sourceShare.current.value}%`,
    "--dock-share": `${dockShare.current.value}%`,
    "--flame-share": `${flameShare.current.value}%`,
  };
  return (
    <div class="app" style={sizes}>
      <div class="top">
        <TitleBar />
        <Toolbar />
      </div>
      <div class="body">
        <Sidebar />
        <Splitter label="Width of the sidebar" size={sidebarWidth} measures="pixels before" />
        <Centre />
      </div>
      <StatusBar />
      <Help />
    </div>
  );
}
