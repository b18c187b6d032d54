const PATHS = {
  right: "M6 4l4 4-4 4",
  down: "M4 6l4 4 4-4",
  up: "M4 10l4-4 4 4",
  close: "M4 4l8 8M12 4l-8 8",
  check: "M3 8.5l3.2 3L13 4.5",
  plus: "M3.5 8h9M8 3.5v9",
  minus: "M3.5 8h9",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  graph: "M5.5 2h5v3.5h-5zM1.5 10.5h5V14h-5zM9.5 10.5h5V14h-5zM7 5.5l-3 5M9 5.5l3 5",
  size: "M2 2.5h12v11H2zM8.5 2.5v11M8.5 8.5H14M11.5 8.5v5",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  search: "M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.4 10.4l3.1 3.1",
  file: "M4 2h5l3.5 3.5V14H4zM9 2v3.5h3.5",
  copy: "M5.5 5.5h8v8h-8zM10.5 3.5v-1h-8v8h1",
  compare: "M2 3h12v10H2zM8 3v10M4 8h2M10 8h2M11 7v2",
  source: "M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5",
  timer: "M8 4a5 5 0 100 10A5 5 0 008 4zM8 6.5V9l1.5 1M6.5 1.8h3",
  flame:
    "M8 1.8c.5 2.7 4.3 4.3 4.3 8a4.3 4.3 0 01-8.6 0c0-1.4.7-2.5 1.6-3.3.2 1 .7 1.5 1.3 1.7C6.4 6 6.5 3.5 8 1.8z",
  warning: "M8 2.2L14.3 13H1.7zM8 6.5v3M8 11.2v.1",
  help: "M8 1.7a6.3 6.3 0 100 12.6A6.3 6.3 0 008 1.7zM6.2 6.4a1.8 1.8 0 113 1.3c-.7.5-1.2.8-1.2 1.6M8 11.3v.1",
  system: "M2 3h12v8H2zM6 13.5h4",
  light:
    "M8 5.3a2.7 2.7 0 100 5.4 2.7 2.7 0 000-5.4zM8 1.5v1.2M8 13.3v1.2M1.5 8h1.2M13.3 8h1.2M3.4 3.4l.8.8M11.8 11.8l.8.8M3.4 12.6l.8-.8M11.8 4.2l.8-.8",
  dark: "M13.5 9.5A5.8 5.8 0 016.5 2.5a5.8 5.8 0 107 7z",
} as const;

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
