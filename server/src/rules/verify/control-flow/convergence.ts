import { loopsOf } from '../../../analysis/loops.ts';
import { dominatorsOf } from '../../../analysis/dominators.ts';
import { depthFirstOrder } from '../../../analysis/traversal.ts';
import { virtualRegistersOf } from '../../../analysis/virtual-registers.ts';
import { mayHaveAsmEffect } from '../../../mir/inline-asm.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../../mir/machine-function.ts';
import { ASM_EFFECTS } from '../../../target/inline-asm.ts';
import { defineRule } from '../../define.ts';

const [ENTRY, ANCHOR, LOOP] = ['CONVERGENCECTRL_ENTRY', 'CONVERGENCECTRL_ANCHOR', 'CONVERGENCECTRL_LOOP'] as const;

type Fail = (instruction: MachineInstr, message: string) => void;

/** The tokens that may still be used, innermost first. */
interface Region {
  readonly token: MachineInstr;
  readonly outer: Region | undefined;
  readonly depth: number;
}

export const convergenceControl = defineRule({
  code: 'verify/convergence-control',
  explanation:
    'In a function with convergence tokens, each convergent instruction takes exactly one and no other instruction ' +
    `takes any. Their regions nest, and a token enters a loop only through a \`${LOOP}\` in its header.`,
  source: 'GenericConvergenceVerifierImpl.h',
  needs: ['whole-function', 'verifier', 'virtual-registers'],
  checkFunction({ fn }, report) {
    if (!fn.opcodes.some((opcode) => makesToken({ opcode }))) return;
    if (fn.hasUnknownEdges || fn.blocks.some(({ isBroken }) => isBroken)) return;
    const fail: Fail = (instruction, message) => report({ range: instruction.range(), message });
    for (const block of fn.blocks) checkUses(fn, block, fail);
    checkRegions(fn, fail);
  },
});

function makesToken({ opcode: { name } }: Pick<MachineInstr, 'opcode'>): boolean {
  return name === ENTRY || name === ANCHOR || name === LOOP;
}

function isConvergent({ opcode, operation }: MachineInstr): boolean {
  if (opcode.isInlineAsm) return mayHaveAsmEffect(operation, ASM_EFFECTS.isconvergent);
  return opcode.isConvergent && !operation.flags.some(({ text }) => text === 'noconvergent');
}

/** The instructions that made the tokens which this one reads. */
function tokensOf(fn: MachineFunction, { operation }: MachineInstr): MachineInstr[] {
  return operation.operands.flatMap((operand) => {
    const defs = operand.kind === 'virtual' && !operand.isDef ? virtualRegistersOf(fn).get(operand.name)!.defs : [];
    return defs.length === 1 && makesToken(defs[0]!.instruction) ? [defs[0]!.instruction] : [];
  });
}

function checkUses(fn: MachineFunction, block: MachineBasicBlock, fail: Fail): void {
  let isFirst = true;
  for (const instruction of block.instructions) {
    const { name, isBundle } = instruction.opcode;
    const count = isBundle ? 0 : tokensOf(fn, instruction).length;
    if (!isConvergent(instruction)) {
      if (count > 0) fail(instruction, `${name} is not convergent, so it cannot take a convergence token`);
      continue;
    }
    const wanted = name === ENTRY || name === ANCHOR ? 0 : 1;
    if (count !== wanted) {
      const need = wanted ? 'needs exactly one convergence token in a function that has any' : 'takes no token';
      fail(instruction, `${name} ${need}`);
    } else if (name === ENTRY && block.index > 0) fail(instruction, `${name} belongs in the entry block`);
    else if ((name === ENTRY || name === LOOP) && !isFirst) {
      fail(instruction, `${name} must be the first convergent instruction of its block`);
    }
    isFirst = false;
  }
}

function checkRegions(fn: MachineFunction, fail: Fail): void {
  const entries = new Map<MachineBasicBlock, Region | undefined>();
  for (const block of depthFirstOrder(fn).postorder.toReversed()) {
    let region = entries.get(block);
    for (const instruction of block.instructions) {
      const [token] = tokensOf(fn, instruction);
      if (token) {
        let own = region;
        while (own && own.token !== token) own = own.outer;
        const loop = loopsOf(fn).get(block);
        const isFromOutside = loop && !dominatorsOf(fn).dominates(loop.header, token.block);
        if (!own)
          fail(
            instruction,
            "This token's region is not open here: a use of an outer token has closed it, or a path bypasses it",
          );
        else if (isFromOutside && !(instruction.opcode.name === LOOP && block === loop.header)) {
          fail(
            instruction,
            `A token from outside a loop can be used only by a ${LOOP} in its header, ${loop.header.name}`,
          );
        }
        region = own ?? region;
      }
      if (makesToken(instruction)) region = { token: instruction, outer: region, depth: (region?.depth ?? 0) + 1 };
    }
    for (const next of block.successors)
      entries.set(next, entries.has(next) ? shared(entries.get(next), region) : region);
  }
}

function shared(a: Region | undefined, b: Region | undefined): Region | undefined {
  while (a && b && a !== b) [a, b] = a.depth > b.depth ? [a.outer, b] : [a, b.outer];
  return a && b;
}
