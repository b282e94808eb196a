// The immediate of S_DELAY_ALU: what the next instruction depends on, how far on a second one is, and its dependence.

const DEPENDENCES = [
  'NO_DEP',
  'VALU_DEP_1',
  'VALU_DEP_2',
  'VALU_DEP_3',
  'VALU_DEP_4',
  'TRANS32_DEP_1',
  'TRANS32_DEP_2',
  'TRANS32_DEP_3',
  'FMA_ACCUM_CYCLE_1',
  'SALU_CYCLE_1',
  'SALU_CYCLE_2',
  'SALU_CYCLE_3',
];
const SKIPS = ['SAME', 'NEXT', 'SKIP_1', 'SKIP_2', 'SKIP_3', 'SKIP_4'];

/** Undefined when a field holds a value that has no meaning. */
export function formatDelayAlu(value: number): string | undefined {
  const fields = [
    ['instid0', DEPENDENCES, value & 15],
    ['instskip', SKIPS, (value >> 4) & 7],
    ['instid1', DEPENDENCES, (value >> 7) & 15],
  ] as const;
  if (fields.some(([, names, code]) => code >= names.length)) return undefined;
  const words = fields.filter(([, , code]) => code > 0).map(([field, names, code]) => `${field}(${names[code]})`);
  return words.join(' | ') || 'instid0(NO_DEP)';
}

/** The value of MIR's spelling, such as `.id0_VALU_DEP_1_skip_NEXT_id1_SALU_CYCLE_1`. */
export function valueOfDelayMnemonic(text: string): number | undefined {
  const parts = /^\.id0_(\w+?)(?:_skip_(\w+?)_id1_(\w+))?$/.exec(text);
  if (!parts) return undefined;
  // MIR has its own names for two of the codes.
  const dependence = (name: string): number =>
    name === 'NONE' ? 0 : DEPENDENCES.indexOf(name === 'SALU_CYCLE_0' ? 'FMA_ACCUM_CYCLE_1' : name);
  const [first, skip, second] = [
    dependence(parts[1]!),
    SKIPS.indexOf(parts[2] ?? 'SAME'),
    dependence(parts[3] ?? 'NONE'),
  ];
  return Math.min(first, skip, second) < 0 ? undefined : first | (skip << 4) | (second << 7);
}
