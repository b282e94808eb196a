// Tells text that is not for this tool, which then gets one note instead of an error a line.
import { hasAmdgpuCode } from '@amdgpu-mir/shared';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { LineList } from '../text/line-list.ts';
import { isFunctionKey } from '../frontend/mir/sections.ts';
import { isAmdgcn } from '../target/triple.ts';
import type { Surroundings } from './function-unit.ts';
import type { PlacedUnit } from './layout.ts';

export interface Foreignness {
  /** Completes "This is". */
  readonly what: string;
  /** It is another target's MIR, rather than text of which nothing was understood. */
  readonly isMir: boolean;
}

export const ANOTHER_TARGET: Foreignness = { what: "MIR with another target's opcodes and registers", isMir: true };

/** What people take for MIR, by a line that it has. */
const OTHER_KINDS: readonly (readonly [(line: string) => boolean, string])[] = [
  [(line) => line.includes('\0'), 'binary data or UTF-16 text, not MIR in UTF-8'],
  [
    (line) => /^(?:define|declare) .*@|^target triple = /.test(line),
    "LLVM IR, not the Machine IR that llc's -stop-after=PASS writes",
  ],
  [(line) => /^\s*\.(?:text|globl|section)\b/.test(line), "assembly without AMDGPU's instructions"],
];
const NOT_MIR = "not LLVM's Machine IR, which has a 'name:' and a 'body:' for each function";

/** Why the functions of one part of a file are left alone, if they are. */
export function whyForeign(
  units: readonly PlacedUnit[],
  surroundings: Surroundings,
  lines: LineList,
): Foreignness | undefined {
  const { commands, module, settings } = surroundings;
  const [first] = units;
  const hasLine = (test: (line: string) => boolean): boolean =>
    units.some(({ start, end }) => lines.slice(start, end).some(test));
  // Whatever a triple says, and whatever the first function holds, AMDGPU code is checked.
  const isOurs = (): boolean => hasLine((line) => !/^\s*[#;]/.test(line) && hasAmdgpuCode(line));

  const named = commands.flatMap(({ triple }) => triple ?? []);
  const triples = named.length > 0 ? named : module?.triple ? [module.triple] : [];
  if (first && !module && first.unit.text.name === '' && !hasLine(isFunctionKey)) {
    const what = OTHER_KINDS.find(([test]) => hasLine(test))?.[1] ?? (commands.length === 0 ? NOT_MIR : undefined);
    if (what) return { what, isMir: false };
  }
  if (triples.length > 0 && !triples.some(isAmdgcn))
    return isOurs() ? undefined : { what: `MIR for ${triples[0]}, not for amdgcn`, isMir: true };
  if (!first || triples.length > 0 || settings.mcpu || commands.some(({ mcpu }) => mcpu)) return undefined;
  return hasUnknownNames(first.unit.context(surroundings).fn) && !isOurs() ? ANOTHER_TARGET : undefined;
}

/** One unknown name is a typo. Several are not. */
function hasUnknownNames({ errors }: MachineFunction): boolean {
  return errors.filter(({ item }) => item.code === 'unknown-opcode' || item.code === 'unknown-register').length >= 2;
}
