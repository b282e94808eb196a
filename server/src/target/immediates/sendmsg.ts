// Before gfx11 a message has an id in bits 0-3, an operation in 4-6 and a stream in 8-9. Since then it is an 8-bit id.
import type { Target } from '../target.ts';
import { isGfx1250, nameOf, type NamedNumber } from './named-numbers.ts';

const MESSAGES: readonly NamedNumber[] = [
  [1, 'INTERRUPT'],
  [2, 'GS', [6, 10]],
  [2, 'HS_TESSFACTOR', [11, 12]],
  [3, 'GS_DONE', [6, 10]],
  [3, 'DEALLOC_VGPRS', [11, 12]],
  [4, 'SAVEWAVE', [8, 10]],
  [5, 'STALL_WAVE_GEN', [9, 11]],
  [6, 'HALT_WAVES', [9, 11]],
  [7, 'ORDERED_PS_DONE', [9, 10]],
  [8, 'EARLY_PRIM_DEALLOC', [9, 10]],
  [9, 'GS_ALLOC_REQ', [9, 12]],
  [10, 'GET_DOORBELL', [9, 10]],
  [10, 'SAVEWAVE_HAS_TDM', isGfx1250],
  [11, 'GET_DDID', [10, 10]],
  [15, 'SYSMSG', [6, 10]],
  [128, 'RTN_GET_DOORBELL', [11, 12]],
  [129, 'RTN_GET_DDID', [11, 12]],
  [130, 'RTN_GET_TMA', [11, 12]],
  [131, 'RTN_GET_REALTIME', [11, 12]],
  [132, 'RTN_SAVE_WAVE', [11, 12]],
  [133, 'RTN_GET_TBA', [11, 12]],
  [134, 'RTN_GET_TBA_TO_PC', [11, 12]],
  [135, 'RTN_GET_SE_AID_ID', [12, 12]],
  [136, 'RTN_GET_CLUSTER_BARRIER_STATE', isGfx1250],
];

const SYSTEM_OPERATIONS: readonly NamedNumber[] = [
  [1, 'ECC_ERR_INTERRUPT'],
  [2, 'REG_RD'],
  [3, 'HOST_TRAP_ACK', [6, 8]],
  [4, 'TTRACE_PC'],
];

const GEOMETRY_OPERATIONS = ['NOP', 'CUT', 'EMIT', 'EMIT_CUT'];

export function formatSendmsg(target: Target, value: number): string {
  const [id, operation, stream] =
    target.generation >= 11 ? [value & 255, 0, 0] : [value & 15, (value >> 4) & 7, (value >> 8) & 3];
  const name = nameOf(target, MESSAGES, id);
  const rest = name && argumentsOf(target, name, operation, stream);
  return `sendmsg(${(rest ? [`MSG_${name}`, ...rest] : [id, operation, stream]).join(', ')})`;
}

/** Undefined when the message takes no such operation or stream. */
function argumentsOf(target: Target, message: string, operation: number, stream: number): string[] | undefined {
  const isGeometry = message === 'GS' || message === 'GS_DONE';
  if (isGeometry && operation > 0) {
    const name = GEOMETRY_OPERATIONS[operation];
    return name ? [`GS_OP_${name}`, String(stream)] : undefined;
  }
  if (stream > 0 || message === 'GS') return undefined;
  if (message === 'GS_DONE') return ['GS_OP_NOP'];
  if (message !== 'SYSMSG') return operation === 0 ? [] : undefined;
  const name = nameOf(target, SYSTEM_OPERATIONS, operation);
  return name ? [`SYSMSG_OP_${name}`] : undefined;
}
