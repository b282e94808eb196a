// The signs that a file is not from LLVM 22, and the findings that then prove nothing.
import { upgrade } from '../../fixes/upgrade.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { isPrintedByLlc } from '../../mir/pass-traces.ts';
import { FUNCTION_SCHEMA, type Schema } from '../../frontend/mir/function-schema.ts';
import { nodeAt, scalarAt, type YamlNode, type YamlScalar } from '../../frontend/mir/header.ts';
import { rangeOn, type Range } from '../../text/source.ts';
import { isNewerTriple } from '../../frontend/mir/triple.ts';
import { defineRule } from '../define.ts';
import { nearestNames } from '../nearest.ts';
import type { FileCheck, Finding, FunctionCheck } from '../rule.ts';
import { tritonTrailer } from './framing.ts';

export const otherVersion = defineRule({
  code: 'syntax/other-llvm-version',
  severity: 'info',
  explanation:
    'The file is from an older or newer LLVM than 22. Opcodes, operand lists and keys that 22 lacks then draw this one ' +
    'note instead of errors, and the rest is checked. For an older file, the fix writes what LLVM 22 expects.',
  source: 'amdgpu-mir',
});

export const notAmdgpu = defineRule({
  code: 'syntax/not-amdgpu-mir',
  severity: 'info',
  explanation: "The file is MIR for another target, or not LLVM's MIR at all, so nothing in it is checked.",
  source: 'amdgpu-mir',
});

const KEY_SIGN = 'The key ';

/** A fork of LLVM 22 may add a key and nothing else, so that sign alone does not excuse a misspelt name. */
export function isWeakSign(message: string): boolean {
  return message.startsWith(KEY_SIGN);
}

const sign = (range: Range, what: string, age: string): Finding => ({
  range,
  message: `${what} is from ${age} LLVM than 22`,
});

const oldSign = (fn: MachineFunction, range: Range, what: string): Finding => ({
  ...sign(range, what, 'an older'),
  fixes: [{ title: "Rewrite the file in LLVM 22's spelling", edits: () => upgrade(fn) }],
});

export const versionOfFunction: FunctionCheck = {
  rules: [otherVersion],
  run(context) {
    const { fn } = context;
    const found = fn.banner
      ? undefined
      : (oldRegister(fn) ?? oldSavePoint(fn) ?? newOperand(fn) ?? context.memo(createCache).signOf(fn));
    if (found) context.report(otherVersion, found);
  },
};

export const versionOfFile: FileCheck = {
  rules: [otherVersion, notAmdgpu, tritonTrailer],
  run(context) {
    const { commands, module, moduleStart, lines } = context;
    const command = commands.find(({ triple }) => isNewerTriple(triple));
    if (!command && !isNewerTriple(module?.triple)) return;
    let line = command?.line ?? moduleStart;
    if (!command) while (!lines[line]!.includes('target triple')) line++;
    const range = rangeOn(line, { start: lines[line]!.search(/\S/), end: lines[line]!.length });
    context.report(otherVersion, sign(range, `The triple ${command?.triple ?? module!.triple!}`, 'a newer'));
  },
};

function oldRegister(fn: MachineFunction): Finding | undefined {
  const { reader, instructions } = fn;
  for (const instruction of reader.dialect.percentRegisters ? instructions : []) {
    const operand = instruction.operation.operands.find((each) => each.kind === 'physical');
    if (operand) return oldSign(fn, instruction.range(operand.nameSpan), "A physical register with '%'");
  }
  return undefined;
}

function oldSavePoint(fn: MachineFunction): Finding | undefined {
  const range = scalarAt(fn.header, 'frameInfo', 'savePoint')?.range;
  const isOld = range && /savePoint\s*:\s*['"](?:%bb\.|['"])/.test(fn.lines[range.start.line]!);
  return isOld ? oldSign(fn, range, "A 'savePoint' that is no list") : undefined;
}

function newOperand({ hasOperandsInWords, instructions }: MachineFunction): Finding | undefined {
  const instruction = hasOperandsInWords ? instructions.find(({ operation }) => operation.hasWords) : undefined;
  const operand = instruction?.operation.operands.find((each) => each.kind === 'mnemonic' || 'isInWords' in each);
  return operand && sign(instruction!.range(operand), `'${instruction!.operation.textOf(operand)}'`, 'a newer');
}

/** The header's verdict lasts as long as the header. */
function createCache(): { signOf(fn: MachineFunction): Finding | undefined } {
  let found: [Finding | undefined] | undefined;
  return { signOf: (fn) => (found ??= [signInHeader(fn)])[0] };
}

function signInHeader(fn: MachineFunction): Finding | undefined {
  // People misspell keys, and llc does not.
  const key = isPrintedByLlc(fn) ? unknownKey(fn.header, FUNCTION_SCHEMA) : undefined;
  return key && sign(key.range, `${KEY_SIGN}'${key.value}'`, 'another');
}

function unknownKey(node: YamlNode, schema: Schema): YamlScalar | undefined {
  if (node.kind !== 'mapping' || schema.kind !== 'mapping') return undefined;
  for (const { key, value } of node.entries) {
    const inner = schema.keys.get(key.value);
    const absent = (): string[] => [...schema.keys.keys()].filter((name) => !nodeAt(node, name));
    const found = inner ? unknownKey(value, inner) : nearestNames(key.value, absent()).length === 0 ? key : undefined;
    if (found) return found;
  }
  return undefined;
}
