import type { Graph, ViewUpdate } from '@amdgpu-mir/shared';
import { draw } from './draw.ts';
import { layOut, MOST_BLOCKS, type Layout } from './layout.ts';
import { find, host } from './page.ts';

const ZOOM_STEP = 1.3;
const canvas = find('main');

let layout: Layout | undefined;
let scale = 1;
/** The place of the first block drawn. */
let first = 0;
let followed = '';

function show({ answer: graph, line }: ViewUpdate<Graph>): void {
  find('h1').textContent = graph?.name ?? '';
  if (!graph?.blocks.length) {
    find('p').textContent = 'There are no blocks here.';
    return canvas.replaceChildren();
  }
  const { blocks } = graph;
  const current = blocks.findLastIndex((block) => block.line <= line);
  if (blocks.length <= MOST_BLOCKS) first = 0;
  else if (current < first || current >= first + MOST_BLOCKS) first = Math.max(0, current - MOST_BLOCKS / 2);
  const findings = blocks[current]?.findings ?? [];
  const finding = findings.find((each) => each.line === line) ?? findings.find(({ path }) => path.length > 0);
  const part = blocks.length > MOST_BLOCKS ? `At most ${MOST_BLOCKS} of its ${blocks.length} blocks are drawn.` : '';
  find('p').textContent = finding?.message ?? part;

  layout = layOut(graph, first);
  canvas.replaceChildren(draw(graph, layout, { current, path: finding?.path ?? [] }, (to) => host.postMessage(to)));
  resize(scale);
  // An edit within the block must not undo the user's scrolling.
  if (followed !== `${graph.name} ${current}`) revealCurrent();
  followed = `${graph.name} ${current}`;
}

function resize(to: number): void {
  scale = Math.min(3, Math.max(0.02, to));
  canvas.firstElementChild?.setAttribute('width', String(layout!.width * scale));
  canvas.firstElementChild?.setAttribute('height', String(layout!.height * scale));
}

function revealCurrent(): void {
  (document.querySelector('.current') ?? document.querySelector('.block'))?.scrollIntoView({
    block: 'center',
    inline: 'center',
  });
}

function zoom(to: number): void {
  resize(to);
  revealCurrent();
}

find('#smaller').addEventListener('click', () => zoom(scale / ZOOM_STEP));
find('#larger').addEventListener('click', () => zoom(scale * ZOOM_STEP));
find('#fit').addEventListener('click', () => {
  if (layout) zoom(Math.min(1, canvas.clientWidth / layout.width, canvas.clientHeight / layout.height));
});
window.addEventListener('message', ({ data }: MessageEvent<ViewUpdate<Graph>>) => show(data));
host.postMessage(null);
