import type { InlayHintSettings } from '@amdgpu-mir/shared';
import { FAMILIES, pressureOf } from '../analysis/pressure.ts';
import type { MachineFunction } from '../mir/machine-function.ts';
import type { MachineOperand } from '../mir/operand.ts';
import type { ParsedInstr } from '../mir/parsed-instr.ts';
import type { RegisterCounts } from '../mir/register-budget.ts';
import type { Decoded } from '../target/immediates/index.ts';
import type { FunctionContext } from '../rules/rule.ts';
import { ITEMS_PER_STEP, type Steps } from '../support/in-steps.ts';
import { resumable } from '../support/resumable.ts';
import type { LineRange, Position } from '../text/source.ts';
import type { MirDocument, PlacedFunction } from '../workspace/document.ts';
import { instructionsBetween, numberedOperands, opcodeOf, operandsOf } from './cursor.ts';
import { meaningsOf } from './immediates.ts';
import { stallHints } from './stall-hints.ts';

export interface InlayHint {
  readonly position: Position;
  readonly label: string;
  /** A name stands before its operand, and a meaning after it. */
  readonly role: 'name' | 'meaning';
  readonly tooltip?: string;
}

interface Hint extends Omit<InlayHint, 'position'> {
  readonly column: number;
}

/** As wide as a digit, and no editor trims it. */
const FIGURE_SPACE = '\u2007';

/** `lines` counts within the file. */
export function* inlayHints(
  document: MirDocument,
  placed: PlacedFunction,
  lines: LineRange,
  settings: InlayHintSettings,
): Steps<InlayHint[]> {
  const context = document.contextOf(placed);
  const { fn } = context;
  if (settings.registerPressure) yield* resumable(() => pressureOf(fn));
  const last = Math.min(lines.end, placed.end) - placed.start;
  const all: InlayHint[] = [];
  for (let from = Math.max(0, lines.start - placed.start); from < last; from += ITEMS_PER_STEP) {
    const to = Math.min(last, from + ITEMS_PER_STEP);
    // Assembly spells its operands out.
    const own = (fn.info.isAssembly ? [] : instructionsBetween(fn, from, to)).flatMap(({ line, operation }) =>
      hintsOf(document, context, operation, settings).map((hint) => ({ ...hint, line })),
    );
    const stalls = settings.stalls ? yield* stallHints(context, placed.start, from, to) : [];
    const hints = (settings.registerPressure ? pressureHints(fn, from, to) : []).concat(
      own,
      stalls.map((hint) => ({ ...hint, role: 'meaning' })),
    );
    for (const { line, column, ...rest } of hints.sort((a, b) => a.line - b.line || a.column - b.column))
      all.push({ position: { line: placed.start + line, character: column }, ...rest });
    yield;
  }
  return all;
}

/** They stand before the instructions, where they can be read down the page, and after a label. */
function pressureHints(fn: MachineFunction, first: number, end: number): (Hint & { line: number })[] {
  const pressure = pressureOf(fn);
  const families = FAMILIES.filter((family) => family !== 'agpr' || pressure.peak.agpr > 0);
  const labelOf = (live: RegisterCounts): string =>
    families
      .map(
        (family) => `${String(live[family]).padStart(String(pressure.peak[family]).length, FIGURE_SPACE)}${family[0]}`,
      )
      .join(' ');
  // A macro's call gets one hint, for its last instruction.
  const lastOfCalls = instructionsBetween(fn, first, end).filter(
    ({ origin, line }, at, all) => !origin.callSite || all[at + 1]?.line !== line,
  );
  const labelled = fn.blocks.filter(({ line, label }) => label?.end && first <= line && line < end);
  return [
    ...labelled.map((block) => {
      const { line } = block;
      return {
        line,
        column: fn.lines[line]!.trimEnd().length,
        label: labelOf(pressure.after(block, 0)),
        role: 'meaning' as const,
      };
    }),
    ...lastOfCalls.map(({ line, operation, origin, block, index }) => {
      const column = origin.callSite ? fn.lines[line]!.search(/\S/) : operation.start;
      return { line, column, label: labelOf(pressure.after(block, index + 1)), role: 'name' as const };
    }),
  ];
}

function hintsOf(
  document: MirDocument,
  context: FunctionContext,
  operation: ParsedInstr,
  settings: InlayHintSettings,
): Hint[] {
  const hints: Hint[] = [];
  const meanings = meaningsOf(document, context, operation);
  for (const [operand, decoded] of meanings) {
    if (!settings[decoded.kind] || !isWorthShowing(operation, operand, decoded)) meanings.delete(operand);
    else hints.push({ column: operation.spanOf(operand).end, label: decoded.text, role: 'meaning' });
  }
  if (settings.operandNames !== 'off') {
    const infos = opcodeOf(operation)?.operands ?? [];
    for (const [position, operand] of numberedOperands(operation)) {
      const name = infos[position]?.name;
      const isWanted = settings.operandNames === 'all' || (operand.kind === 'immediate' && infos.length > 1);
      if (!name || !isWanted || meanings.get(operand)?.text.startsWith(name)) continue;
      hints.push({ column: operation.spanOf(operand).start, label: `${name}:`, role: 'name' });
    }
  }
  for (const operand of settings.registerTuples ? operandsOf(operation) : []) {
    if (operand.kind !== 'physical' || !operand.written.shortName.includes('[')) continue;
    hints.push({ column: operation.spanOf(operand.nameSpan).end, label: operand.written.shortName, role: 'meaning' });
  }
  return hints;
}

/** Not where the text says it already: in a mnemonic, or in a comment of llc's that is still right. */
function isWorthShowing(operation: ParsedInstr, operand: MachineOperand, { kind, text, isDefault }: Decoded): boolean {
  if (isDefault || operand.kind === 'mnemonic' || (operand.kind === 'immediate' && operand.isInWords)) return false;
  const comment =
    kind === 'inlineAsm'
      ? /^\s*\/\*(.*?)\*\//.exec(operation.text.slice(operation.spanOf(operand).end))?.[1]
      : undefined;
  return comment?.replace('attdialect', '').trim().toLowerCase() !== text.toLowerCase();
}
