import { livenessOf } from '../../../analysis/liveness.ts';
import { hasPhis } from '../../../analysis/phis.ts';
import { closure, depthFirstOrder } from '../../../analysis/traversal.ts';
import { type Fix, buildFix } from '../../../fixes/fix.ts';
import { addFlag, dropFlag } from '../../../fixes/flags.ts';
import type { LiveIn } from '../../../mir/statements.ts';
import type { MachineBasicBlock, MachineInstr, MachineFunction } from '../../../mir/machine-function.ts';
import { overlapsAny } from '../../../mir/parsed-instr.ts';
import { isPassTest } from '../../../mir/pass-test.ts';
import { tracksLiveness } from '../../../mir/properties.ts';
import type { Register } from '../../../target/register.ts';
import { rangeOn } from '../../../text/source.ts';
import { defineRule } from '../../define.ts';
import type { Finding, FunctionCheck, FunctionContext } from '../../rule.ts';
import { isKill } from './changes.ts';
import {
  registerChangesOf,
  reservedRegistersOf,
  scanPhysical,
  type PhysicalPlace,
  type PhysicalScan,
} from './physical-scan.ts';
import { renamableReserved, reportRenamable } from './renamable.ts';

const undefinedPhysicalRegister = defineRule({
  code: 'verify/undefined-physical-register',
  explanation:
    'With `tracksRegLiveness: true`, a register that is read must be reserved, live into its block, or written ' +
    'earlier in it and not killed since. The fix adds it to `liveins:`, drops the stale `killed` or `dead`, or marks ' +
    'the read `internal` or `undef`.',
  source: 'MachineVerifier::checkLiveness',
  needs: ['whole-function', 'verifier'],
});

const liveInNotLiveOut = defineRule({
  code: 'verify/livein-not-live-out',
  explanation:
    'A block lists a live-in that one of its predecessors does not provide. llc checks only `$scc`. For other ' +
    'registers it is a warning, given when the value is read and the predecessor neither writes nor lists it.',
  source: 'MachineVerifier::visitMachineFunctionAfter',
  needs: ['whole-function', 'verifier'],
});

export const physicalLiveness: FunctionCheck = {
  rules: [undefinedPhysicalRegister, liveInNotLiveOut, renamableReserved],
  // The wave size decides what `implicit $vcc` reads, and the GPU what is reserved.
  isPerGpu: true,
  run(context) {
    const { fn } = context;
    const scan = scanPhysical(context);
    reportRenamable(context, scan.renamableReserved);
    for (const read of scan.undefinedReads) context.report(undefinedPhysicalRegister, describeRead(context, read));
    if (tracksLiveness(fn)) checkLiveIns(context, scan);
  },
};

/** The last thing in the block, above `end`, to take the register's value: an operand, or else a call. */
function lastKillOrClobber(
  context: FunctionContext,
  block: MachineBasicBlock,
  end: number,
  register: Register,
): PhysicalPlace | MachineInstr | undefined {
  return registerChangesOf(context).findAbove(block, end, register, (instruction) => {
    const { reads, writes, mask } = instruction.operation;
    const operand =
      writes.find((each) => each.isDead && each.register.overlaps(register)) ??
      reads.find((each) => isKill(each) && each.register.overlaps(register));
    if (mask?.clobbers(register) && !operand?.isDef) return instruction;
    return operand && { instruction, operand };
  });
}

function flagOf({ operand }: PhysicalPlace): 'dead' | 'killed' {
  return operand.isDef ? 'dead' : 'killed';
}

function dropFlagFix(loss: PhysicalPlace): Fix {
  const title = `Drop '${flagOf(loss)}' from ${loss.operand.written.toString()}`;
  const key = `${title} ${loss.instruction.line}`;
  // A read of a `dead` result is more often a write in the wrong place, such as a clobber of `$scc`, than a stale flag.
  return { title, key, isSafe: !loss.operand.isDef, isIndependent: true, edits: () => [dropFlag(loss, flagOf(loss))] };
}

function describeRead(context: FunctionContext, read: PhysicalPlace): Finding {
  const { fn } = context;
  const { instruction, operand } = read;
  const { block, bundle } = instruction;
  const { register } = operand;
  const name = register.toString();
  const mark = (flag: 'internal' | 'undef'): Fix => ({
    title: `Mark this read of ${name} '${flag}'`,
    edits: () => [addFlag(read, flag)],
  });
  const range = instruction.range(operand.nameSpan);

  const earlierMembers = bundle ? block.instructions.slice(bundle.index, instruction.index) : [];
  if (earlierMembers.some(({ opcode, operation }) => !opcode.isBundle && overlapsAny(operation.writes, register))) {
    const message = `${name} is written in the same bundle, so this read must be marked internal`;
    return { range, message, fixes: [mark('internal')] };
  }
  const loss = lastKillOrClobber(context, block, (bundle ?? instruction).index, register);
  if (loss && 'operand' in loss) {
    return {
      range,
      message: `${name} is read here, but an earlier ${loss.instruction.opcode.name} marks it ${flagOf(loss)}`,
      related: [{ range: loss.instruction.range(loss.operand), message: `Marked ${flagOf(loss)} here` }],
      fixes: [dropFlagFix(loss), mark('undef')],
    };
  }
  if (loss) {
    return {
      range,
      message: `${name} does not survive the call above`,
      related: [{ range: loss.range(), message: `${loss.operation.mask!.name} does not preserve ${name}` }],
      fixes: [mark('undef')],
    };
  }
  const canBeLiveIn = block.index === 0 || register.family === 'scc' || !hasPhis(fn);
  return {
    range,
    message: `${name} is not in the liveins of ${block.name}, and nothing in the block writes it before this read`,
    fixes: [...(canBeLiveIn ? [liveInFix(fn, block, register)] : []), mark('undef')],
  };
}

/** Lists the register in the block, and in every block before it that only passes the value on. */
function liveInFix(fn: MachineFunction, block: MachineBasicBlock, register: Register): Fix {
  const passesOn = (other: MachineBasicBlock): boolean =>
    !listsAsLiveIn(other, register) && !other.instructions.some(({ operation }) => operation.writesRegister(register));
  return buildFix(`Add ${register.toString()} to the liveins of ${block.name}`, (fix) => {
    for (const each of closure([block], ({ predecessors }) => predecessors.filter(passesOn)))
      fix.inBlock(fn, each).addLiveIns([register]);
  });
}

function checkLiveIns(context: FunctionContext, { exits }: PhysicalScan): void {
  const { fn, target } = context;
  const reserved = reservedRegistersOf(context);
  const neverHas = (block: MachineBasicBlock, register: Register): boolean =>
    !listsAsLiveIn(block, register) &&
    !registerChangesOf(context).isWrittenIn(block, register) &&
    (block.isEntry || depthFirstOrder(fn).parents[block.index] !== undefined);
  const isWholeProgram = !isPassTest(context);

  const suspects = fn.blocks
    .filter((_, index) => exits[index]?.coversLiveIns === false)
    .flatMap(({ successors }) => successors);

  for (const block of new Set(suspects)) {
    for (const { line, item } of block.liveInLists) {
      for (const entry of item.entries) {
        const { register } = entry;
        const isScc = register === target.isa.special.scc;
        for (const from of block.predecessors) {
          const exit = exits[from.index];
          if (!exit || exit.live.overlaps(register)) continue;
          const isReported =
            isScc ||
            (isWholeProgram &&
              !isKernargPreloadProlog(fn, from) &&
              !reserved.mayInclude(register) &&
              neverHas(from, register) &&
              livenessOf(fn).unitsAt({ block, index: 0 }).overlaps(register));
          if (!isReported) continue;
          const finding = describeLiveIn(context, block, entry, from);
          context.report(liveInNotLiveOut, {
            ...finding,
            range: rangeOn(line, entry),
            severity: isScc ? 'error' : 'warning',
          });
          break;
        }
      }
    }
  }
}

/**
 * The block that AMDGPUPreloadKernArgProlog adds for firmware that cannot preload. It branches over 256 bytes of
 * padding to the kernel's real entry, and lists only what it reads itself.
 */
function isKernargPreloadProlog(
  { blocks: [entry, padding, kernel] }: MachineFunction,
  block: MachineBasicBlock,
): boolean {
  if (block !== entry || !padding || padding.predecessors.length + padding.instructions.length > 0) return false;
  return (
    /\balign 256\b/.test(padding.label?.attributes?.text ?? '') && entry.successors.every((next) => next === kernel)
  );
}

function listsAsLiveIn({ liveInLists }: MachineBasicBlock, register: Register): boolean {
  return liveInLists.some(({ item }) => item.entries.some((entry) => entry.register.overlaps(register)));
}

function describeLiveIn(
  context: FunctionContext,
  block: MachineBasicBlock,
  entry: LiveIn,
  from: MachineBasicBlock,
): Omit<Finding, 'range'> {
  const { fn } = context;
  const name = entry.register.toString();
  const loss = lastKillOrClobber(context, from, from.instructions.length, entry.register);
  const start = `${name} is live into ${block.name}, but its predecessor ${from.name}`;
  const drop: Fix[] = livenessOf(fn).unitsAt({ block, index: 0 }).overlaps(entry.register)
    ? []
    : [
        buildFix(`Drop ${name} from the liveins`, (fix) =>
          fix.inBlock(fn, block).editLiveIns((each) => each !== entry),
        ),
      ];
  if (loss && 'operand' in loss) {
    const related = [{ range: loss.instruction.range(loss.operand), message: `Marked ${flagOf(loss)} here` }];
    return { message: `${start} marks it ${flagOf(loss)}`, related, fixes: [...drop, dropFlagFix(loss)] };
  }
  return {
    message: `${start} ${loss ? 'loses it in a call' : 'neither writes it nor has it live in'}`,
    related: [{ range: loss?.range() ?? from.range, message: `${name} is not live at the end of ${from.name}` }],
    fixes: loss || drop.length > 0 ? drop : [liveInFix(fn, from, entry.register)],
  };
}
