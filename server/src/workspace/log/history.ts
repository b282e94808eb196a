// Sorts a log's dumps into the history of each function through the passes.
import { bannerOf } from '../../frontend/mir/dump.ts';
import { comparableIr, printedLines } from '../../frontend/mir/dump-text.ts';
import type { Banner } from '../../mir/function-info.ts';
import type { LineRange } from '../../text/source.ts';
import type { Outline, PlacedFunction } from '../outline.ts';
import type { Section } from '../sections.ts';

/** One function as one banner shows it. */
export class PassDump implements LineRange {
  readonly name: string;
  readonly banner: Banner;
  /** Above `start` for IR, whose lines are those of the function alone. */
  readonly bannerLine: number;
  readonly start: number;
  readonly end: number;
  /** Undefined for IR. */
  readonly placed: PlacedFunction | undefined;
  /** A loop or region pass prints only some of the IR's blocks. */
  readonly isPartial: boolean;
  /** All the dumps of its function in one run of the compiler, and its place among them. */
  history: readonly PassDump[] = [];
  index = 0;
  private readonly read: () => readonly string[];
  private known: readonly string[] | undefined;

  constructor(
    facts: Pick<PassDump, 'name' | 'banner' | 'bannerLine' | 'start' | 'end'> &
      Partial<Pick<PassDump, 'placed' | 'isPartial'>>,
    read: () => readonly string[],
  ) {
    this.name = facts.name;
    this.banner = facts.banner;
    this.bannerLine = facts.bannerLine;
    this.start = facts.start;
    this.end = facts.end;
    this.placed = facts.placed;
    this.isPartial = facts.isPartial ?? false;
    this.read = read;
  }

  /** One for each of its lines, without what varies though no pass changed it. Blank where that is all. */
  get lines(): readonly string[] {
    return (this.known ??= this.read());
  }

  get code(): string[] {
    return this.lines.filter(Boolean);
  }

  /** "after postmisched" */
  get title(): string {
    return `${this.banner.isBefore ? 'before' : 'after'} ${this.banner.pass}`;
  }

  /** The nearest whole dump above it in the same language: IR or machine code. */
  get previous(): PassDump | undefined {
    return this.neighbour(-1);
  }

  get next(): PassDump | undefined {
    return this.neighbour(1);
  }

  /** The pass that ran last, if the log says. */
  get madeBy(): string | undefined {
    const { banner } = this.banner.isBefore ? (this.history[this.index - 1] ?? {}) : this;
    return banner?.isBefore === this.banner.isBefore ? banner.pass : undefined;
  }

  /** The dump that shows what its banner's pass did. Of a pass's two dumps, only the second has one. */
  get outcome(): PassDump | undefined {
    if (!this.banner.isBefore) return this;
    return this.next?.banner.isBefore ? this.next : undefined;
  }

  /** Undefined where there is nothing to compare it with. */
  get isChanged(): boolean | undefined {
    const { previous } = this;
    if (!previous) return undefined;
    const [old, now] = [previous.code, this.code];
    return old.length !== now.length || old.some((line, at) => line !== now[at]);
  }

  private neighbour(step: number): PassDump | undefined {
    if (this.isPartial) return undefined;
    let at = this.index + step;
    while (this.history[at]?.isPartial) at += step;
    const other = this.history[at];
    return other && !other.placed === !this.placed ? other : undefined;
  }
}

/** In the order of the text. None for a file without banners. */
export function passDumpsOf(outline: Outline, sections: readonly Section[]): PassDump[] {
  if (!sections.some(({ kind }) => kind === 'dump' || kind === 'ir-dump')) return [];
  const functions = new Map(outline.functions.map((placed) => [placed.start, placed]));
  const dumps: PassDump[] = [];
  let start = 0;
  for (const section of sections) {
    const placed = functions.get(start);
    const { name = '', info } = placed?.unit.text ?? {};
    const end = start + section.lines.length;
    if (info?.banner?.pass)
      dumps.push(
        new PassDump({ name, banner: info.banner, bannerLine: start, start, end, placed }, () =>
          printedLines(section.lines),
        ),
      );
    else if (section.kind === 'ir-dump') for (const each of irDumpsOf(section, start, dumps.at(-1))) dumps.push(each);
    start = end;
  }
  for (const history of historiesOf(dumps)) history.forEach((dump, index) => Object.assign(dump, { history, index }));
  return dumps.filter(({ history }) => history.length > 0);
}

function irDumpsOf(section: Section, start: number, above: PassDump | undefined): PassDump[] {
  const banner = bannerOf(section.lines[0]);
  const { functions, globals } = section.module();
  const defined = [...functions.values()].filter(({ lines }) => lines.length > 1);
  const end = start + section.lines.length;
  if (defined.length > 0) {
    return defined.map(({ name, lines }) => {
      const first = start + globals.get(name)!;
      return new PassDump({ name, banner, bannerLine: start, start: first, end: first + lines.length }, () =>
        comparableIr(lines),
      );
    });
  }
  const lines = section.plainLines();
  if (!above || above.placed || !lines.some((line) => /^\s*(?:br|switch|ret|unreachable)\b/.test(line))) return [];
  return [
    new PassDump({ name: above.name, banner, bannerLine: start, start, end, isPartial: true }, () =>
      comparableIr(lines),
    ),
  ];
}

/** IR that is printed once a function is machine code is left out, unless it starts another run of the compiler. */
function historiesOf(dumps: readonly PassDump[]): PassDump[][] {
  const histories: PassDump[][] = [];
  const open = new Map<string, { history: PassDump[]; laterIr: PassDump[] }>();
  const begin = (name: string, history: PassDump[]): void => {
    histories.push(history);
    open.set(name, { history, laterIr: [] });
  };
  for (const dump of dumps) {
    if (!open.has(dump.name)) begin(dump.name, []);
    const { history, laterIr } = open.get(dump.name)!;
    const last = history.at(-1)?.placed;
    if (!last) history.push(dump);
    else if (!dump.placed) laterIr.push(dump);
    else if (isAnotherRun(last, dump.placed)) begin(dump.name, [...laterIr, dump]);
    else history.push(dump);
    if (dump.placed) laterIr.length = 0;
  }
  return histories;
}

function isAnotherRun(last: PlacedFunction, next: PlacedFunction): boolean {
  const gpuOf = ({ unit, part }: PlacedFunction): string => unit.subtargets(part.surroundings)[0]!.target.key;
  const [was, now] = [last.unit.text.info, next.unit.text.info];
  const goesBack = was.noVRegs === true && now.noVRegs === false;
  return goesBack || last.part.invocation !== next.part.invocation || gpuOf(last) !== gpuOf(next);
}
