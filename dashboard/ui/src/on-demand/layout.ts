// Where the boxes and the lines of a dependency graph go.
import { Graph, layout } from "@dagrejs/dagre";

export type Edge = [from: string, to: string];
type Point = { x: number; y: number };
type Size = { width: number; height: number };

/** `others` are drawn even if no edge leads to them. */
export function arrange(edges: Edge[], others: string[], box: Size) {
  const graph = new Graph();
  graph.setGraph({
    rankdir: "LR",
    nodesep: 14,
    edgesep: 10,
    ranksep: 56,
    marginx: 20,
    marginy: 20,
  });
  const slugs = [...new Set([...edges.flat(), ...others])];
  // The layout keeps its nodes in plain objects, where `constructor` is taken.
  const id = (slug: string) => `:${slug}`;
  for (const slug of slugs) graph.setNode(id(slug), { ...box });
  for (const [from, to] of edges) graph.setEdge(id(from), id(to), {});
  layout(graph);
  const center = (slug: string): Point => graph.node(id(slug));
  const side = (slug: string, sign: number) => ({
    x: center(slug).x + (sign * box.width) / 2,
    y: center(slug).y,
  });
  const route = ([from, to]: Edge) => {
    // Every second point is in a column of nodes that the edge has to pass.
    const points: Point[] = graph.edge(id(from), id(to)).points.slice(1, -1);
    const passes = points.filter((_, at) => at % 2);
    const along = passes.flatMap(({ x, y }) =>
      [-1, 1].map((s) => ({ x: x + (s * box.width) / 2, y })),
    );
    return curve([side(from, 1), ...along, side(to, -1)]);
  };
  return {
    size: { width: graph.graph().width, height: graph.graph().height },
    nodes: slugs.map((slug) => ({
      slug,
      left: side(slug, -1).x,
      top: center(slug).y - box.height / 2,
    })),
    lines: edges.map((edge) => ({ edge, path: route(edge) })),
  };
}

function curve(points: Point[]): string {
  const step = ({ x, y }: Point, at: number) => {
    const last = points[at - 1];
    if (!last) return `M${x} ${y}`;
    const middle = (last.x + x) / 2;
    return `C${middle} ${last.y} ${middle} ${y} ${x - 6} ${y}H${x}`;
  };
  return points.map(step).join("");
}
