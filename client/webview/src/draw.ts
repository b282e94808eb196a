import type { Graph, GraphBlock } from '@amdgpu-mir/shared';
import { BLOCK_HEIGHT, shortened, type Layout, type Point } from './layout.ts';
import { classes, element } from './page.ts';

export interface Marks {
  /** The place of the block that holds the cursor. */
  readonly current: number;
  /** The places of the blocks along a hazard. */
  readonly path: readonly number[];
}

export function draw(graph: Graph, layout: Layout, { current, path }: Marks, jump: (line: number) => void): SVGElement {
  const arrow = element('marker', {
    id: 'arrow',
    viewBox: '0 0 8 8',
    refX: 8,
    refY: 4,
    markerWidth: 8,
    markerHeight: 8,
    markerUnits: 'userSpaceOnUse',
    orient: 'auto',
  });
  arrow.append(element('path', { d: 'M0 0L8 4L0 8z' }));
  const edges = layout.edges.map(({ from, to, isBackEdge, points }) => {
    const isOnPath = path.some((place, step) => place === from && path[step + 1] === to);
    const d = from === to ? selfLoop(layout.boxes.get(from)!) : curve(points);
    return element('path', {
      class: classes('edge', isBackEdge && 'back', isOnPath && 'on-path'),
      d,
      'marker-end': 'url(#arrow)',
    });
  });
  const blocks = Array.from(layout.boxes, ([place, { x, y, width }]) => {
    const block = graph.blocks[place]!;
    const [worst] = block.findings;
    const group = element('g', {
      class: classes(
        'block',
        worst?.severity,
        !block.isReachable && 'unreachable',
        place === current && 'current',
        path.includes(place) && 'on-path',
      ),
      transform: `translate(${x} ${y})`,
      tabindex: 0,
      role: 'link',
    });
    group.append(
      element(
        'title',
        {},
        [block.label, ...block.findings.slice(0, 10).map(({ line, message }) => `Line ${line + 1}: ${message}`)].join(
          '\n',
        ),
      ),
      element('rect', { x: -width / 2, y: -BLOCK_HEIGHT / 2, width, height: BLOCK_HEIGHT, rx: 4 }),
      element('text', { class: 'label', y: -3 }, shortened(block.label)),
      element('text', { class: 'note', y: 13 }, noteOf(block)),
    );
    const go = (): void => jump((worst ?? block).line);
    group.addEventListener('click', go);
    group.addEventListener('keydown', ({ key }) => key === 'Enter' && go());
    return group;
  });
  const picture = element('svg', { viewBox: `0 0 ${layout.width} ${layout.height}` });
  picture.append(arrow, ...edges, ...blocks);
  return picture;
}

function noteOf({ findings, isReachable, instructionCount }: GraphBlock): string {
  const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
  if (!isReachable) return 'unreachable';
  return findings.length > 0 ? counted(findings.length, 'finding') : counted(instructionCount, 'instruction');
}

function curve([start, ...rest]: readonly Point[]): string {
  const segments = rest.slice(0, -1).map((point, index) => {
    const next = rest[index + 1]!;
    const end = index === rest.length - 2 ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x} ${point.y} ${end.x} ${end.y}`;
  });
  return `M${start!.x} ${start!.y}${segments.join('')}`;
}

function selfLoop({ x, y, width }: Point & { width: number }): string {
  return `M${x + width / 2} ${y + 10}c30 10 30 -30 0 -20`;
}
