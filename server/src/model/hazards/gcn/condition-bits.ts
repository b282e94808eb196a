// VCCZ and EXECZ, which say whether VCC and EXEC are zero, follow a VALU's write late.
import type { ParsedInstr } from '../../../mir/parsed-instr.ts';
import { LATEST } from '../../../release/lifetime.ts';
import { distanceRule } from '../distance-rule.ts';
import type { HazardContext, RegisterUse } from '../hazard.ts';
import { ACO, ONLY_IN_MESA_BEFORE_GFX9, WAIT_STATE_TABLES } from '../phrases.ts';
import { isGcn, isValu } from '../predicates.ts';

const NONE: readonly RegisterUse[] = [];

distanceRule({
  name: 'vccz-execz-after-valu-write',
  explanation:
    'A VALU needs 5 wait states before it takes `$src_vccz` as a source after a VALU write of VCC, or `$src_execz` ' +
    'after one of EXEC. A branch on them needs none.',
  source: `${WAIT_STATE_TABLES}; earlier versions of ${ACO}`,
  since: LATEST,
  unconfirmed: ONLY_IN_MESA_BEFORE_GFX9,
  gpus: isGcn,
  consumer: 'A read of VCCZ or EXECZ',
  isConsumer: (opcode) => opcode.isVALU,
  registers: 'sgpr',
  consumerOperands: testedRegisters,
  producer: 'a VALU write of',
  isProducer: isValu,
  needs: 5,
});

function testedRegisters({ sources }: ParsedInstr, { target }: HazardContext): readonly RegisterUse[] {
  let uses = NONE;
  for (const operand of sources) {
    const { family } = operand.register;
    if (family === 'src_vccz') uses = [...uses, { register: target.isa.special.vcc, operand }];
    else if (family === 'src_execz') uses = [...uses, { register: target.isa.special.exec, operand }];
  }
  return uses;
}
