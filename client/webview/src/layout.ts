import type { Graph } from '@amdgpu-mir/shared';
import { Graph as Dagre, layout } from '@dagrejs/dagre';

export const BLOCK_HEIGHT = 42;
/** The layout takes seconds beyond this, and nobody reads that many. */
export const MOST_BLOCKS = 600;
const CHARACTER_WIDTH = 7.4;
const LONGEST_LABEL = 28;

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Layout {
  readonly width: number;
  readonly height: number;
  /** The centres, by the blocks' places. */
  readonly boxes: ReadonlyMap<number, Point & { readonly width: number }>;
  readonly edges: readonly { from: number; to: number; isBackEdge: boolean; points: readonly Point[] }[];
}

export function shortened(label: string): string {
  return label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label;
}

let last: { shape: string; layout: Layout } | undefined;

/** Of the blocks from place `first` on. Most edits leave the shape alone, and then cost no layout. */
export function layOut(graph: Graph, first: number): Layout {
  const blocks = graph.blocks.slice(first, first + MOST_BLOCKS);
  const shape = JSON.stringify([first, blocks.map(({ label, edges }) => [label, edges])]);
  if (last?.shape === shape) return last.layout;

  const dagre = new Dagre({ multigraph: true }).setGraph({
    nodesep: 24,
    ranksep: 30,
    marginx: 12,
    marginy: 12,
    ranker: 'tight-tree',
  });
  for (const [offset, { label }] of blocks.entries()) {
    const width = Math.max(120, 20 + CHARACTER_WIDTH * shortened(label).length);
    dagre.setNode(String(first + offset), { width, height: BLOCK_HEIGHT });
  }
  const edges = blocks
    .flatMap((block, offset) => block.edges.map((edge) => ({ ...edge, from: first + offset })))
    .filter(({ to }) => dagre.hasNode(String(to)));
  // The library would break cycles at any edge, and tangle the rest. The order of the text shows which lead back.
  const downwards = ({ from, to }: { from: number; to: number }): { v: string; w: string; name: string } => ({
    v: String(Math.min(from, to)),
    w: String(Math.max(from, to)),
    name: String(from < to),
  });
  for (const edge of edges) dagre.setEdge(downwards(edge), {});
  layout(dagre);
  const { width, height } = dagre.graph() as Pick<Layout, 'width' | 'height'>;
  const result: Layout = {
    width,
    height,
    boxes: new Map(dagre.nodes().map((place) => [Number(place), dagre.node(place) as Point & { width: number }])),
    edges: edges.map((edge) => {
      const { points } = dagre.edge(downwards(edge)) as { points: Point[] };
      return { ...edge, points: edge.from < edge.to ? points : points.toReversed() };
    }),
  };
  last = { shape, layout: result };
  return result;
}
