// What MIR's header and IR would say of a function, from its kernel descriptor and its code.
import { BodyReader } from '../../ir/body-reader.ts';
import { ModuleDefinitions } from '../../ir/definitions.ts';
import type { IrFunction } from '../../ir/module.ts';
import { NO_INFO, type FunctionInfo } from '../../mir/function-info.ts';
import { perObject } from '../../support/memoize.ts';
import { parseTargetId } from '../../target/target-id.ts';
import type { ExpandedFile } from './expander.ts';
import type { FunctionCut, OpcodeLookup } from './functions.ts';
import { evaluate } from './symbols.ts';

/** In wave32 these are `vcc_lo`, one SGPR, and `_b32`. */
const WAVE64_CODE = /\bv_\w+\s.*\bvcc\b|saveexec_b64|\bv_cmp_\w+\s+s\[[^:\]]*:|_b64\s+exec\s*,/i;

export function factsOf(
  file: ExpandedFile,
  cut: FunctionCut,
  opcodeOf: OpcodeLookup,
): { info: FunctionInfo; ir: IrFunction } {
  const { name, statements, descriptor } = cut;
  const mnemonics = new Set(statements.filter(({ kind }) => kind === 'instruction').map((each) => each.name));
  const opcodes = [...mnemonics].flatMap((mnemonic) => opcodeOf(mnemonic) ?? []);
  const jumps = opcodes.some((opcode) => opcode.name === 'S_SETPC_B64');
  const isEntryFunction = descriptor !== undefined || !jumps || opcodes.some((opcode) => opcode.name === 'S_ENDPGM');
  const exports = opcodes.some(({ isEXP }) => isEXP);
  const [vgpr, sgpr, accumOffset] = ['next_free_vgpr', 'next_free_sgpr', 'accum_offset'].map((key) =>
    fieldOf(file, cut, key),
  );
  const info = {
    ...NO_INFO,
    isAssembly: true,
    isEntryFunction,
    hasCalls: opcodes.some(({ isCall }) => isCall),
    isExcerpt: !opcodes.some((opcode) => opcode.isBarrier && opcode.name !== 'S_BRANCH'),
    ldsSize: fieldOf(file, cut, 'group_segment_fixed_size'),
    maxFlatWorkGroupSize: file.declarations.maxFlatWorkGroupSizeOf(name),
    declaredRegisters: { vgpr, sgpr, accumOffset },
  };
  const callingConvention = isEntryFunction
    ? exports
      ? 'amdgpu_ps'
      : 'amdgpu_kernel'
    : exports
      ? 'amdgpu_gfx'
      : 'ccc';
  const attributes = new Map<string, string>();
  if (statements.some(({ text }) => text.includes('SCHED_MODE')))
    attributes.set('amdgpu-expert-scheduling-mode', 'true');
  return {
    info,
    ir: {
      name,
      callingConvention,
      attributes,
      lacksAttributes: true,
      isOfAssembly: true,
      lines: [],
      body: new BodyReader([]),
      definitions: new ModuleDefinitions([]),
    },
  };
}

/** As `-mattr` would have them. The wave size is that of the descriptor, the metadata, or else what the code shows. */
export function featuresOf(file: ExpandedFile, cut: FunctionCut, isWaveSizeChosen: boolean): string {
  const { target, waveSize } = file.declarations;
  const isWave32 = fieldOf(file, cut, 'wavefront_size32');
  const declared = isWave32 === undefined ? waveSize : isWave32 ? 32 : 64;
  const isWave64 = (): boolean => (declared === undefined ? showsWave64(file) : declared === 64);
  const features = [
    parseTargetId(target?.id ?? '').mattr,
    !isWaveSizeChosen && isWave64() && '+wavefrontsize64',
    fieldOf(file, cut, 'workgroup_processor_mode') === 0 && '+cumode',
    fieldOf(file, cut, 'tg_split') === 1 && '+tgsplit',
  ];
  return features.filter(Boolean).join();
}

const showsWave64 = perObject((file: ExpandedFile) => {
  const count = (pattern: RegExp): number => file.statements.filter(({ text }) => pattern.test(text)).length;
  return count(WAVE64_CODE) > count(/\bv_(?:cmp|cndmask)\w+\s.*\bvcc_lo\b|saveexec_b32/i);
});

function fieldOf({ symbols }: ExpandedFile, { descriptor }: FunctionCut, key: string): number | undefined {
  const field = descriptor?.get(key);
  const value = field && evaluate(field.expression, symbols.at(field.index));
  return value === undefined ? undefined : Number(value);
}
