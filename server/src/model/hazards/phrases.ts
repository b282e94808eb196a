import type { MachineBasicBlock } from '../../mir/machine-function.ts';
import type { Register } from '../../target/register.ts';
import type { Unconfirmed } from './hazard.ts';
import type { Hit } from './search.ts';

const MOST_BLOCKS_NAMED = 6;

/** Ends an explanation whose numbers are in the generated tables. */
export const SEE_TABLES = 'The numbers are in `docs/matrix-hazards.md`.';

export const ACO = "Mesa's ACO, aco_insert_NOPs.cpp";
export const ACO_NOTES = "Mesa's ACO, README-ISA.md";
export const WAIT_STATE_TABLES = 'The ISA manuals of Vega and CDNA1 to CDNA4, "Manually Inserted Wait States"';

export const ONLY_IN_MESA: Unconfirmed = { why: 'Mesa works around this, and LLVM does not' };
export const ONLY_IN_MESA_BEFORE_GFX9: Unconfirmed = {
  why: 'Before gfx9 the only source is Mesa',
  gpus: ({ generation }) => generation < 9,
};

/** As the text spells it, but a long tuple in the assembler's short form. */
export function nameOfRegister(register: Register): string {
  return register.bits > 64 ? register.shortName : register.toString();
}

/** " on the path through bb.1, bb.2", or nothing within a block. */
export function describePath(path: readonly MachineBasicBlock[]): string {
  if (path.length < 2) return '';
  if (path.length === 2) return ` on the path from ${path[0]!.name}`;
  const names = path.slice(1, -1).map(({ name }) => name);
  if (names.length > MOST_BLOCKS_NAMED) names.splice(MOST_BLOCKS_NAMED - 1, names.length - MOST_BLOCKS_NAMED, '...');
  return ` on the path through ${names.join(', ')} from ${path[0]!.name}`;
}

export function describeDistance({ distance, planned, path }: Hit): string {
  const present = `it has ${distance - planned}${describePath(path)}`;
  return planned > 0 ? `${present}, and ${distance} once the earlier hazards are fixed` : present;
}
