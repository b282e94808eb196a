// Where llc's passes do more, or less, than our fixes. Each reason completes "because ...".
import type { WaitGroup } from '../../mir/stage.ts';
import { analyzeWaitcnt } from '../../model/waitcnt/analysis.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { isCounterWait, isWaitcnt } from '../../target/waitcnt.ts';
import type { Diagnostic } from '../diagnostic.ts';

/** An edit analyses its function anew for each RUN line. */
const MOST_INSTRUCTIONS = 2000;
/** Below this, VGPRs limit the occupancy on no GPU from gfx11. */
const FEW_VGPRS = 32;
const REMARK_ON_LLC = /\. llc \d+ (?:misses|inserts too little)/;

export function doubtAboutFunction({ fn }: FunctionContext): string | undefined {
  if (fn.blocks.length === 0 || fn.info.isBroken || fn.info.banner) return 'it is not a whole function';
  if (fn.hasVirtualRegisters) return 'it has virtual registers';
  if (fn.instructions.length > MOST_INSTRUCTIONS) return `it has more than ${MOST_INSTRUCTIONS} instructions`;
  return undefined;
}

export function doubtAboutPass(group: WaitGroup, context: FunctionContext): string | undefined {
  if (group !== 'waitcnt') return undefined;
  const { fn, target, attributes } = context;
  if (fn.opcodes.some((opcode) => opcode.nonSoft || (isWaitcnt(opcode) && !isCounterWait(opcode))))
    return 'llc may loosen or delete its soft waits';
  if (fn.instructions.some(({ opcode, next }) => isWaitcnt(opcode) && next?.opcode === opcode))
    return 'llc may merge its waits';
  if (fn.opcodes.some(({ isScalarStore }) => isScalarStore)) return 'llc writes back the cache after its scalar stores';
  if (attributes.get('amdgpu-expert-scheduling-mode') === 'true' || attributes.has('amdgpu-expand-waitcnt-profiling'))
    return 'its attributes ask for more waits';
  const hoistsDscnt = (): boolean => [...analyzeWaitcnt(context).flushes.values()].some(({ counts }) => 'ds' in counts);
  if (fn.opcodes.some(({ isFLAT, usesLgkmCnt }) => isFLAT && usesLgkmCnt) && hoistsDscnt())
    return 'llc does not wait for a flat load before a loop';
  const mayRelease = target.generation >= 11 && fn.opcodes.some(({ name }) => name.startsWith('S_ENDPGM'));
  return mayRelease && mayReleaseVgprs(context) ? 'llc may release its VGPRs before S_ENDPGM' : undefined;
}

export function doubtAboutFinding({ code, message, fixes, severity }: Diagnostic): string | undefined {
  const isLlcs = fixes.length > 0 && severity === 'warning' && !REMARK_ON_LLC.test(message);
  return isLlcs ? undefined : `llc does not fix ${code} as we do`;
}

function mayReleaseVgprs({ fn, target, attributes }: FunctionContext): boolean {
  const isDynamic = (text: string): boolean => /dynamic-?vgpr/i.test(text) && !/:\s*0\s*$/.test(text);
  return (
    fn.info.hasCalls === true ||
    [target.key, ...attributes.keys(), ...fn.lines.slice(0, fn.blocks[0]!.line)].some(isDynamic) ||
    fn.instructions.some(
      ({ operation: { reads, writes, opcode } }) =>
        opcode.isCall ||
        [...reads, ...writes].some(
          ({ register: { file, index, bits } }) => file === 'vgpr' && index + bits / 32 > FEW_VGPRS,
        ),
    )
  );
}
