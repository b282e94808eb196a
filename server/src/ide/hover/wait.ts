// What a NOP or a wait protects.
import { ExpandedFunction } from '../../mir/expanded-function.ts';
import type { MachineInstr } from '../../mir/machine-function.ts';
import { isVectorNop } from '../../target/opcode-lists.ts';
import type { Target } from '../../target/target.ts';
import { counterName, describeCounts, isCounterWait } from '../../target/waitcnt.ts';
import { isNop } from '../../model/hazards/timeline.ts';
import { WhatIf } from '../../model/what-if/index.ts';
import { expandedContext } from '../../rules/inline-asm.ts';
import type { FunctionContext } from '../../rules/rule.ts';
import { describeFields } from '../../model/hazards/fixes.ts';
import { analyzeWaitcnt } from '../../model/waitcnt/analysis.ts';
import { isEntryWait } from '../../model/waitcnt/entry.ts';
import { awaitedBy, type Awaited } from '../../model/waitcnt/awaited.ts';
import { counted, listOf } from '../../support/wording.ts';
import type { Cursor } from '../cursor.ts';
import { bulleted, code, paragraphs, plain } from '../markdown.ts';
import { lineOf } from './lines.ts';

/** A test may have a dozen RUN lines. */
const MOST_GPUS = 4;
const MOST_CONSUMERS = 3;
/** Hazards are looked for only so far on each side, so that a hover in a huge function stays quick. */
const REACH = 200;

/** Empty for any other instruction, and when no GPU is known. */
export function describeProtection(cursor: Cursor, instruction: MachineInstr): string {
  const { context } = cursor;
  const { opcode } = instruction;
  const isWait = isCounterWait(opcode) || opcode.name === 'S_WAITCNT_DEPCTR' || isVectorNop(opcode);
  if (!context.hasGpu || !(isWait || isNop(opcode))) return '';
  if (context.fn.hasVirtualRegisters) return 'What it protects shows only once the registers are allocated.';
  const { fn } = expandedContext(context);
  const isCopied = fn instanceof ExpandedFunction && fn !== context.fn;
  const { block, index } = isCopied ? fn.instructions.find((each) => fn.hostOf(each) === instruction)! : instruction;
  const texts = context.subtargets.slice(0, MOST_GPUS).map((subtarget) => {
    const own = expandedContext(context.on(subtarget));
    // Another wave size has its own parse of the function.
    const same = own.fn.blocks[block.index]!.instructions[index]!;
    return isWait ? describeWait(cursor, own, same) : describeNop(cursor, own, same);
  });
  return paragraphs(...new Set(texts));
}

function describeNop(cursor: Cursor, context: FunctionContext, nop: MachineInstr): string {
  const { present, needed, hazards, isUncertain } = new WhatIf(context).protectionOf(nop);
  const head = `**${counted(present, 'wait state')}**`;
  if (hazards.length === 0) {
    const doubt = isUncertain ? ' Inline assembly, a call or a broken line nearby may.' : '';
    return `${head}. No known hazard of ${context.target.name} needs ${present === 1 ? 'it' : 'them'}.${doubt}`;
  }
  const at = (instruction: MachineInstr): string => opcodeAt(cursor, instruction);
  return bulleted(
    `${head}, of which ${context.target.name} needs ${needed}. It protects:`,
    hazards,
    ({ rule, hazard: { hit }, consumer, needed: own }) =>
      `${at(consumer)}${hit ? ` from ${at(hit.producer.anchor)}` : ''}: ${code(`hazard/${rule.name}`)} needs ${own}`,
  );
}

function describeWait(cursor: Cursor, context: FunctionContext, wait: MachineInstr): string {
  const { fn, target } = context;
  const awaited = isCounterWait(wait.opcode) && context.stage.waits.waitcnt !== 'early' ? awaitedBy(context, wait) : [];
  if (awaited.length > 0)
    return bulleted(`On ${target.name} it waits for:`, awaited, (each) => describeAwaited(cursor, target, each));
  const whatIf = new WhatIf(context);
  const consequences = [
    ...(isEntryWait(context, analyzeWaitcnt(context).model.info, wait)
      ? ["The caller's loads may be outstanding"]
      : []),
    ...whatIf.waitsLostWith(wait).map((lost) => {
      const counts = 'fields' in lost ? describeFields(lost.fields) : describeCounts(target, lost.counts);
      return `${opcodeAt(cursor, lost.consumer)} needs ${code(counts)}`;
    }),
    ...whatIf
      .protectionOf(wait, undefined, REACH)
      .hazards.map(({ consumer, hazard }) => `${lineOf(cursor, consumer.line)}: ${plain(hazard.message(target.name))}`),
  ];
  if (consequences.length > 0) return bulleted(`Without it, on ${target.name}:`, consequences, (text) => text);
  const scope = fn.instructions.length > REACH ? ` within ${REACH} instructions` : '';
  const doubt = isCounterWait(wait.opcode) ? ' It may still order memory for a fence or a barrier.' : '';
  return `No register or known hazard${scope} needs it on ${target.name}.${doubt}`;
}

/** "`v4` from `DS_READ_B32` on line 7: needs `lgkmcnt(1)` before `V_ADD_F32_e32` on line 9" */
function describeAwaited(cursor: Cursor, target: Target, awaited: Awaited): string {
  const { counter, producer, register, isResult, count, consumers } = awaited;
  const source = producer ? opcodeAt(cursor, producer) : 'an earlier operation';
  const what = !register
    ? source
    : isResult
      ? `${code(register.shortName)} from ${source}`
      : `the read of ${code(register.shortName)} by ${source}`;
  const users = consumers.slice(0, MOST_CONSUMERS).map((consumer) => opcodeAt(cursor, consumer));
  const needs = `needs ${code(`${counterName(target, counter)}(${count})`)}`;
  return `${what}: ${needs}${users.length > 0 ? ` before ${listOf(users)}` : ''}`;
}

function opcodeAt(cursor: Cursor, { opcode, line }: MachineInstr): string {
  return `${code(opcode.name)} on ${lineOf(cursor, line)}`;
}
