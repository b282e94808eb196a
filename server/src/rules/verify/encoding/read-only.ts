// Registers that an instruction may name as its result, although the hardware only lets it read them.
import { LATEST } from '../../../release/lifetime.ts';
import { formatHwreg } from '../../../target/immediates/hwreg.ts';
import { isRealGpu } from '../../availability.ts';
import { defineRule } from '../../define.ts';
import type { InstrCheck } from '../../operation/verifier.ts';

const readOnlyRegister = defineRule({
  code: 'verify/read-only-register',
  severity: 'warning',
  certainty: 'documented',
  since: LATEST,
  explanation:
    'The result is a register that can only be read. The apertures, `src_vccz`, `src_execz`, `src_scc` and `lds_direct` ' +
    'have an encoding only as a source, and S_SETREG cannot change the id or the allocation of a wave.',
  source: "AMD's ISA manuals, the tables of scalar operands and of hardware registers",
  concerns: ({ defCount, isMeta }) => defCount > 0 && !isMeta,
  appliesToAssembly: true,
  isPerOperand: true,
  checkInstr(verifier) {
    for (const operand of verifier.operation.results) {
      const { family, shortName } = operand.register;
      if (family.startsWith('src_') || family === 'lds_direct')
        verifier.report(operand, `${shortName} can only be read`);
    }
  },
});

/** A trap handler may write the others that the manuals call read-only, such as STATUS. */
const READ_ONLY_HWREG = /HW_REG_(?:WAVE_)?(?:HW_ID\d?|XCC_ID|GPR_ALLOC|LDS_ALLOC)\b/;

const readOnlyHwreg: InstrCheck = {
  rules: [readOnlyRegister],
  concerns: ({ name }, target) => (name === 'S_SETREG_B32' || name === 'S_SETREG_IMM32_B32') && isRealGpu(target),
  checkInstr(verifier) {
    const operand = verifier.operation.named('simm16');
    const value = verifier.operation.immediate('simm16');
    const name = value === undefined ? undefined : READ_ONLY_HWREG.exec(formatHwreg(verifier.target, value))?.[0];
    if (name) verifier.report(operand!, `${name} can only be read`);
  },
};

export const READ_ONLY_RULES: readonly InstrCheck[] = [readOnlyRegister, readOnlyHwreg];
