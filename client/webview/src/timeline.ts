import type { Timeline, ViewUpdate } from '@amdgpu-mir/shared';
import { drawTimeline, LABEL_WIDTH } from './draw-timeline.ts';
import { find, host } from './page.ts';

const ZOOM_STEP = 1.6;
const MOST_ZOOM = 100;
const MARGIN = 24;
const canvas = find('main');

let shown: ViewUpdate<Timeline> | undefined;
/** 1 fits the panel's width. */
let zoom = 1;

function show(update: ViewUpdate<Timeline>): void {
  const hasMoved = update.line !== shown?.line;
  shown = update;
  find('h1').textContent = update.answer?.title ?? '';
  find('p').textContent = update.answer?.summary ?? 'Put the cursor in a block.';
  redraw(hasMoved);
}

function redraw(revealsCursor: boolean): void {
  if (!shown?.answer?.issues.length) return canvas.replaceChildren();
  const { scrollLeft, scrollTop } = canvas;
  const width = zoom * Math.max(100, canvas.clientWidth - LABEL_WIDTH - MARGIN);
  canvas.replaceChildren(...drawTimeline(shown.answer, shown.line, width, (line) => host.postMessage(line)));
  canvas.scrollTo(scrollLeft, scrollTop);
  if (revealsCursor && zoom > 1)
    document.querySelector('.cursor')?.scrollIntoView({ block: 'nearest', inline: 'center' });
}

function zoomTo(to: number): void {
  zoom = Math.min(MOST_ZOOM, Math.max(1, to));
  redraw(true);
}

find('#smaller').addEventListener('click', () => zoomTo(zoom / ZOOM_STEP));
find('#larger').addEventListener('click', () => zoomTo(zoom * ZOOM_STEP));
find('#fit').addEventListener('click', () => zoomTo(1));
window.addEventListener('resize', () => redraw(false));
window.addEventListener('message', ({ data }: MessageEvent<ViewUpdate<Timeline>>) => show(data));
host.postMessage(null);
