import { render } from "preact";
import { App } from "./App";
import { listenForShortcuts } from "./keyboard/shortcuts";
import { keepPlace } from "./state/bookmarks";
import { watchForChanges } from "./state/input";
import { openFirstFunction } from "./state/start";
import "./styles/main.css";

// The server can answer while the page is first drawn.
void watchForChanges();
render(<App />, document.body);
listenForShortcuts();
openFirstFunction();
keepPlace();
