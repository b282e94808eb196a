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

  const dagre = new Dagre().setGraph({ nodesep: 24, ranksep: 30, marginx: 12, marginy: 12, ranker: 'tight-tree' });
  for (const [offset, { label }] of blocks.entries()) {
    const width = Math.max(120, 20 + CHARACTER_WIDTH * shortened(label).length);
    dagre.setNode(String(first + offset), { width, height: BLOCK_HEIGHT });
  }
  const edges = blocks
    .flatMap((block, offset) => block.edges.map((edge) => ({ ...edge, from: first + offset })))
    .filter(({ to }) => dagre.hasNode(String(to)));
  for (const { from, to } of edges) dagre.setEdge(String(from), String(to), {});
  layout(dagre);
  const { width, height } = dagre.graph() as Pick<Layout, 'width' | 'height'>;
  const result: Layout = {
    width,
    height,
    boxes: new Map(dagre.nodes().map((place) => [Number(place), dagre.node(place) as Point & { width: number }])),
    edges: edges.map((edge) => ({
      ...edge,
      ...(dagre.edge(String(edge.from), String(edge.to)) as { points: Point[] }),
    })),
  };
  last = { shape, layout: result };
  return result;
}
