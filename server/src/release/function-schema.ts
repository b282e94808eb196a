// The YAML keys of a machine function.
import { isIn, type Lifetime } from './lifetime.ts';

export type Schema =
  | { readonly kind: 'boolean' | 'unsigned' | 'integer' | 'string' }
  | { readonly kind: 'alignment'; readonly takesZero: boolean }
  | { readonly kind: 'choice'; readonly choices: readonly string[] }
  /** `$name`. With `className`, one of that class or the placeholder. */
  | {
      readonly kind: 'physical';
      readonly mayBeEmpty?: boolean;
      readonly className?: string;
      readonly placeholder?: string;
    }
  | { readonly kind: 'virtual' | 'register-class' | 'frame-index' | 'block' | 'metadata' }
  | { readonly kind: 'sequence'; readonly item: Schema }
  | MappingSchema;

export interface MappingSchema {
  readonly kind: 'mapping';
  /** In the order in which llc prints them. */
  readonly keys: ReadonlyMap<string, Schema>;
  readonly required: readonly string[];
  /** Of the keys that only some releases have, those that this one lacks too. */
  readonly lifetimes: ReadonlyMap<string, Lifetime>;
}

const boolean: Schema = { kind: 'boolean' };
const unsigned: Schema = { kind: 'unsigned' };
const integer: Schema = { kind: 'integer' };
const string: Schema = { kind: 'string' };
const metadata: Schema = { kind: 'metadata' };
const block: Schema = { kind: 'block' };
const physical: Schema = { kind: 'physical' };
const optionalPhysical: Schema = { kind: 'physical', mayBeEmpty: true };
const alignment: Schema = { kind: 'alignment', takesZero: false };
const optionalAlignment: Schema = { kind: 'alignment', takesZero: true };

const choice = (choices: string): Schema => ({ kind: 'choice', choices: choices.split(' ') });
const list = (item: Schema): Schema => ({ kind: 'sequence', item });

/** A key may hold several names that share a schema. */
function mapping(groups: Record<string, Schema | [Schema, Lifetime]>, ...required: readonly string[]): MappingSchema {
  const keys = new Map<string, Schema>();
  const lifetimes = new Map<string, Lifetime>();
  for (const [names, value] of Object.entries(groups))
    for (const name of names.split(' ')) {
      keys.set(name, Array.isArray(value) ? value[0] : value);
      if (Array.isArray(value)) lifetimes.set(name, value[1]);
    }
  return { kind: 'mapping', keys, required, lifetimes };
}

function record(groups: Record<string, Schema>): MappingSchema {
  return mapping(groups, ...Object.keys(groups).flatMap((names) => names.split(' ')));
}

const argument = (className: string): Schema =>
  mapping({ reg: { kind: 'physical', className }, 'offset mask': unsigned });
const DEBUG_INFO = 'debug-info-variable debug-info-expression debug-info-location';
const stackObject: Record<string, Schema> = {
  offset: integer,
  size: unsigned,
  alignment: optionalAlignment,
  'stack-id': choice('default sgpr-spill noalloc'),
  'callee-saved-register': optionalPhysical,
  'callee-saved-restored': boolean,
  [DEBUG_INFO]: metadata,
};

const frameInfo = mapping({
  'isFrameAddressTaken isReturnAddressTaken hasStackMap hasPatchPoint': boolean,
  stackSize: unsigned,
  offsetAdjustment: integer,
  maxAlignment: unsigned,
  'adjustsStack hasCalls': boolean,
  framePointerPolicy: [choice('none non-leaf all reserved non-leaf-no-reserve'), { since: 23 }],
  'stackProtector functionContext': string,
  'maxCallFrameSize cvBytesOfCalleeSavedRegisters': unsigned,
  'hasOpaqueSPAdjustment hasVAStart hasMustTailInVarArgFunc hasTailCall isCalleeSavedInfoValid': boolean,
  localFrameSize: unsigned,
  'savePoint restorePoint': list(mapping({ point: block, registers: list(physical) }, 'point')),
});

const argumentInfo = mapping({
  privateSegmentBuffer: argument('sgpr_128'),
  'dispatchPtr queuePtr kernargSegmentPtr dispatchID flatScratchInit': argument('sreg_64'),
  'privateSegmentSize firstKernArgPreloadReg workGroupIDX workGroupIDY workGroupIDZ': argument('sgpr_32'),
  'workGroupInfo LDSKernelId privateSegmentWaveByteOffset': argument('sgpr_32'),
  'implicitArgPtr implicitBufferPtr': argument('sreg_64'),
  'workItemIDX workItemIDY workItemIDZ': argument('vgpr_32'),
});

const machineFunctionInfo = mapping({
  explicitKernArgSize: unsigned,
  maxKernArgAlign: alignment,
  'ldsSize gdsSize': unsigned,
  dynLDSAlign: alignment,
  'isEntryFunction isChainFunction': boolean,
  noSignedZerosFPMath: [boolean, { until: 23 }],
  'memoryBound waveLimiter hasSpilledSGPRs hasSpilledVGPRs': boolean,
  'numWaveDispatchSGPRs numWaveDispatchVGPRs': unsigned,
  scratchRSrcReg: { kind: 'physical', className: 'sgpr_128', placeholder: 'private_rsrc_reg' },
  frameOffsetReg: { kind: 'physical', className: 'sgpr_32', placeholder: 'fp_reg' },
  stackPtrOffsetReg: { kind: 'physical', className: 'sgpr_32', placeholder: 'sp_reg' },
  bytesInStackArgArea: unsigned,
  returnsVoid: boolean,
  argumentInfo,
  'psInputAddr psInputEnable maxMemoryClusterDWords': unsigned,
  mode: mapping({
    'ieee dx10-clamp fp32-input-denormals fp32-output-denormals': boolean,
    'fp64-fp16-input-denormals fp64-fp16-output-denormals': boolean,
  }),
  'highBitsOf32BitAddress occupancy': unsigned,
  'spillPhysVGPRs wwmReservedRegs': list(physical),
  scavengeFI: { kind: 'frame-index' },
  'vgprForAGPRCopy sgprForEXECCopy longBranchReservedReg': optionalPhysical,
  hasInitWholeWave: boolean,
  'dynamicVGPRBlockSize scratchReservedForDynamicVGPRs numKernargPreloadSGPRs': unsigned,
  isWholeWaveFunction: boolean,
  minNumAGPRs: [unsigned, { since: 23 }],
});

/** With the keys of every release. */
export const ANY_FUNCTION: MappingSchema = mapping(
  {
    name: string,
    alignment: optionalAlignment,
    'exposesReturnsTwice legalized regBankSelected selected failedISel tracksRegLiveness hasWinCFI': boolean,
    'noPhis isSSA noVRegs hasFakeUses callsEHReturn callsUnwindInit hasEHContTarget hasEHScopes': boolean,
    'hasEHFunclets isOutlined debugInstrRef failsVerification tracksDebugUserValues': boolean,
    registers: list(
      mapping(
        {
          id: unsigned,
          class: { kind: 'register-class' },
          'preferred-register': string,
          flags: list(choice('WWM_REG')),
          'split-from': [{ kind: 'virtual' }, { since: 23 }],
          'assigned-phys': [optionalPhysical, { since: 23 }],
        },
        'id',
        'class',
      ),
    ),
    liveins: list(mapping({ reg: physical, 'virtual-reg': { kind: 'virtual' } }, 'reg')),
    calleeSavedRegisters: list(physical),
    frameInfo,
    fixedStack: list(
      mapping(
        { id: unsigned, type: choice('default spill-slot'), ...stackObject, 'isImmutable isAliased': boolean },
        'id',
      ),
    ),
    stack: list(
      mapping(
        {
          id: unsigned,
          name: string,
          type: choice('default spill-slot variable-sized'),
          ...stackObject,
          'local-offset': integer,
        },
        'id',
        'size',
      ),
    ),
    entry_values: list(record({ 'entry-value-register': physical, [DEBUG_INFO]: metadata })),
    callSites: list(
      mapping(
        {
          'bb offset': unsigned,
          fwdArgRegs: list(record({ arg: unsigned, reg: physical })),
          calleeTypeIds: list(unsigned),
        },
        'bb',
        'offset',
      ),
    ),
    debugValueSubstitutions: list(record({ 'srcinst srcop dstinst dstop subreg': unsigned })),
    constants: list(
      mapping({ id: unsigned, value: string, alignment: optionalAlignment, isTargetSpecific: boolean }, 'id'),
    ),
    machineFunctionInfo,
    jumpTable: mapping(
      {
        kind: choice(
          'block-address gp-rel64-block-address gp-rel32-block-address label-difference32 label-difference64 inline custom32',
        ),
        entries: list(mapping({ id: unsigned, blocks: list(block) }, 'id')),
      },
      'kind',
    ),
    machineMetadataNodes: list(string),
    calledGlobals: list(record({ 'bb offset': unsigned, callee: string, flags: unsigned })),
    'prefetch-targets': [list(string), { since: 23 }],
    body: string,
  },
  'name',
);

export function functionSchemaOf(major: number): MappingSchema {
  const narrow = (schema: Schema): Schema => {
    if (schema.kind === 'sequence') return list(narrow(schema.item));
    if (schema.kind !== 'mapping') return schema;
    const kept = [...schema.keys].filter(([name]) => isIn(major, schema.lifetimes.get(name) ?? {}));
    return { ...schema, keys: new Map(kept.map(([name, inner]) => [name, narrow(inner)])) };
  };
  return narrow(ANY_FUNCTION) as MappingSchema;
}
