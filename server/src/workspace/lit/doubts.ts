// Where llc's passes do more, or less, than our fixes. Each reason completes "because ...".
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import { instructionsWith, type MachineInstr } from '../../mir/machine-function.ts';
import type { PhysicalOperand } from '../../mir/operand.ts';
import { analyzeWaitcnt } from '../../model/waitcnt/analysis.ts';
import { waitsAbove } from '../../model/waitcnt/neighbours.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { oneOf } from '../../target/names.ts';
import { isEndpgm } from '../../target/opcode-lists.ts';
import { isCounterWait, isWaitcnt } from '../../target/waitcnt.ts';
import type { Diagnostic } from '../diagnostic.ts';

/** An edit analyses its function anew for each RUN line. */
const MOST_INSTRUCTIONS = 2000;
/** Up to this many VGPRs times lanes limit the occupancy on no GPU from gfx11. */
const FEW_VGPR_LANES = 64 * 32;
const isGlobalWriteback = oneOf('GLOBAL_WB GLOBAL_WBINV');

/** llc inserts their fix without looking whether it is there. */
export const ALWAYS_FIXED: ReadonlySet<Diagnostic['code']> = new Set([
  'hazard/mask-read-then-sgpr-write',
  'hazard/getreg-needs-idle',
  'hazard/async-barrier-arrive-fence',
  'hazard/setreg-mode-padding',
] as const);

export function doubtAboutFunction({ fn }: FunctionContext): string | undefined {
  if (fn.blocks.length === 0 || fn.info.isBroken || fn.info.banner) return 'it is not a whole function';
  const registers = [...virtualRegistersOf(fn).values()];
  if (registers.some(({ className, type }) => type ?? !fn.isa.registerClass(className ?? '')))
    return 'it has generic virtual registers';
  if (fn.instructions.length > MOST_INSTRUCTIONS) return `it has more than ${MOST_INSTRUCTIONS} instructions`;
  return undefined;
}

/** Its soft waits must be hardened already. */
export function doubtAboutCounterWaits(context: FunctionContext): string | undefined {
  const { fn, target, attributes } = context;
  if (fn.opcodes.some((opcode) => isWaitcnt(opcode) && !isCounterWait(opcode))) return 'llc replaces some of its waits';
  const { info } = analyzeWaitcnt(context).model;
  const mayMerge = (wait: MachineInstr): boolean =>
    waitsAbove(info, wait).some((other) => {
      const counters = [wait, other].flatMap(({ operation }) => Object.keys(info.countsOf(operation)));
      // gfx12 has one instruction for LDS and loads, and one for LDS and stores.
      const isPair =
        counters.length === 2 && counters.includes('ds') && counters.some((each) => /load|store/.test(each));
      return isPair || new Set(counters).size < counters.length;
    });
  if (instructionsWith(fn, isCounterWait).some(mayMerge)) return 'llc may merge its waits';
  if (fn.opcodes.some(({ isScalarStore }) => isScalarStore)) return 'llc writes back the cache after its scalar stores';
  if (attributes.get('amdgpu-expert-scheduling-mode') === 'true' || attributes.has('amdgpu-expand-waitcnt-profiling'))
    return 'its attributes ask for more waits';
  const hoistsDscnt = (): boolean => [...analyzeWaitcnt(context).flushes.values()].some(({ counts }) => 'ds' in counts);
  if (fn.opcodes.some(({ isFLAT, usesLgkmCnt }) => isFLAT && usesLgkmCnt) && hoistsDscnt())
    return 'llc does not wait for a flat load before a loop';
  const mayRelease = target.generation >= 11 && fn.opcodes.some(isEndpgm);
  return mayRelease && mayReleaseVgprs(context) ? 'llc may release its VGPRs before S_ENDPGM' : undefined;
}

export function doubtAboutFinding({ code, isMissedByLlc, fixes, severity }: Diagnostic): string | undefined {
  const isLlcs = fixes.length > 0 && severity === 'warning' && !isMissedByLlc;
  return isLlcs ? undefined : `llc does not fix ${code} as we do`;
}

function mayReleaseVgprs({ fn, target, attributes }: FunctionContext): boolean {
  const isDynamic = (text: string): boolean => /dynamic-?vgpr/i.test(text) && !/:\s*0\s*$/.test(text);
  const isHigh = ({ register: { file, index, bits } }: PhysicalOperand): boolean =>
    file === 'vgpr' && (index + bits / 32) * target.waveSize > FEW_VGPR_LANES;
  if ([target.key, ...attributes.keys(), ...fn.lines.slice(0, fn.blocks[0]!.line)].some(isDynamic)) return true;
  return (
    fn.opcodes.some((opcode) => (opcode.isVMEM && opcode.mayStore) || isGlobalWriteback(opcode)) &&
    (fn.info.hasCalls === true ||
      fn.opcodes.some(({ isCall }) => isCall) ||
      fn.instructions.some(({ operation: { reads, writes } }) => reads.some(isHigh) || writes.some(isHigh)))
  );
}
