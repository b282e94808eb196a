// Makes a `.mir` test of a dump, with a RUN line for the pass that ran next.
import type { MachineInstr } from '../../mir/machine-function.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { MirDocument } from '../document.ts';
import { applyFixes } from '../fix-all.ts';
import { finish } from '../steps.ts';
import { headerFor } from './extract-header.ts';
import { moduleFor, selectedIrOf } from './extract-ir.ts';
import { maskOfCall } from './extract-mask.ts';
import { contextOfDump } from './first-appearance.ts';
import type { PassDump } from './history.ts';

export type Extracted = { readonly text: string } | { readonly refusal: string };

/** What llc prints and cannot read back. */
const UNREADABLE = ['syntax/missing-implicit-operand'];
const METADATA =
  /, (?:![\w.]+|debug-location|pcsections|mmra|heap-alloc-marker) (?:![\w]+|<0x\w+>)| debug-location !\d+/g;
const IR_VALUE = /(?: (?:from|into|on) %ir\.(?:"[^"]*"|[\w.$-]+|<badref>))(?: [+-] \d+)?/g;
/** A RUN line is run by a shell, and these words come from the log. */
const SHELL_WORD = /^[\w.,:+-]+$/;

export function extractTest(document: MirDocument, dump: PassDump): Extracted {
  if (!dump.placed) return { refusal: 'This is a dump of IR; only machine code makes a .mir test' };
  const context = contextOfDump(dump);
  const { fn, hasGpu, ir } = context;
  if (fn.info.isExcerpt) return { refusal: 'This dump is incomplete' };
  if (!hasGpu) return { refusal: 'Nothing names the GPU of this dump; choose one first' };
  if (dump.code.some((line) => /^(?:Constant Pool|Jump Tables):/.test(line)))
    return { refusal: 'A dump with a constant pool or jump tables cannot be extracted' };

  const hasIr = selectedIrOf(dump) !== undefined;
  const first = fn.blocks[0]?.line ?? dump.lines.length;
  const instructions = new Map(fn.instructions.map((each) => [each.line, each]));
  const code = dump.lines.flatMap((line, at) => {
    const instruction = instructions.get(at);
    if (at < first || line === '' || instruction?.opcode.isDebug || line.includes('<cfi directive>')) return [];
    const spelt = instruction?.opcode.isInlineAsm
      ? withFlagsInNumbers(line, instruction)
      : line.replace(/<regmask[^>]*>/, (mask) =>
          instruction ? maskOfCall(instruction, dump, document.passDumps) : mask,
        );
    const text = asMirLine(spelt, hasIr);
    return at > first && text.startsWith('bb.') ? ['', text] : [text];
  });
  const indented = (lines: readonly string[]): string[] => lines.map((line) => line && `  ${line}`);
  const text = [
    runLineOf(dump, context),
    `# From the dump ${dump.title}. A dump has no metadata and little of machineFunctionInfo.`,
    '',
    '--- |',
    ...indented(moduleFor(dump, ir!, hasIr, code)),
    '...',
    '---',
    ...headerFor(context, dump.name, dump.lines.slice(0, first), code),
    'body: |',
    ...indented(code),
    '...',
    '',
  ].join('\n');
  const test = new MirDocument(text, [document.release], { ...document.settings, only: UNREADABLE, severity: {} });
  finish(applyFixes(test, ({ code: found }) => UNREADABLE.includes(found)));
  return { text: test.source.toString() };
}

/** Undefined for a log's last dump. */
function nextPassOf({ banner, next }: PassDump): string | undefined {
  return banner.isBefore ? banner.pass : next?.banner.pass;
}

function runLineOf(dump: PassDump, { target, subtargets, settings }: FunctionContext): string {
  const { module } = dump.placed!.part.surroundings;
  const [command] = subtargets[0]!.commands;
  const waveSize = target.waveSizes.length > 1 && `+wavefrontsize${target.waveSize}`;
  const options = {
    mtriple: command?.triple ?? module?.triple ?? 'amdgcn-amd-amdhsa',
    mcpu: target.name,
    mattr: [settings.mattr || command?.mattr, waveSize].filter(Boolean).join(),
    'run-pass': nextPassOf(dump) ?? 'none',
  };
  const words = Object.entries(options).flatMap(([key, value]) => (SHELL_WORD.test(value) ? [`-${key}=${value}`] : []));
  return `# RUN: llc ${words.join(' ')} -verify-machineinstrs -o - %s`;
}

/** The register classes of the operands are left out, since their numbers differ between versions. */
function withFlagsInNumbers(line: string, { operation, opcode }: MachineInstr): string {
  const operands = operation.operands
    .filter(({ kind }) => kind !== 'metadata')
    .map((operand) => (operand.kind === 'immediate' ? String(operand.value) : operation.textOf(operand)));
  if (operation.operands[1]?.kind !== 'immediate') operands.splice(1, 0, '0');
  return `${/^ */.exec(line)![0]}${opcode.name} ${operands.join(', ')}`;
}

function asMirLine(line: string, hasIr: boolean): string {
  const plain = (line.includes('INLINEASM') ? line : line.replace(/;[^"]*?( \{)?$/, '$1'))
    .replace(METADATA, '')
    .replace(/(%stack\.\d+)\.[\w.$-]+/g, '$1')
    .trimEnd();
  if (hasIr) return plain.replace(/ (?:from|into|on) %ir\.<badref>(?: [+-] \d+)?/g, '');
  return plain
    .replace(IR_VALUE, '')
    .replace(/^(bb\.\d+)\.[^\s:]+/, '$1')
    .replace(/ \(%ir-block\.[^,)]*\)|%ir-block\.[^,)]*, /, '');
}
