// Follows a log from the top, to give each dump the nearest IR and command line.
import type { RunComment } from '../frontend/mir/lit.ts';
import type { IrFunction, IrModule } from '../ir/module.ts';
import type { LogCommand } from '../frontend/mir/log.ts';
import { parseLlcCommands } from '../frontend/mir/run-lines.ts';
import { perObject } from '../support/memoize.ts';
import type { LineRange } from '../text/source.ts';
import { isAmdgcn } from '../target/triple.ts';
import { perSection, type Section } from './sections.ts';

/** IR and its place in the file. */
export class PlacedIr implements LineRange {
  readonly start: number;
  readonly end: number;
  /** For a log's dump of single functions, the module dumped before it, which has their triple and attributes. */
  readonly whole: PlacedIr | undefined;
  private readonly section: Section;

  constructor(section: Section, start: number, whole?: PlacedIr) {
    this.section = section;
    this.start = start;
    this.end = start + section.lines.length;
    this.whole = whole;
  }

  /** Without a log's prefixes. The first is line `start`. */
  get lines(): readonly string[] {
    return this.section.plainLines();
  }

  /** The same object for as long as the text is the same. */
  get module(): IrModule {
    const own = this.section.module();
    if (!this.whole) return own;
    const whole = this.whole.module;
    if (completed.get(own)?.whole !== whole) completed.set(own, { whole, module: complete(own, whole) });
    return completed.get(own)!.module;
  }
}

const completed = new WeakMap<IrModule, { whole: IrModule; module: IrModule }>();

/** By name: the numbers of attribute groups change from pass to pass. */
function complete(own: IrModule, whole: IrModule): IrModule {
  const functions = Array.from(own.functions, ([name, ir]): [string, IrFunction] => {
    const { attributes, lacksAttributes } = whole.functions.get(name) ?? ir;
    return [name, { ...ir, attributes, lacksAttributes }];
  });
  return { ...own, triple: whole.triple, functions: new Map(functions) };
}

const isWholeModule = perSection(({ lines }) =>
  lines.some((line) => /; ModuleID = |target triple = "|attributes #\d+ = /.test(line)),
);

/** Whether a command names the one GPU of its dumps; undefined if it compiles nothing. */
const namesOneGpu = perObject((command: LogCommand): boolean | undefined => {
  const compiling = parseLlcCommands(command.comments).filter(
    ({ mcpu, triple, paths }) => mcpu ?? triple ?? paths.some((path) => /\.(?:ll|bc|mir)$/.test(path)),
  );
  const [first] = compiling;
  return first && compiling.length === 1 && first.mcpu !== undefined && isAmdgcn(first.triple);
});

/** Shared by the dumps that one command made. A crash gives its command only after them. */
export interface Invocation {
  /** Empty unless the command names one GPU. */
  comments: readonly RunComment[];
}

export class LogReader {
  invocation: Invocation = { comments: [] };
  private whole: PlacedIr | undefined;
  /** The dumps of single functions since then, the latest of each. */
  private readonly latest = new Map<string, PlacedIr>();

  /** Takes in what a section shows for the dumps below it. */
  read(section: Section, start: number): void {
    if (section.kind === 'ir-dump' && isWholeModule(section)) this.restart(new PlacedIr(section, start));
    else if (section.kind === 'ir-dump') {
      const ir = new PlacedIr(section, start, this.whole);
      for (const name of section.module().functions.keys()) this.latest.set(name, ir);
    }
    for (const command of section.logCommands()) {
      const isNamed = namesOneGpu(command);
      if (isNamed === undefined) continue;
      const comments = isNamed ? command.comments.map((each) => ({ ...each, line: each.line + start })) : [];
      if (command.followsDumps && this.invocation.comments.length === 0) this.invocation.comments = comments;
      this.invocation = { comments: command.followsDumps ? [] : comments };
      this.restart(undefined);
    }
  }

  irOf(name: string): PlacedIr | undefined {
    return this.latest.get(name) ?? this.whole;
  }

  private restart(whole: PlacedIr | undefined): void {
    this.whole = whole;
    this.latest.clear();
  }
}
