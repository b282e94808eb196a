import type { Timeline, TimelineIssue } from '@amdgpu-mir/shared';
import { classes, element } from './page.ts';

export const LABEL_WIDTH = 76;
const PIPES = ['Matrix', 'VALU', 'SALU', 'LDS', 'VMEM', 'SMEM', 'Export', 'Branch'];
const [AXIS_HEIGHT, BAR_HEIGHT, ROW_HEIGHT, LANE_GAP, PRESSURE_HEIGHT] = [20, 16, 7, 10, 56];
/** Further accesses of one pipe start again at the first row. */
const MOST_ROWS = 24;
const PIXELS_PER_TICK = 70;
const PIXELS_PER_CHARACTER = 6.5;
const LEGEND = {
  'stall wait': 'counter wait',
  'stall pipe': 'pipe busy',
  'stall dependence': 'ALU result',
  'stall nop': 'NOPs',
  flight: 'access in flight',
  slack: 'done, until its wait',
};

/** The lanes' names, the lanes, and a legend. `width` is that of the lanes, in pixels. */
export function drawTimeline(timeline: Timeline, line: number, width: number, jump: (line: number) => void): Element[] {
  const { issues } = timeline;
  const chart = new Chart(timeline, width, jump);
  chart.addStalls(issues.filter(({ stall }) => stall));
  for (const pipe of PIPES) {
    const own = issues.filter((issue) => issue.pipe === pipe && issue.busy > 0);
    if (own.length > 0) chart.addPipe(pipe, own);
  }
  chart.addPressure('VGPRs', 0);
  chart.addPressure('SGPRs', 1);
  const lanes = document.createElement('div');
  lanes.className = 'lanes';
  lanes.append(...chart.finish(line));
  return [lanes, legend()];
}

class Chart {
  private readonly timeline: Timeline;
  private readonly width: number;
  private readonly jump: (line: number) => void;
  private readonly first: number;
  private readonly end: number;
  private readonly names = element('svg', { class: 'names', width: LABEL_WIDTH });
  private readonly body = element('svg', { class: 'chart' });
  private top = AXIS_HEIGHT;

  constructor(timeline: Timeline, width: number, jump: (line: number) => void) {
    const { issues, period } = timeline;
    this.timeline = timeline;
    this.width = width;
    this.jump = jump;
    this.first = period ? 0 : stallStartOf(issues[0]!);
    this.end = period ?? Math.max(this.first + 1, ...issues.map(({ start, busy }) => start + busy));
  }

  addStalls(stalled: readonly TimelineIssue[]): void {
    const top = this.addLane('Stalls', BAR_HEIGHT);
    for (const issue of stalled) {
      const { cycles, cause, message } = issue.stall!;
      const kind = cause === 'counter-full' ? 'wait' : cause;
      const bar = this.bar(`stall ${kind}`, stallStartOf(issue), issue.start, top, BAR_HEIGHT);
      this.addLink(issue, `stalls for ${cycles} cycles: ${message}`, [
        bar,
        ...this.caption(String(cycles), stallStartOf(issue), cycles, top),
      ]);
    }
  }

  addPipe(pipe: string, own: readonly TimelineIssue[]): void {
    const rows = Math.min(MOST_ROWS, own.filter(({ access }) => access).length);
    const top = this.addLane(pipe, Math.max(BAR_HEIGHT, rows * ROW_HEIGHT));
    let row = 0;
    for (const issue of own) {
      const { start, busy, access, isPredicted } = issue;
      const name = classes('issue', pipe.toLowerCase(), isPredicted && 'predicted');
      if (!access) {
        this.addLink(issue, `issues at cycle ${start}`, [this.bar(name, start, start + busy, top, BAR_HEIGHT)]);
        continue;
      }
      const y = top + ROW_HEIGHT * (row++ % MOST_ROWS);
      const { done, awaited = done } = access;
      this.addLink(
        issue,
        `issues at cycle ${start}, is done at ${done}${access.awaited ? ` and waited for at ${awaited}` : ''}`,
        [
          ...this.wrapped('slack', done, awaited, y + 2, 1),
          ...this.wrapped('flight', start, done, y, ROW_HEIGHT - 2),
          this.bar(name, start, start + busy, y, ROW_HEIGHT - 2),
        ],
      );
    }
  }

  /** The scale starts at 0. */
  addPressure(name: string, which: 0 | 1): void {
    const { issues } = this.timeline;
    const peak = Math.max(...issues.map(({ live }) => live[which]));
    const height = which === 0 ? PRESSURE_HEIGHT : PRESSURE_HEIGHT / 2;
    const top = this.addLane(name, height);
    this.names.append(element('text', { class: 'note', x: LABEL_WIDTH - 8, y: top + 25 }, `peak ${peak}`));
    const levelOf = ({ live }: TimelineIssue): number => top + height * (1 - live[which] / (peak || 1));
    const steps = issues.map((issue) => `H${this.x(issue.start)}V${levelOf(issue)}`).join('');
    const d = `M0 ${top + height}V${levelOf(issues[0]!)}${steps}H${this.width}V${top + height}z`;
    this.body.append(element('path', { class: 'pressure', d }));
  }

  finish(line: number): SVGElement[] {
    const { names, body, top: height } = this;
    const wanted = ((this.end - this.first) * PIXELS_PER_TICK) / this.width;
    const unit = 10 ** Math.floor(Math.log10(Math.max(1, wanted)));
    const step = unit * ([1, 2, 5].find((factor) => factor * unit >= wanted) ?? 10);
    for (let cycle = Math.ceil(this.first / step) * step; cycle < this.end; cycle += step) {
      const x = this.x(cycle);
      body.prepend(
        element('line', { class: 'grid', x1: x, x2: x, y1: 4, y2: height }),
        element('text', { class: 'note', x: x + 3, y: 12 }, String(cycle)),
      );
    }
    const here = this.timeline.issues.filter((issue) => issue.line === line);
    const last = here.at(-1);
    if (last)
      body.append(
        this.bar('cursor', stallStartOf(here[0]!), last.start + last.busy, AXIS_HEIGHT, height - AXIS_HEIGHT),
      );
    names.append(element('text', { class: 'note', x: LABEL_WIDTH - 8, y: 12 }, 'cycle'));
    names.setAttribute('height', String(height));
    body.setAttribute('height', String(height));
    body.setAttribute('width', String(this.width + 1));
    return [names, body];
  }

  /** Gives the top of its bars. */
  private addLane(name: string, height: number): number {
    const top = this.top + LANE_GAP / 2;
    this.body.append(element('line', { class: 'grid', x1: 0, x2: this.width, y1: this.top, y2: this.top }));
    this.names.append(element('text', { class: 'lane', x: LABEL_WIDTH - 8, y: top + 12 }, name));
    this.top += height + LANE_GAP;
    return top;
  }

  private addLink(issue: TimelineIssue, words: string, shapes: readonly SVGElement[]): void {
    const group = element('g', { class: 'link' });
    const title = element(
      'title',
      {},
      `Line ${issue.line + 1}: ${issue.opcode}${issue.isPredicted ? ', which llc will insert,' : ''} ${words}`,
    );
    group.append(title, ...shapes);
    group.addEventListener('click', () => this.jump(issue.line));
    this.body.append(group);
  }

  /** What reaches into a loop's next trip goes on from the left. */
  private wrapped(name: string, from: number, to: number, y: number, height: number): SVGElement[] {
    const { period } = this.timeline;
    return (period ? [0, period] : [0])
      .filter((shift) => from < to && from - shift < this.end && to - shift > this.first)
      .map((shift) => this.bar(name, from - shift, to - shift, y, height));
  }

  private bar(name: string, from: number, to: number, y: number, height: number): SVGElement {
    const [x, room] = [this.x(from), this.x(to) - this.x(from)];
    // Where there is room, a gap tells neighbours apart.
    return element('rect', { class: name, x, y, width: room > 4 ? room - 1 : Math.max(1, room), height });
  }

  private caption(text: string, from: number, cycles: number, top: number): SVGElement[] {
    const fits = this.x(from + cycles) - this.x(from) > PIXELS_PER_CHARACTER * text.length + 4;
    return fits ? [element('text', { class: 'caption', x: this.x(from + cycles / 2), y: top + 12 }, text)] : [];
  }

  private x(cycle: number): number {
    return (this.width * (Math.min(this.end, Math.max(this.first, cycle)) - this.first)) / (this.end - this.first);
  }
}

function stallStartOf({ start, stall }: TimelineIssue): number {
  return start - (stall?.cycles ?? 0);
}

function legend(): HTMLElement {
  const list = document.createElement('ul');
  for (const [name, meaning] of Object.entries({ ...LEGEND, 'issue salu predicted': 'llc will insert it' })) {
    const swatch = element('svg', { width: 14, height: 10 });
    const height = name === 'slack' ? 1 : 10;
    swatch.append(element('rect', { class: name, y: 5 - height / 2, width: 14, height }));
    list.appendChild(document.createElement('li')).append(swatch, meaning);
  }
  return list;
}
