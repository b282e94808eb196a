// The messages of the waitcnt group.
import type { Target } from '../../target/target.ts';
import { counterName, COUNTERS } from '../../target/waitcnt.ts';
import { VA_VDST, X_CNT } from '../../target/counter-events.ts';
import type { RequiredWait } from '../../model/waitcnt/required-waits.ts';
import type { ProducerPath } from '../../model/waitcnt/producers.ts';

const OUT_OF_ORDER = {
  scalar: 'scalar loads finish in any order',
  flat: 'a flat access may finish out of order',
  mixed: 'operations of different kinds finish in any order',
};

/** "v4 is read before DS_READ_B32 has written it: needs lgkmcnt(2) on gfx942; the wait above allows 3" */
export function describeNeed(
  target: Target,
  need: RequiredWait,
  origin: ProducerPath | undefined,
  gpus: string,
): string {
  const { outOfOrder, score } = need;
  const wait = origin?.wait;
  const why = outOfOrder && (score > 0 || wait) ? `, since ${OUT_OF_ORDER[outOfOrder]}` : '';
  const mode = need.counter >= VA_VDST ? ' in expert scheduling mode' : '';
  const present = wait ? `the wait above allows ${wait.allows}` : 'nothing waits for it';
  const route = origin && origin.path.length > 1 ? ` on the path from ${origin.path[0]!.name}` : '';
  return `${causeOf(need, origin)}: needs ${countOf(target, need)} on ${gpus}${mode}${why}; ${present}${route}`;
}

/** For the further needs of one instruction. */
export function describeBriefly(target: Target, need: RequiredWait, origin: ProducerPath | undefined): string {
  const subject = need.operand?.register.shortName ?? origin?.producer.opcode.name;
  return `${countOf(target, need)}${subject ? ` for ${subject}` : ''}`;
}

export function describeProducer({ event }: RequiredWait): string {
  if (!event?.register) return 'This may be outstanding';
  const verb = event.reason !== 'result' ? 'read' : event.counter === VA_VDST ? 'written' : 'loaded';
  return `${event.register.shortName} is ${verb} here`;
}

function countOf(target: Target, { counter, count }: RequiredWait): string {
  return `${counterName(target, COUNTERS[counter]!)}(${count})`;
}

function causeOf({ cause, counter, operand, event, consumer }: RequiredWait, origin: ProducerPath | undefined): string {
  const producer = origin?.producer.opcode.name ?? 'an earlier operation';
  const isPart = event?.register && operand?.register.contains(event.register);
  const register = (isPart ? event.register : operand?.register)?.shortName;
  switch (cause) {
    case 'result-read':
      return `${register} is read before ${producer} has written it`;
    case 'result-overwritten':
      return `${register} is overwritten before ${producer} has written it`;
    case 'source-overwritten':
    case 'exec-overwritten':
      return `${register} is overwritten while ${producer} may still ${counter === X_CNT ? 'be replayed with' : 'read'} it`;
    case 'lds-dma':
      return `LDS is accessed before ${producer} has written it`;
    case 'async-mark':
      return `WAIT_ASYNCMARK emits no code, and is passed before ${producer} has finished`;
    case 'scalar-read':
      return `This store may overtake ${producer}, which reads the same memory`;
    case 'return':
      return `The function returns before ${producer} has finished`;
    case 'barrier':
      return `The barrier is entered before ${producer} has finished`;
    case 'lds-write-at-barrier':
      return `Other waves may pass this barrier before ${producer} has written LDS`;
    case 'invalidate':
      return `The cache is invalidated before ${producer} has finished`;
    case 'gs-done':
      return `GS_DONE is sent before ${producer} has finished`;
    case 'gds':
      return `${consumer.opcode.name} starts before ${producer} has finished`;
    case 'forced':
      return `A wait must directly follow ${producer}`;
    case 'vccz':
      return `${producer} may corrupt VCCZ when it finishes`;
  }
}
