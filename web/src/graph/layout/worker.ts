/** Lays out a graph. This is a script of its own, which is fetched only when a graph is shown. */
import { placeRegion } from "./places";
import { rankRegion } from "./ranks";
import { cutIntoRegions } from "./regions";
import { rectangleOf, routeEdges } from "./routes";
import type { Layout, Problem } from "./types";

function layOut(problem: Problem): Layout {
  const { root, loops, boxes, edges } = cutIntoRegions(problem);
  const innerFirst = [root, ...loops].reverse();
  innerFirst.forEach(rankRegion);
  innerFirst.forEach(placeRegion);
  return {
    width: root.node.width,
    height: root.node.height,
    boxes: boxes.map(rectangleOf),
    loops: loops.map(({ node, parent = root }) => rectangleOf({ node, region: parent })),
    routes: routeEdges(edges),
  };
}

addEventListener("message", ({ data }: MessageEvent<Problem>) => postMessage(layOut(data)));
