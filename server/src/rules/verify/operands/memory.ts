// The part after `::`.
import type { Fix } from '../../../fixes/fix.ts';
import type { Opcode } from '../../../target/opcode.ts';
import type { MemoryOperand } from '../../../mir/memory-operand.ts';
import { mayHaveAsmEffect } from '../../../mir/inline-asm.ts';
import { ASM_EFFECTS } from '../../../target/inline-asm.ts';
import { AddressSpace } from '../../../target/si-defines.ts';
import { defineRule } from '../../define.ts';
import type { InstrVerifier } from '../../operation/verifier.ts';
import { Trait } from '../../operation/traits.ts';
import { listOf } from '../../../support/wording.ts';

export const memoryDirection = defineRule({
  code: 'verify/memory-operand-direction',
  explanation: 'A memory operand says `load` on an opcode that cannot load, or `store` on one that cannot store.',
  concerns: ({ isBundle, mayLoad, mayStore }) => !isBundle && !(mayLoad && mayStore),
  traits: Trait.memory,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const mayLoad = opcode.mayLoad || mayHaveAsmEffect(operation, ASM_EFFECTS.mayload);
    const mayStore = opcode.mayStore || mayHaveAsmEffect(operation, ASM_EFFECTS.maystore);
    // The first instruction of a bundle answers for all of it.
    if (operation.opensBundle) return;
    for (const access of operation.memory) {
      const wrong = access.loads && !mayLoad ? 'load' : access.stores && !mayStore ? 'store' : undefined;
      if (!wrong) continue;
      const verb = mayLoad ? 'load' : 'store';
      const fixes = (): Fix[] =>
        mayLoad || mayStore ? [verifier.fix(`Write '${verb}'`, ({ mir }) => mir.setAccess(access, verb))] : [];
      verifier.report(access, `${opcode.name} does not ${wrong}`, { fixes });
    }
  },
});

const SPACES = [
  'flat',
  'global',
  'region',
  'LDS',
  'constant',
  'private',
  '32-bit constant',
  'buffer',
  'buffer',
  'buffer',
];

function reachableSpaces(opcode: Opcode): readonly number[] | undefined {
  if (opcode.isLdsDma || opcode.isGWS) return undefined;
  if (opcode.isDS) return [AddressSpace.local, AddressSpace.region];
  if (opcode.isFlatScratch) return [AddressSpace.private];
  return opcode.isFlatGlobal || opcode.isSMEM ? [1, 4, 6, 7, 8, 9] : undefined;
}

export const memoryMismatch = defineRule({
  code: 'verify/memory-operand-mismatch',
  severity: 'warning',
  certainty: 'documented',
  explanation:
    'A memory operand names an address space that the opcode cannot reach, or fewer bytes than the opcode stores. ' +
    'The scheduler and the wait passes trust it, and may then reorder accesses that overlap.',
  source: 'AMDGPUUsage.rst, "Address Spaces"',
  concerns: (opcode) => reachableSpaces(opcode) !== undefined,
  traits: Trait.memory,
  checkInstr(verifier) {
    const { operation, opcode } = verifier;
    const spaces = reachableSpaces(opcode)!;
    for (const access of operation.memory) {
      const { addressSpace } = access;
      // With none written it is the flat space, which holds the others.
      if (addressSpace === AddressSpace.flat || addressSpace >= SPACES.length || spaces.includes(addressSpace))
        continue;
      const reached = listOf(
        spaces.slice(0, 2).map((space) => SPACES[space]!),
        'or',
      );
      const fixes = (): Fix[] =>
        access.pointer
          ? []
          : [verifier.fix(`Write 'addrspace ${spaces[0]}'`, ({ mir }) => mir.setAddrSpace(access, spaces[0]!))];
      verifier.report(
        access,
        `${opcode.name} reaches ${reached} memory, but address space ${addressSpace} is ${SPACES[addressSpace]}`,
        { fixes },
      );
    }
    if (operation.memory.length === 1) checkSize(verifier, operation.memory[0]!);
  },
});

function checkSize(verifier: InstrVerifier, access: MemoryOperand): void {
  const { operation, opcode } = verifier;
  if (opcode.mayLoad || access.bits === undefined) return;
  // A byte or a short is stored from a whole register, so only wider data tells the size.
  const bits = verifier.bitsOf(operation.named('vdata') ?? operation.named('data0')) ?? 0;
  if (bits <= 32 || access.bits >= bits) return;
  const size = /^\d/.test(access.size.text) ? `${bits / 8}` : `s${bits}`;
  verifier.report(access.size, `${opcode.name} stores ${bits} bits, not ${access.bits}`, {
    fixes: () => [verifier.fix(`Write '${size}'`, ({ mir }) => mir.setSize(access, size))],
  });
}
