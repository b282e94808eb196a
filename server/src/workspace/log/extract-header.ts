// The YAML header of a test that is made from a dump: what the dump says, and what its code shows.
import { isEntryFunction } from '../../mir/calling-convention.ts';
import { PROPERTIES } from '../../mir/function-info.ts';
import { instructionsWith, type MachineFunction } from '../../mir/machine-function.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { oneOf } from '../../target/names.ts';
import { AddressSpace } from '../../target/si-defines.ts';

const FRAME_OBJECT =
  /^\s*fi#(-?\d+): (?:id=(\d+) )?(?:(dead)|(variable sized)|size=(\d+))(?:, align=(\d+))?(?:, fixed)?(?:, at location \[SP([+-]\d+)?\])?/;
const FIRST_RESOURCE = '$sgpr0_sgpr1_sgpr2_sgpr3';
const LAST_RESOURCE = '$sgpr96_sgpr97_sgpr98_sgpr99';
const SGPR_SPILL_STACK_ID = '1';
const writesInactiveLanes = oneOf(
  'V_WRITELANE_B32 SI_SPILL_S32_TO_VGPR SI_SPILL_WWM_V32_RESTORE SI_SPILL_WWM_AV32_RESTORE',
);

/** `preamble` is what the dump has above its blocks. */
export function headerFor(
  context: FunctionContext,
  name: string,
  preamble: readonly string[],
  code: readonly string[],
): string[] {
  const { info } = context.fn;
  const text = code.join('\n');
  const liveIns = preamble.find((line) => line.startsWith('Function Live Ins:')) ?? '';
  const mentioned = new Set(text.match(/%\d+\b/g));
  const hasCalls = context.fn.opcodes.some(({ isCall, isReturn }) => isCall && !isReturn);
  return [
    `name: '${name.replaceAll("'", "''")}'`,
    ...PROPERTIES.filter((key) => info[key] || key === 'isSSA' || key === 'noPhis').map(
      (key) => `${key}: ${info[key] ?? false}`,
    ),
    ...listOf(
      'liveins',
      Array.from(liveIns.matchAll(/(\$\w+)(?: in (%\d+))?/g), ([, register, copy]) =>
        copy && mentioned.has(copy) ? `reg: '${register}', virtual-reg: '${copy}'` : `reg: '${register}'`,
      ),
    ),
    ...(hasCalls ? ['frameInfo:', '  adjustsStack: true', '  hasCalls: true'] : []),
    ...frameObjectsOf(preamble, context.fn),
    'machineFunctionInfo:',
    ...functionInfoOf(context, text).map((line) => `  ${line}`),
  ];
}

function listOf(key: string, rows: readonly string[]): string[] {
  return rows.length === 0 ? [] : [`${key}:`, ...rows.map((row) => `  - { ${row} }`)];
}

function frameObjectsOf(preamble: readonly string[], fn: MachineFunction): string[] {
  const objects = preamble.map((line) => FRAME_OBJECT.exec(line)).filter((found) => found !== null);
  const fixedCount = objects.filter(([, index]) => Number(index) < 0).length;
  const spilled = new Set(
    instructionsWith(fn, ({ isSpill }) => isSpill).flatMap(({ operation }) =>
      operation.operands.flatMap((operand) => (operand.kind === 'stack' ? operand.number : [])),
    ),
  );
  const [fixed, stack]: [string[], string[]] = [[], []];
  for (const [, index, id, isDead, isVariable, size, alignment, offset] of objects) {
    if (isDead) continue;
    const isFixed = Number(index) < 0;
    const fields = [
      `id: ${Number(index) + (isFixed ? fixedCount : 0)}`,
      isVariable ? 'type: variable-sized' : `${spilled.has(Number(index)) ? 'type: spill-slot, ' : ''}size: ${size}`,
      `alignment: ${alignment}`,
      offset && `offset: ${Number(offset)}`,
      id === SGPR_SPILL_STACK_ID && 'stack-id: sgpr-spill',
    ];
    (isFixed ? fixed : stack).push(fields.filter(Boolean).join(', '));
  }
  return [...listOf('fixedStack', fixed), ...listOf('stack', stack)];
}

/** A dump is silent on SIMachineFunctionInfo, so these are the calling convention's registers. */
function functionInfoOf({ fn, ir, target }: FunctionContext, text: string): string[] {
  const isEntry = isEntryFunction(ir);
  const written = instructionsWith(fn, writesInactiveLanes).flatMap(({ operation }) => operation.results);
  const renamable = new Set(text.match(/(?<=renamable )\$\w+/g));
  const mayBeReserved = (register: string): boolean => text.includes(register) && !renamable.has(register);
  const wholeWave = [...new Set(written.flatMap(({ register }) => (register.file === 'vgpr' ? String(register) : [])))]
    .filter(mayBeReserved)
    .map((register) => `'${register}'`);
  const hasResource = !target.has('architected-flat-scratch') && !target.has('enable-flat-scratch');
  const needsScratch =
    /%(?:fixed-)?stack\.|addrspace 5/.test(text) || fn.opcodes.some(({ name }) => name === 'SI_CALL');
  const usesScratch = needsScratch && !text.includes('$private_rsrc_reg');
  const inUse = instructionsWith(fn, ({ isMUBUF }) => isMUBUF)
    .filter(({ operation }) => operation.memory.some(({ addressSpace }) => addressSpace === AddressSpace.private))
    .flatMap(({ operation }) => operation.physical('srsrc')?.register.toString() ?? [])[0];
  const ofEntry = usesScratch ? (inUse ?? [LAST_RESOURCE, FIRST_RESOURCE].find(mayBeReserved)) : undefined;
  const scratch = isEntry ? ofEntry : FIRST_RESOURCE;
  return [
    `isEntryFunction: ${isEntry}`,
    ...(hasResource && scratch ? [`scratchRSrcReg: '${scratch}'`] : []),
    "stackPtrOffsetReg: '$sgpr32'",
    ...(isEntry ? [] : ["frameOffsetReg: '$sgpr33'"]),
    ...(wholeWave.length > 0 ? [`wwmReservedRegs: [ ${wholeWave.join(', ')} ]`] : []),
  ];
}
