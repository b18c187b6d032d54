import { SizePanel } from "../size/SizePanel";
import { LayoutPanel } from "../variables/LayoutPanel";
import { WhyPanel } from "../why/WhyPanel";
import type { Report } from "./state";

export function Dock({ report }: { report: Report }) {
  if (report.kind === "layout") return <LayoutPanel {...report} />;
  return report.kind === "size" ? <SizePanel /> : <WhyPanel />;
}
