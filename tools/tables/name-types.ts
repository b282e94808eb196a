// The text of server/tables/names.d.ts.
import type { Isa } from '../../server/src/target/isa.ts';

/** The real opcodes, five in six of all, are left out: they would slow the compiler, and rules know them by flags. */
export function nameTypes(isas: readonly Isa[]): string {
  const union = (type: string, names: readonly string[]): string =>
    `export type ${type} =${[...new Set(names)].sort().reduce((text, name) => `${text}\n  | '${name}'`, '')};\n`;
  const pseudos = isas.flatMap((isa) => isa.opcodeNames().filter((name) => isa.opcode(name)!.isPseudo));
  const features = isas.flatMap((isa) => isa.featureNames());
  return [
    '// Generated from the tables beside it by `npm run tables:names`.\n',
    union('FeatureName', features),
    union('OpcodeName', pseudos),
  ].join('\n');
}
