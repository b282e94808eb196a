// Where the parts of one version of a file stand.
import type { RunComment } from '../syntax/lit.ts';
import type { IrModule } from '../syntax/llvm-module.ts';
import type { FunctionUnit, Surroundings } from './function-unit.ts';
import type { PlacedSilencer } from './preferences.ts';
import type { Section } from './sections.ts';

/** A function and its place in the file. The lines within it count from `start`. */
export interface PlacedFunction {
  readonly start: number;
  readonly end: number;
  readonly unit: FunctionUnit;
}

export interface Layout {
  readonly functions: readonly PlacedFunction[];
  readonly module: IrModule | undefined;
  /** The line at which the IR's section starts. */
  readonly moduleStart: number;
  readonly moduleEnd: number;
  readonly runComments: readonly RunComment[];
  readonly silencers: readonly PlacedSilencer[];
  /** It is a log of llc's passes, whose functions are dumps. */
  readonly isLog: boolean;
}

export interface Outline extends Layout {
  readonly surroundings: Surroundings;
  /** Why the file is not checked, if it is not AMDGPU MIR. It then has no functions. */
  readonly foreignness: string | undefined;
}

export function layOut(all: readonly Section[]): Layout {
  const trailer = all.findIndex(({ kind }) => kind === 'trailer');
  const sections = trailer < 0 ? all : all.slice(0, trailer);
  // Between its dumps a log holds whatever else llc printed.
  const isLog = sections.some(({ kind }) => kind === 'dump');
  const functions: PlacedFunction[] = [];
  const runComments: RunComment[] = [];
  const silencers: PlacedSilencer[] = [];
  let [start, moduleStart, moduleEnd] = [0, 0, 0];
  let module: IrModule | undefined;
  for (const { kind, lines, unit, directives, module: readModule } of sections) {
    const end = start + lines.length;
    if (unit && isLog === (kind === 'dump')) functions.push({ start, end, unit });
    if (kind === (isLog ? 'ir-dump' : 'module') && !module)
      [module, moduleStart, moduleEnd] = [readModule(), start, end];
    for (const directive of directives) {
      const line = directive.line + start;
      if (directive.kind === 'run') runComments.push({ ...directive, line });
      else silencers.push({ ...directive, line, sectionStart: unit ? start : end });
    }
    start = end;
  }
  return { functions, module, moduleStart, moduleEnd, runComments, silencers, isLog };
}
