// Where the parts of one version of a file are.
import { hasAmdgpuCode } from '@amdgpu-mir/shared';
import type { Misplaced } from '../rules/syntax/framing.ts';
import { parseRunLines, type RunComment } from '../frontend/mir/lit.ts';
import { delimiterOn } from '../frontend/mir/log.ts';
import { isFunctionKey, isTrailerTitle, partNamedBy } from '../frontend/mir/sections.ts';
import type { LineRange } from '../text/source.ts';
import { isAmdgcn } from '../target/triple.ts';
import type { FunctionUnit } from './function-unit.ts';
import { LogReader, PlacedIr, type Invocation } from './log-reader.ts';
import type { PlacedSilencer } from './preferences.ts';
import { perSection, type Section } from './sections.ts';

/** A function and its place in the file. The lines within it count from `start`. */
export interface PlacedUnit extends LineRange {
  readonly unit: FunctionUnit;
}

/**
 * Functions that share their IR and commands. Most files are one part. Others have one for each file that
 * `split-file` writes, each of Triton's dumps, or each IR in a log.
 */
export interface Part {
  readonly start: number;
  readonly units: PlacedUnit[];
  ir: PlacedIr | undefined;
  /** The file that `split-file` makes of it. */
  readonly name?: string | undefined;
  /** Set when its functions are dumps. */
  readonly invocation?: Invocation;
}

export interface Layout {
  /** At least one. */
  readonly parts: readonly Part[];
  readonly runComments: readonly RunComment[];
  readonly silencers: readonly PlacedSilencer[];
  readonly misplaced: readonly Misplaced[];
  /** Some dumps are left out, as another target's. */
  readonly hasForeignDumps: boolean;
}

export function layOut(sections: readonly Section[]): Layout {
  const runComments: RunComment[] = [];
  const silencers: PlacedSilencer[] = [];
  const starts: number[] = [];
  let start = 0;
  for (const { lines, unit, directives } of sections) {
    const end = start + lines.length;
    for (const directive of directives) {
      const line = directive.line + start;
      if (directive.kind === 'run') runComments.push({ ...directive, line });
      else silencers.push({ ...directive, line, sectionStart: unit ? start : end });
    }
    starts.push(start);
    start = end;
  }
  const cutter = new PartCutter(sections, runComments);
  sections.forEach((section, index) => cutter.add(section, starts[index]!));
  const { misplaced, hasForeignDumps } = cutter;
  const parts = cutter.parts.filter(({ units, ir }) => units.length > 0 || ir);
  return {
    parts: parts.length > 0 ? parts : cutter.parts.slice(0, 1),
    runComments,
    silencers,
    misplaced,
    hasForeignDumps,
  };
}

const hasFunctionKey = perSection(({ lines }) => lines.some((line) => !line.startsWith(' ') && isFunctionKey(line)));
/** Under a log's prefix too, but not in a comment. */
const BODY_OR_LABEL = /^(?:(?:# \||[^#;])*\s)?(?:body\s*:\s*[|>]\S*|bb\.\d\S*(?: \(.*\))?:)\s*$/;
/** The first body or block in a section that is not read as a function. The IR may have such a label too. */
const lineOfCode = perSection(({ lines }) =>
  lines.findIndex(
    (line, index) =>
      (line.includes('bb.') || line.includes('body')) &&
      BODY_OR_LABEL.test(line) &&
      lines.slice(index + 1, index + LINES_TO_CODE).some(hasAmdgpuCode),
  ),
);
const LINES_TO_CODE = 8;
const isOfLog = perSection(({ lines }) => (delimiterOn(lines[0]) ?? delimiterOn(lines.at(-1))) !== undefined);
const bodyOf = ({ unit }: Section): string[] => unit!.text.lines.slice(unit!.text.body.start, unit!.text.body.end);
const isAmdgpuDump = perSection((section) => bodyOf(section).some(hasAmdgpuCode));
const namesRegister = perSection((section) => bodyOf(section).some((line) => /[$%]\w/.test(line)));

class PartCutter {
  readonly parts: Part[] = [];
  readonly misplaced: Misplaced[] = [];
  hasForeignDumps = false;
  private readonly isLog: boolean;
  private readonly isSplit: boolean;
  private readonly log: LogReader | undefined;
  /** Where MIR's documents go. */
  private part: Part;
  /** The trailer that the text is in. */
  private trailer: { kind: 'trailer'; line: number; start: number; end: number } | undefined;

  constructor(sections: readonly Section[], runComments: readonly RunComment[]) {
    this.isLog = sections.some((each) => each.kind === 'ir-dump' || (each.kind === 'dump' && isOfLog(each)));
    this.log = this.isLog || sections.some(({ kind }) => kind === 'dump') ? new LogReader() : undefined;
    this.isSplit =
      runComments.some(({ command }) => command.includes('split-file')) &&
      parseRunLines(runComments).some(({ commands }) =>
        commands.some(({ words }) => /split-file/.test(words[0]!.text)),
      );
    this.part = this.open({ start: 0 });
  }

  add(section: Section, start: number): void {
    const { kind, lines, unit } = section;
    const name = this.isSplit ? partNamedBy(lines[0]!) : undefined;
    if (name !== undefined) this.part = this.open({ start, name });
    if (kind === 'module') this.addModule(section, start);
    else if (kind === 'dump') this.addDump(section, start);
    else if (kind === 'function' && (!this.mayHoldOtherText() || hasFunctionKey(section))) {
      this.trailer = undefined;
      this.part.units.push({ start, end: start + lines.length, unit: unit! });
    } else this.addOtherText(section, start);
  }

  private open(facts: Pick<Part, 'start' | 'name' | 'invocation'>, ir?: PlacedIr): Part {
    this.parts.push({ ...facts, units: [], ir });
    return this.parts.at(-1)!;
  }

  /** Between its dumps a log holds whatever else was printed, and `split-file` writes any kind of file. */
  private mayHoldOtherText(): boolean {
    return this.isLog || this.trailer !== undefined || (this.isSplit && !this.part.name?.endsWith('.mir'));
  }

  private hasMir(): boolean {
    return this.part.ir !== undefined || this.part.units.length > 0;
  }

  private addModule(section: Section, start: number): void {
    if (this.hasMir()) {
      if (!this.isLog) this.misplaced.push({ kind: 'module', line: start });
      this.part = this.open({ start, name: this.part.name });
    }
    this.trailer = undefined;
    this.part.ir = new PlacedIr(section, start);
    this.noteUnread(section, start);
  }

  private addDump(section: Section, start: number): void {
    const { name, info, body } = section.unit!.text;
    const log = this.log!;
    // Code without a title may have its command above it, and a dump that is cut short has the crash's below.
    const isPasted = !isOfLog(section);
    const isBelowText = delimiterOn(section.lines[0]) === undefined;
    if (isBelowText) log.read(section, start);
    const [ir, { invocation }] = [log.irOf(name), log];
    if (!isBelowText && info.isExcerpt) log.read(section, start);
    if (isPasted && !this.mayHoldOtherText() && this.hasMir())
      this.misplaced.push({ kind: 'code', line: start + body.start });
    this.trailer = undefined;

    const isOurs = (module = ir?.module): boolean =>
      module?.triple !== undefined && isAmdgcn(module.triple) && module.functions.has(name) && !namesRegister(section);
    if (!isAmdgpuDump(section) && !isOurs()) {
      this.hasForeignDumps ||= namesRegister(section);
      return;
    }
    const last = this.parts.at(-1)!;
    const isSame = last.invocation === invocation && last.ir === ir && last.name === this.part.name;
    const part = isSame ? last : this.open({ start, name: this.part.name, invocation }, ir);
    part.units.push({ start, end: start + section.lines.length, unit: section.unit! });
  }

  private addOtherText(section: Section, start: number): void {
    const { kind, lines } = section;
    this.log?.read(section, start);
    if (kind === 'comments' && !this.isLog) return;
    if (kind === 'trailer') {
      this.trailer = { kind, line: start + lines.findIndex(isTrailerTitle), start, end: start };
      this.misplaced.push(this.trailer);
      this.part = this.open({ start, name: this.part.name });
    }
    if (this.trailer && kind !== 'ir-dump' && kind !== 'comments') {
      // The RUN lines of a file that follows are not the trailer's.
      const own = section.directives[0]?.line ?? lines.length;
      this.trailer.end = start + own;
    }
    this.noteUnread(section, start);
  }

  private noteUnread(section: Section, start: number): void {
    // What a test expects, in a part of its own, is not code to check.
    const line =
      this.isSplit && section.kind !== 'module' && !this.part.name?.endsWith('.mir') ? -1 : lineOfCode(section);
    if (line >= 0) this.misplaced.push({ kind: 'unread', line: start + line });
  }
}
