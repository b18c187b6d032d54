import { render } from "preact";
import { App } from "./App";
import { listenForShortcuts } from "./shortcuts";
import { keepPlace } from "./state/bookmarks";
import { watchForChanges } from "./state/input";
import { openFirstFunction } from "./state/start";
import "./styles/main.css";

render(<App />, document.body);
listenForShortcuts();
openFirstFunction();
keepPlace();
void watchForChanges();
