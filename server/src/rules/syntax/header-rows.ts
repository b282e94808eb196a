// What the header's rows declare and refer to.
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import type { Fix } from '../../fixes/fix.ts';
import { deleteLine } from '../../frontend/mir/lines.ts';
import { idOf, itemsAt, scalarAt, templateOf, type YamlNode, type YamlScalar } from '../../frontend/mir/header.ts';
import { localNamesOf } from '../../ir/module.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import { OBJECT_LISTS } from '../../frontend/mir/function-info.ts';
import type { Finding, FunctionContext, Rule } from '../rule.ts';
import { writing } from './header-rule.ts';
import { undefinedIrName, undefinedObject } from './references.ts';
import { missingClass } from './virtual-registers.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const duplicateRegister = defineRule({
  code: 'syntax/duplicate-register-id',
  explanation: 'Two rows of `registers:` have the same id.',
  source: 'MIRParser.cpp',
});
const duplicateObject = defineRule({
  code: 'syntax/duplicate-object-id',
  explanation: 'Two stack objects, constants or jump tables have the same id.',
  source: 'MIRParser.cpp',
});

export const ROW_RULES: readonly Rule[] = [
  duplicateRegister,
  duplicateObject,
  undefinedObject,
  undefinedIrName,
  missingClass,
];

export type RuleFinding = readonly [Rule, Finding];

/** Those that rest on the header and the IR alone, and so outlast an edit of the body. */
export function findingsOfRows(context: FunctionContext): RuleFinding[] {
  const found: RuleFinding[] = [];
  const own: FunctionContext = { ...context, report: (rule, finding) => found.push([rule, finding]) };
  checkIds(own, duplicateRegister, ['registers'], '%');
  for (const [kind, path] of Object.entries(OBJECT_LISTS)) checkIds(own, duplicateObject, path, `%${kind}.`);
  checkAllocas(own);
  if (!context.fn.info.isBroken) checkScavengingSlot(own);
  return found;
}

function checkIds(context: FunctionContext, rule: Rule, path: readonly string[], prefix: string): void {
  for (const [row, earlier] of findDuplicates(itemsAt(asMir(context.fn).header, ...path))) {
    const id = scalarAt(row, 'id')!;
    context.report(rule, {
      range: id.range,
      message: `${prefix}${id.value} is already declared`,
      related: [{ range: scalarAt(earlier, 'id')!.range, message: 'The first declaration' }],
      fixes: removingLine(context, id, /^\s*-\s*\{[^{}]*\}\s*$/),
    });
  }
}

/** The pairs of rows with one id, the later first. */
function findDuplicates(rows: readonly YamlNode[]): [YamlNode, YamlNode][] {
  let last = -1;
  // llc prints the ids in rising order.
  if (rows.every((row) => last < (last = Number(idOf(row))))) return [];
  const first = new Map<string, YamlNode>();
  const duplicates: [YamlNode, YamlNode][] = [];
  for (const row of rows) {
    const id = idOf(row);
    if (id === undefined) continue;
    if (first.has(id)) duplicates.push([row, first.get(id)!]);
    else first.set(id, row);
  }
  return duplicates;
}

function checkAllocas(context: FunctionContext): void {
  const { fn, ir, hasIr } = context;
  for (const row of hasIr && !ir ? [] : itemsAt(asMir(fn).header, 'stack')) {
    const written = scalarAt(templateOf(row), 'name')?.value;
    if (!written || localNamesOf(ir).values.has(written)) continue;
    const name = scalarAt(row, 'name')!;
    const names = nearestNames(name.value, localNamesOf(ir).values.keys());
    context.report(undefinedIrName, {
      range: name.range,
      message: `The IR function has no alloca %${name.value}${didYouMean(names)}`,
      fixes: names.map((text) => writing(name.range, text)),
    });
  }
}

/** llc prints the slot's index in memory, but leaves dead objects out of `stack:`, and reads the index as a position. */
function checkScavengingSlot(context: FunctionContext): void {
  const { header } = asMir(context.fn);
  const slot = scalarAt(header, 'machineFunctionInfo', 'scavengeFI');
  const parts = slot && /^%(stack|fixed-stack)\.(\d+)/.exec(slot.value);
  if (!parts) return;
  const [list] = OBJECT_LISTS[parts[1] as 'stack' | 'fixed-stack'];
  if (Number(parts[2]) < itemsAt(header, list).length) return;
  context.report(undefinedObject, {
    range: slot.range,
    message: `'${list}:' has too few objects for ${slot.value}. llc prints such a stale scavengeFI, and cannot read it back`,
    fixes: removingLine(context, slot, /^\s*scavengeFI:[^#]*$/),
  });
}

export function checkLiveInCopies(context: FunctionContext): void {
  const { fn } = context;
  for (const row of fn.info.isBroken ? [] : itemsAt(asMir(fn).header, 'liveins')) {
    const name = scalarAt(templateOf(row), 'virtual-reg')?.value;
    if (!name?.startsWith('%') || virtualRegistersOf(fn).has(name.slice(1))) continue;
    const copy = scalarAt(row, 'virtual-reg')!;
    context.report(missingClass, {
      range: copy.range,
      message: `${copy.value} has no class: the function never names it`,
    });
  }
}

/** Offered where the line holds that and nothing else. */
function removingLine({ fn }: FunctionContext, { range }: YamlScalar, alone: RegExp): Fix[] {
  const { line } = range.start;
  // Not on demand: the fix outlasts this version of the function.
  const edit = deleteLine(fn, line);
  return alone.test(fn.lines[line]!) ? [{ title: 'Remove the line', isIndependent: true, edits: () => [edit] }] : [];
}
