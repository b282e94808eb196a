// The signs that a file is not from the release that it is read as.
import { upgrade } from '../../fixes/upgrade.ts';
import {
  nodeAt,
  scalarAt,
  templateOf,
  type YamlEntry,
  type YamlNode,
  type YamlScalar,
} from '../../frontend/mir/header.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';
import type { MachineFunction } from '../../mir/machine-function.ts';
import { isPrintedByLlc } from '../../mir/pass-traces.ts';
import { perSubtarget } from '../../model/context.ts';
import { SPELLINGS } from '../../release/dialect.ts';
import type { Schema } from '../../release/function-schema.ts';
import type { Lifetime } from '../../release/lifetime.ts';
import type { Release } from '../../release/release.ts';
import { isAmdgpuTriple } from '../../target/triple.ts';
import { rangeOn, type Range, type TextEdit } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import { nearestNames } from '../nearest.ts';
import type { FileCheck, Finding, FunctionCheck, FunctionContext } from '../rule.ts';
import { tritonTrailer } from './framing.ts';

export const otherVersion = defineRule({
  code: 'syntax/other-llvm-version',
  severity: 'info',
  explanation:
    'The file is from an older or newer LLVM than the release that it is read as. The opcodes, operand lists, flags ' +
    'and keys which that release lacks are reported in this one note instead of as errors, and the rest is checked. ' +
    'For an older file, the fix writes what the release expects.',
  source: 'amdgpu-mir',
});

export const notAmdgpu = defineRule({
  code: 'syntax/not-amdgpu-mir',
  severity: 'info',
  explanation: "The file is MIR for another target, or not LLVM's MIR at all, so nothing in it is checked.",
  source: 'amdgpu-mir',
});

/** A spelling that only some releases read. */
interface Sign {
  readonly range: Range;
  readonly what: string;
  /** Undefined when no release that we know has it. */
  readonly lifetime: Lifetime | undefined;
}

function findingOf({ range, what, lifetime }: Sign, { major }: Release, edits?: () => TextEdit[]): Finding {
  if (!lifetime) return { range, message: `${what} is from another LLVM than ${major}`, isWeakSign: true };
  const isNewer = (lifetime.since ?? 0) > major;
  return {
    range,
    message: `${what} is from ${isNewer ? 'a newer' : 'an older'} LLVM than ${major}`,
    fixes: edits && !isNewer ? [{ title: `Rewrite the file in LLVM ${major}'s spelling`, edits }] : [],
  };
}

export const versionOfFunction: FunctionCheck = {
  rules: [otherVersion],
  run(context) {
    const { fn, release } = context;
    const isLacking = (sign: Sign | undefined): boolean => sign !== undefined && !release.has(sign.lifetime!);
    const sign = [oldRegister(fn), oldSavePoint(fn)].find(isLacking) ?? newOperand(context) ?? signOfHeader(context);
    const edits = (): TextEdit[] => upgrade(fn, release);
    if (sign) context.report(otherVersion, findingOf(sign, release, edits));
  },
};

export const versionOfFile: FileCheck = {
  rules: [otherVersion, notAmdgpu, tritonTrailer],
  run(context) {
    const { commands, module, moduleStart, release } = context;
    const lifetime = SPELLINGS.amdgpuTriple;
    const command = commands.find(({ triple }) => isAmdgpuTriple(triple));
    if (release.has(lifetime) || (!command && !isAmdgpuTriple(module?.triple))) return;
    const { lines } = context;
    let line = command?.line ?? moduleStart;
    if (!command) while (!lines[line]!.includes('target triple')) line++;
    const range = rangeOn(line, { start: lines[line]!.search(/\S/), end: lines[line]!.length });
    const what = `The triple ${command?.triple ?? module!.triple!}`;
    context.report(otherVersion, findingOf({ range, what, lifetime }, release));
  },
};

function oldRegister(fn: MachineFunction): Sign | undefined {
  const [what, lifetime] = ["A physical register with '%'", SPELLINGS.percentRegisters];
  for (const instruction of asMir(fn).reader.dialect.percentRegisters ? fn.instructions : []) {
    const operand = instruction.operation.operands.find((each) => each.kind === 'physical');
    if (operand) return { range: instruction.range(operand.nameSpan), what, lifetime };
  }
  return undefined;
}

function oldSavePoint(fn: MachineFunction): Sign | undefined {
  const frame = nodeAt(asMir(fn).header, 'frameInfo');
  const range = frame && nodeAt(templateOf(frame), 'savePoint') && scalarAt(frame, 'savePoint')?.range;
  const isOld = range && /savePoint\s*:\s*['"](?:%bb\.|['"])/.test(fn.lines[range.start.line]!);
  return isOld ? { range, what: "A 'savePoint' that is not a list", lifetime: SPELLINGS.singleSavePoint } : undefined;
}

function newOperand({ fn, release }: FunctionContext): Sign | undefined {
  const lifetime = SPELLINGS.operandsInWords;
  if (!asMir(fn).tally.hasOperandsInWords || release.has(lifetime)) return undefined;
  const instruction = fn.instructions.find(({ operation }) => operation.hasWords)!;
  const operand = instruction.operation.operands.find((each) => each.kind === 'mnemonic' || 'isInWords' in each)!;
  return { range: instruction.range(operand), what: `'${instruction.operation.textOf(operand)}'`, lifetime };
}

const signOfHeader = perSubtarget(signInHeader);

function signInHeader({ fn, release }: FunctionContext): Sign | undefined {
  const keys = [...unknownKeys(asMir(fn).header, release.schema)];
  // People misspell keys, and llc does not.
  const found = keys.find(({ lifetime }) => lifetime) ?? keys.find(({ isTypo }) => !isTypo && isPrintedByLlc(fn));
  return found && { range: found.key.range, what: `The key '${found.key.value}'`, lifetime: found.lifetime };
}

function* unknownKeys(
  node: YamlNode,
  schema: Schema,
): Generator<{ key: YamlScalar; lifetime: Lifetime | undefined; isTypo: boolean }> {
  if (node.kind === 'sequence' && schema.kind === 'sequence' && node.items[0])
    yield* unknownKeys(node.items[0], schema.item);
  if (node.kind !== 'mapping' || schema.kind !== 'mapping') return;
  const isKnown = ({ key, value }: YamlEntry): boolean => value.kind === 'scalar' && schema.keys.has(key.value);
  if (node.template?.entries.every(isKnown)) return;
  for (const { key, value } of node.entries) {
    const inner = schema.keys.get(key.value);
    if (inner && value.kind !== 'scalar') yield* unknownKeys(value, inner);
    if (inner) continue;
    const absent = [...schema.keys.keys()].filter((name) => !nodeAt(node, name));
    yield { key, lifetime: schema.lifetimes.get(key.value), isTypo: nearestNames(key.value, absent).length > 0 };
  }
}
