import { fileName, sentence } from "../base/text";
import { input } from "../state/input";
import { isSidebarOver } from "../state/layout";
import { Button } from "../widgets/controls";

export function TitleBar() {
  const info = input.data.value;
  return (
    <header class="title-bar">
      <span class="sidebar-toggle">
        <Button
          title="Functions and trace"
          icon="menu"
          onClick={() => {
            isSidebarOver.value = !isSidebarOver.value;
          }}
        />
      </span>
      <svg class="logo" viewBox="0 0 16 16" aria-hidden="true">
        <path d="M2 3h8" />
        <path d="M4 8h10" />
        <path d="M2 13h10" />
      </svg>
      <h1>Strata</h1>
      <span class="input-name" title={info && `${sentence(info.kind)}: ${info.path}`}>
        {info && fileName(info.path)}
      </span>
    </header>
  );
}
