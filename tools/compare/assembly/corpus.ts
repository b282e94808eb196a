// llc's assembly for finished MIR must give the instructions of that MIR, and no finding; and each instruction of the
// MIR must be printed as llc prints it.
//   corpus.ts FILE.mir...
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { AsmError } from '../../../server/src/frontend/asm/scanner.ts';
import { Assembler } from '../../../server/src/frontend/asm/assembler.ts';
import { printAssembly } from '../../../server/src/frontend/asm/print.ts';
import type { MachineFunction, MachineInstr } from '../../../server/src/mir/machine-function.ts';
import type { MachineOperand } from '../../../server/src/mir/operand.ts';
import type { ParsedInstr } from '../../../server/src/mir/parsed-instr.ts';
import { MirDocument } from '../../../server/src/workspace/document.ts';
import { llcOnMir, outputOf } from '../../llvm.mjs';
import { release, table } from './tables.ts';

/** What MIR knows and the text does not. */
const VARIANTS = /_(?:mac|exact|ec|const|mode|pseudo|term|TIED|sideeffects)(?=_|$)|_(?:two|three)addr/g;
/** llc leaves a source's bit for op_sel_hi set where the instruction has no such list, and op_sel itself unused. */
const UNWRITTEN = /^(?:op_sel|op_sel_hi|neg_lo|neg_hi|swz|IsAsync|old|vdst_in)$/;

function codeOf(fn: MachineFunction): MachineInstr[] {
  const isEmitted = ({ opcode }: MachineInstr): boolean =>
    !opcode.isMeta && !opcode.isBundle && opcode.name !== 'SI_RETURN_TO_EPILOG' && opcode.name !== 'S_CODE_END';
  return fn.instructions.filter(isEmitted);
}

function valueOf(operand: MachineOperand | undefined, name: string, { opcode }: ParsedInstr): string {
  if (operand?.kind === 'physical') return operand.isUndef && opcode.isEXP ? 'off' : operand.register.name;
  if (operand?.kind !== 'immediate') return operand?.kind === 'no-register' ? 'off' : 'symbolic';
  const type = opcode.operands[opcode.operandIndex(name)]?.type ?? '';
  const bits = /^(?:bound_ctrl|clamp|vm|compr|unorm|da|d16|a16|r128|gds)$/.test(name)
    ? 1
    : type.endsWith('64')
      ? 64
      : /(?<!v2\w+)16$/.test(type) || name === 'simm16'
        ? 16
        : 32;
  const unused = name.endsWith('_modifiers') && opcode.isVOP3P && opcode.operandIndex('op_sel_hi') < 0 ? 8n : 0n;
  // A true16 source has its half in its register.
  const half = name.endsWith('_modifiers') && opcode.name.includes('_t16') ? 12n : 0n;
  return String(BigInt.asUintN(bits, BigInt(operand.value)) & ~unused & ~half);
}

function differenceOf(theirs: ParsedInstr, ours: ParsedInstr): string | undefined {
  const [wanted, got] = [theirs, ours].map(({ opcode }) => opcode.name.replace(VARIANTS, ''));
  // These pseudos have other operands than their real opcodes; the comparison of their text covers them.
  if (/^SI_(?:CALL|TCRETURN)|(?<!^V_.*)_t16$/.test(wanted!)) return undefined;
  if (wanted !== got) return `${ours.opcode.name}, not ${theirs.opcode.name}`;
  for (const [position, { name }] of theirs.opcode.operands.entries()) {
    const [a, b] = [theirs, ours].map((each) => valueOf(each.explicit[position], name, each));
    const isSymbolic = theirs.explicit[position]?.kind === 'mnemonic';
    if (a !== b && !isSymbolic && !UNWRITTEN.test(name)) return `${name} is ${b}, not ${a}`;
  }
  return undefined;
}

let wrong = 0;
for (const path of process.argv.slice(2)) {
  const text = readFileSync(path, 'utf8');
  const mir = new MirDocument(text, [release], DEFAULT_SETTINGS);
  const contexts = mir.outline.functions.map((placed) => mir.contextOf(placed));
  const { triple = 'amdgcn', mcpu, mattr = '' } = contexts[0]!.target.spec;
  const flags = [`-mtriple=${triple}`, `-mcpu=${mcpu}`, `-mattr=${mattr}`, '-start-before=branch-relaxation'];
  const assembly = new MirDocument(outputOf(llcOnMir(flags, text)), [release], {
    ...DEFAULT_SETTINGS,
    mcpu: mcpu!,
    mattr,
  });
  const byName = new Map(assembly.outline.functions.map((placed) => [placed.unit.text.name, placed]));
  const problems: string[] = [];
  let count = 0;
  for (const { fn, target } of contexts.filter((each) => !each.fn.opcodes.some(({ isInlineAsm }) => isInlineAsm))) {
    const placed = byName.get(fn.name);
    const [theirs, ours] = [codeOf(fn), placed ? codeOf(assembly.contextOf(placed).fn) : []];
    const assembler = Assembler.get(table, target);
    if (ours.length !== theirs.length) problems.push(`${fn.name}: ${ours.length} instructions, not ${theirs.length}`);
    for (const [at, { operation }] of ours.length === theirs.length ? theirs.entries() : []) {
      const own = ours[at]!.operation;
      const printed = printAssembly(operation, table, target) ?? 'nothing';
      const reread = assembler.parse(printed.replace(/\/\*.*?\*\//g, ''));
      const plain = (each: ParsedInstr): string | undefined =>
        printAssembly(each, table, target)?.replace(/ \/\*.*?\*\/|\.LBB\w+| op_sel:\S+/g, '');
      const isPrintedRight = !(reread instanceof AsmError) && plain(reread) === plain(own);
      const problem = differenceOf(operation, own) ?? (isPrintedRight ? undefined : `is printed as ${printed}`);
      if (problem) problems.push(`${own.textOf(own)}: ${problem}`);
      count++;
    }
  }
  const alarms = assembly.diagnostics().filter(({ severity }) => severity === 'error' || severity === 'warning');
  problems.push(...alarms.map((each) => `${each.function}: ${each.code}: ${each.message}`));
  console.log(`${basename(path)}: ${count} instructions, ${problems.length} wrong`);
  const step = Math.ceil(problems.length / 10);
  for (const problem of problems.filter((_, at) => at % step === 0)) console.log(`  ${problem}`);
  wrong += problems.length;
}
process.exitCode = Number(wrong > 0);
