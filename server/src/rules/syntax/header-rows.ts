// What the header's rows declare and refer to.
import { virtualRegistersOf } from '../../analysis/virtual-registers.ts';
import type { Fix } from '../../fixes/fix.ts';
import { deleteLine } from '../../frontend/mir/lines.ts';
import { itemsAt, scalarAt, type YamlNode, type YamlScalar } from '../../frontend/mir/header.ts';
import { localNamesOf } from '../../ir/module.ts';
import { perSubtarget } from '../../model/context.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import { OBJECT_LISTS } from '../../frontend/mir/function-info.ts';
import type { FunctionContext, Rule } from '../rule.ts';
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

export function checkRows(context: FunctionContext): void {
  checkIds(context, duplicateRegister, ['registers'], '%');
  for (const [kind, path] of Object.entries(OBJECT_LISTS)) checkIds(context, duplicateObject, path, `%${kind}.`);
  checkAllocas(context);
  if (context.fn.info.isBroken) return;
  checkScavengingSlot(context);
  checkLiveInCopies(context);
}

/** The lists that have no duplicate. An edit of the body leaves their rows as they are. */
const cleanListsOf = perSubtarget(() => new Set<readonly YamlNode[]>());

function checkIds(context: FunctionContext, rule: Rule, path: readonly string[], prefix: string): void {
  const rows = itemsAt(asMir(context.fn).header, ...path);
  if (rows.length < 2 || cleanListsOf(context).has(rows)) return;
  const first = new Map<string, YamlScalar>();
  for (const row of rows) {
    const id = scalarAt(row, 'id');
    const earlier = id && first.get(id.value);
    if (id && !earlier) first.set(id.value, id);
    if (!earlier) continue;
    context.report(rule, {
      range: id.range,
      message: `${prefix}${id.value} is already declared`,
      related: [{ range: earlier.range, message: 'The first declaration' }],
      fixes: removingLine(context, id, /^\s*-\s*\{[^{}]*\}\s*$/),
    });
  }
  if (first.size === rows.length) cleanListsOf(context).add(rows);
}

function checkAllocas(context: FunctionContext): void {
  const { fn, ir, hasIr } = context;
  for (const row of hasIr && !ir ? [] : itemsAt(asMir(fn).header, 'stack')) {
    const name = scalarAt(row, 'name');
    if (!name?.value || localNamesOf(ir).values.has(name.value)) continue;
    const names = nearestNames(name.value, localNamesOf(ir).values);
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

function checkLiveInCopies(context: FunctionContext): void {
  const { fn } = context;
  for (const row of itemsAt(asMir(fn).header, 'liveins')) {
    const copy = scalarAt(row, 'virtual-reg');
    if (!copy?.value.startsWith('%') || virtualRegistersOf(fn).has(copy.value.slice(1))) continue;
    context.report(missingClass, {
      range: copy.range,
      message: `${copy.value} has no class: the function never names it`,
    });
  }
}

/** Offered where the line holds that and nothing else. */
function removingLine({ fn }: FunctionContext, { range }: YamlScalar, alone: RegExp): Fix[] {
  const { line } = range.start;
  return alone.test(fn.lines[line]!)
    ? [{ title: 'Remove the line', isIndependent: true, edits: () => [deleteLine(fn, line)] }]
    : [];
}
