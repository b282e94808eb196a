import type { PhysicalOperand } from '../../mir/operand.ts';
import type { HazardContext } from '../hazards/hazard.ts';
import type { Hit } from '../hazards/search.ts';
import type { Step } from '../hazards/timeline.ts';
import { sgprNumber, type ScalarField } from './transfer.ts';

/** The state keeps no producers, so that it is the same wherever the code stands. */
export function nearestWrite(
  consumer: Step,
  field: ScalarField,
  read: PhysicalOperand | undefined,
  hazards: HazardContext,
): Hit | undefined {
  const isProducer = ({ opcode, operation }: Step): boolean =>
    (field === 'sa_sdst' ? opcode.isSALU : opcode.isVALU) &&
    operation.writes.some((write) => {
      const isVcc = write.register.family === 'vcc';
      const isSame = read ? write.register.overlaps(read.register) || (isVcc && read.register.family === 'vcc') : true;
      return isSame && sgprNumber(write, opcode) >= 0 && (field === 'sa_sdst' || isVcc === (field === 'va_vcc'));
    });
  return hazards.search.worstBefore(consumer, {
    start: 0,
    limit: 1,
    needs: (step) => Number(isProducer(step)),
    length: () => 0,
    advance: () => 0,
  });
}
