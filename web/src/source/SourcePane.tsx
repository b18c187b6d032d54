/** The source file beside the listing, with the tints and the selection that the two share. */

import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { Decoration, EditorView, highlightSpecialChars, lineNumbers } from "@codemirror/view";
import { computed, useSignal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { classes, fileName, shortPlace } from "../base/text";
import * as editor from "../editor/editor";
import { heatGutter } from "../editor/gutters";
import type { Place } from "../listing/model";
import { panes, wantedSourceViewport } from "../state/bookmarks";
import * as focus from "../state/focus";
import { shortFolder } from "../state/input";
import { shown, tryToOpen } from "../state/listing";
import { mode } from "../state/options";
import { type Source, source } from "../state/source";
import { variableInSource } from "../variables/highlights";
import { Button } from "../widgets/controls";
import { Icon } from "../widgets/Icon";
import { Warning } from "../widgets/notices";
import { languageOf } from "./languages";

const listing = computed(() => shown.value?.listing);
const heat = new Compartment();

function paintLines(file: string, view: EditorView) {
  const tints = listing.peek()?.tintsIn(file);
  const ranges = editor.drawnLines(view).map(({ number: line, from }) => {
    const className = classes(
      tints?.has(line) && `tint tint-${tints.get(line)}`,
      focus.isSamePlace(focus.hoveredPlace.peek(), { file, line }) && "is-hovered",
      focus.isSamePlace(focus.selectedPlace.peek(), { file, line }) && "is-selected is-cursor",
    );
    return Decoration.line({ class: className }).range(from);
  });
  return Decoration.set(ranges);
}

function pointing(file: string): Extension {
  const placeOf = (event: MouseEvent, view: EditorView): Place | undefined => {
    const row = editor.rowOfEvent(view, event);
    return row === undefined ? undefined : { file, line: row + 1 };
  };
  return EditorView.domEventHandlers({
    mousemove: (event, view) => focus.hover(placeOf(event, view)),
    mouseleave: () => focus.hover(undefined),
    click(event, view) {
      const place = placeOf(event, view);
      if (place && event.detail === 1) focus.selectPlace(place);
    },
  });
}

function stateOf({ file, text }: Source): EditorState {
  return editor.readOnlyState(text, "Source", [
    heat.of([]),
    lineNumbers(),
    highlightSpecialChars(),
    EditorState.tabSize.of(8),
    languageOf(file),
    pointing(file),
    variableInSource(file),
    EditorView.decorations.of((view) => paintLines(file, view)),
    editor.redrawOn(() => [focus.hoveredPlace.value, focus.selectedPlace.value]),
  ]);
}

function SourceEditor({ loaded }: { loaded: Source }) {
  const { host, view } = editor.useEditor();
  const wanted = focus.wantedPlace.value;
  const viewport = wantedSourceViewport.value;
  const isCurrent = !source.busy.value;

  useLayoutEffect(() => {
    const current = view.current;
    if (!current) return;
    current.setState(stateOf(loaded));
    panes.source = () => ({ file: loaded.file, scroll: editor.scrollPlaceOf(current) });
    return () => delete panes.source;
  }, [loaded.file, loaded.text]);

  useLayoutEffect(() => {
    const shares = listing.value?.sharesIn(loaded.file) ?? new Map();
    view.current?.dispatch({ effects: heat.reconfigure(heatGutter(shares)) });
  }, [loaded, listing.value]);

  useLayoutEffect(() => {
    if (!view.current || !isCurrent) return;
    if (wanted?.file === loaded.file)
      editor.revealPosition(view.current, editor.lineOfRow(view.current, wanted.line - 1).from);
    else if (viewport?.file === loaded.file) editor.scrollToPlace(view.current, viewport.scroll);
  }, [wanted, viewport, loaded.file, isCurrent]);

  return (
    <div class={classes("editor source", mode.value === "coloured" && "is-coloured")} ref={host} />
  );
}

/** Offers the code of a selected line that has none in this listing. A new listing selects anew. */
function OpenLine({ place }: { place: Place }) {
  const lack = useSignal<string>();
  const open = async () => {
    const at = shortPlace(place);
    lack.value = await tryToOpen({ function: `${place.file}:${place.line}`, at });
  };
  return (
    <Button title="Open the function that has this line's code" lack={lack.value} onClick={open}>
      {lack.value ? `Line ${place.line} has no code` : `Open line ${place.line}`}
    </Button>
  );
}

function SourceText({ file }: { file: string | undefined }) {
  const loaded = source.data.value;
  if (!file || !listing.value) return null;
  if (listing.value.outline.edited_files.includes(file))
    return (
      <Warning>
        {`${fileName(file)} has changed since this code was built, so its lines no longer fit. Build again to see it.`}
      </Warning>
    );
  if (loaded?.lack) return <Warning>{loaded.lack}</Warning>;
  return loaded ? <SourceEditor loaded={loaded} /> : null;
}

export function SourcePane() {
  const file = focus.sourceFile.value;
  const definedAt = focus.definedAt.value;
  const selected = focus.selectedPlace.value;
  const isElsewhere = selected && !focus.cursor.value && !listing.value?.runsFrom(selected).length;
  return (
    <section class="pane source-pane">
      <header class="pane-header">
        <h2 class="pane-title" title={file}>
          <Icon name="file" />
          <b>{file ? fileName(file) : "Source"}</b>
          <span>{file && shortFolder(file)}</span>
        </h2>
        {isElsewhere && <OpenLine key={selected} place={selected} />}
        {definedAt && definedAt.file !== file && (
          <Button
            title="Show the function's own file"
            onClick={() => focus.showInSource(definedAt)}
          >
            Back to {fileName(definedAt.file)}
          </Button>
        )}
      </header>
      <SourceText file={file} />
    </section>
  );
}
