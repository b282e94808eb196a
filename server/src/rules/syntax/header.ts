// Holds a function's YAML keys against the schema.
import { perSubtarget } from '../../model/context.ts';
import type { Isa } from '../../target/isa.ts';
import type { MappingSchema, Schema } from '../../release/function-schema.ts';
import {
  nodeAt,
  scalarAt,
  templateOf,
  type YamlMapping,
  type YamlNode,
  type YamlScalar,
} from '../../frontend/mir/header.ts';
import { rangeOn, type Range } from '../../text/source.ts';
import { defineRule } from '../define.ts';
import { didYouMean, nearestNames } from '../nearest.ts';
import { allocatableWithin } from '../../target/register-classes.ts';
import type { FunctionCheck, FunctionContext, Rule } from '../rule.ts';
import { perObject } from '../../support/memoize.ts';
import { listOf } from '../../support/wording.ts';
import { writing } from './header-rule.ts';
import { checkLiveInCopies, findingsOfRows, ROW_RULES, type RuleFinding } from './header-rows.ts';
import { LINE_RULES } from './line-errors.ts';
import { classSuggestions, isClassOrBank, registerSuggestions } from './suggestions.ts';
import { unallocatableClass, unknownClass } from './virtual-registers.ts';
import { asMir } from '../../frontend/mir/mir-function.ts';

const unknownKey = defineRule({
  code: 'syntax/yaml-unknown-key',
  explanation: 'A machine function has no such key here.',
  source: 'MIRParser.cpp',
  restsOn: 'header-schema',
  namesSomethingNew: true,
});
const badValue = defineRule({
  code: 'syntax/yaml-bad-value',
  explanation: 'The key takes another kind of value.',
  source: 'MIRParser.cpp',
  restsOn: 'header-schema',
});
const missingKey = defineRule({
  code: 'syntax/yaml-missing-key',
  explanation: 'A key that llc requires is missing.',
  source: 'MIRParser.cpp',
});
const duplicateKey = defineRule({
  code: 'syntax/yaml-duplicate-key',
  explanation: 'A key is given twice.',
  source: 'MIRParser.cpp',
});
const infoRegister = defineRule({
  code: 'syntax/function-info-register',
  explanation: 'A field of `machineFunctionInfo` holds a register of the wrong kind or size.',
  source: 'MIRParser.cpp',
});

const BOOLEAN = /^(?:[yYnN]|[yY]es|YES|[nN]o|NO|[tT]rue|TRUE|[fF]alse|FALSE|[oO]n|ON|[oO]ff|OFF)$/;
const INTEGER = /^-?(?:\d+|0[xX][\da-fA-F]+|0[bB][01]+|0o[0-7]+)$/;

const passedOn = perObject<Isa, (schema: MappingSchema) => WeakSet<YamlMapping>>(() => perObject(() => new WeakSet()));

const reportsOf = perSubtarget((context: FunctionContext) => [
  ...new SchemaWalk(context).reports,
  ...findingsOfRows(context),
]);

export const headerErrors: FunctionCheck = {
  rules: [
    unknownKey,
    badValue,
    missingKey,
    duplicateKey,
    infoRegister,
    ...ROW_RULES,
    unknownClass,
    unallocatableClass,
    LINE_RULES['unknown-register'],
  ],
  run(context) {
    if (asMir(context.fn).reader.dialect.percentRegisters) return;
    for (const [rule, finding] of reportsOf(context)) context.report(rule, finding);
    checkLiveInCopies(context);
  },
};

class SchemaWalk {
  readonly reports: RuleFinding[] = [];
  private readonly isa: Isa;
  private readonly mayLackKeys: readonly YamlNode[];

  constructor({ fn, target, release }: FunctionContext) {
    this.isa = target.isa;
    const { header, lines } = asMir(fn);
    // A broken key is left out of the tree, and may be the one that seems to be missing.
    this.mayLackKeys = header.errors.length > 0 ? [header, ...header.entries.map(({ value }) => value)] : [];
    const first = Math.min(asMir(fn).body.key, lines.length - 1);
    this.checkMapping(header, release.schema, rangeOn(first, { start: 0, end: lines[first]!.length }));
  }

  private checkMapping(node: YamlMapping, schema: MappingSchema, owner: Range): void {
    const { entries } = node;
    const seen = new Set<string>();
    const meant = new Set<string>();
    for (const { key, value } of entries) {
      const inner = schema.keys.get(key.value);
      if (!inner) {
        const absent = [...schema.keys.keys()].filter((name) => !nodeAt(templateOf(node), name));
        const names = nearestNames(key.value, absent);
        for (const name of names) meant.add(name);
        this.reportUnknown(unknownKey, key.range, `Unknown key '${key.value}'`, names);
      } else if (seen.has(key.value)) this.report(duplicateKey, key.range, `'${key.value}' is given twice`);
      else this.checkNode(value, inner, key);
      seen.add(key.value);
    }
    const missing = requiredKeys(templateOf(node), schema).filter((name) => !seen.has(name) && !meant.has(name));
    if (missing.length === 0 || this.mayLackKeys.includes(node)) return;
    this.report(
      missingKey,
      entries[0]?.key.range ?? owner,
      `This needs ${listOf(missing.map((name) => `'${name}'`))} too`,
    );
  }

  private checkNode(node: YamlNode, schema: Schema, key: YamlScalar): void {
    if (schema.kind === 'mapping') {
      if (node.kind === 'mapping') this.checkShared(node, schema, key);
      else if (!isNull(node)) this.reportValue(node, key, 'keys of its own');
    } else if (schema.kind === 'sequence') {
      if (node.kind === 'sequence') for (const item of node.items) this.checkNode(item, schema.item, key);
      else if (!isNull(node)) this.reportValue(node, key, 'a list');
    } else if (node.kind !== 'scalar') this.reportValue(node, key, 'a single value');
    else if (node.value !== '<none>') this.checkScalar(node, schema, key);
  }

  /** Functions and rows share their templates, and one that has passed passes everywhere. */
  private checkShared(node: YamlMapping, schema: MappingSchema, key: YamlScalar): void {
    const { template } = node;
    const passed = passedOn(this.isa)(schema);
    if (template && passed.has(template)) return;
    const count = this.reports.length;
    this.checkMapping(node, schema, key.range);
    if (template && this.reports.length === count && !this.mayLackKeys.includes(node)) passed.add(template);
  }

  private checkScalar(node: YamlScalar, schema: Schema, key: YamlScalar): void {
    const { value } = node;
    switch (schema.kind) {
      case 'boolean':
        if (!BOOLEAN.test(value)) this.reportValue(node, key, 'true or false', nearestNames(value, ['true', 'false']));
        return;
      case 'integer':
        if (!INTEGER.test(value)) this.reportValue(node, key, 'an integer');
        return;
      case 'unsigned':
        if (!INTEGER.test(value) || value.startsWith('-')) this.reportValue(node, key, 'an integer of 0 or more');
        return;
      case 'alignment': {
        const isValid =
          /^\d+$/.test(value) &&
          (Number.isInteger(Math.log2(Number(value))) || (schema.takesZero && Number(value) === 0));
        if (!isValid) this.reportValue(node, key, 'a power of two');
        return;
      }
      case 'choice':
        if (schema.choices.includes(value)) return;
        return this.reportValue(node, key, listOf(schema.choices, 'or'), nearestNames(value, schema.choices));
      case 'frame-index':
        if (!/^%(?:fixed-)?stack\.\d/.test(value)) this.reportValue(node, key, 'a stack object such as %stack.0');
        return;
      case 'block':
        if (!/^%bb\.\d/.test(value)) this.reportValue(node, key, 'a block such as %bb.0');
        return;
      case 'virtual':
        if (!/^(?:%[\w$-]+)?$/.test(value)) this.reportValue(node, key, 'a virtual register such as %0');
        return;
      case 'metadata':
        return this.checkMetadata(node, key);
      case 'register-class':
        return this.checkClass(node);
      case 'physical':
        if (value !== '' || !schema.mayBeEmpty) this.checkRegister(node, schema, key);
        return;
      default:
    }
  }

  /** llc prints the nodes of all the variables that share a stack slot in one field, and cannot read that back. */
  private checkMetadata(node: YamlScalar, key: YamlScalar): void {
    const [first, second] = node.value.trim().split(/(?<=!\d+|\))\s*(?=!)/);
    if (second !== undefined) this.reportValue(node, key, 'one metadata node', [first!]);
    else if (first && !first.startsWith('!')) this.reportValue(node, key, 'a metadata node such as !0');
  }

  private checkClass({ value, range }: YamlScalar): void {
    const found = this.isa.registerClass(value);
    if (!isClassOrBank(value, this.isa)) {
      const names = classSuggestions(value, this.isa);
      this.reportUnknown(unknownClass, range, `There is no register class or bank '${value}'`, names);
    } else if (found && !found.isAllocatable) {
      const within = allocatableWithin(this.isa, found);
      this.report(
        unallocatableClass,
        range,
        `No virtual register can be a ${value}: it only describes operands`,
        within && [within.name],
      );
    }
  }

  private checkRegister(
    node: YamlScalar,
    { className, placeholder }: Schema & { kind: 'physical' },
    key: YamlScalar,
  ): void {
    const { value, range } = node;
    if (!value.startsWith('$')) {
      return this.reportValue(
        node,
        key,
        'a physical register such as $sgpr0',
        this.isa.register(value) && [`$${value}`],
      );
    }
    const name = value.slice(1).trim();
    const register = this.isa.register(name);
    if (!register && name !== 'noreg') {
      const names = registerSuggestions(name, this.isa).map((each) => `$${each}`);
      this.reportUnknown(LINE_RULES['unknown-register'], range, `There is no register ${value}`, names);
    } else if (
      className &&
      name !== placeholder &&
      !(register && this.isa.registerClass(className)!.contains(register))
    ) {
      this.report(infoRegister, range, `'${key.value}' takes a register of class ${className} here, not ${value}`);
    }
  }

  private reportValue(node: YamlNode, key: YamlScalar, wanted: string, choices?: readonly string[]): void {
    const isWritten = node.kind === 'scalar' && node.value !== '';
    const message = `'${key.value}' takes ${wanted}${isWritten ? `, not '${node.value}'` : ''}`;
    this.report(badValue, isWritten ? node.range : key.range, message, isWritten ? choices : []);
  }

  private reportUnknown(rule: Rule, range: Range, message: string, names: readonly string[]): void {
    const fixes = names.map((text) => writing(range, text));
    this.reports.push([rule, { range, message: message + didYouMean(names), fixes, isLikelyTypo: names.length > 0 }]);
  }

  private report(rule: Rule, range: Range, message: string, choices: readonly string[] = []): void {
    this.reports.push([rule, { range, message, fixes: choices.map((text) => writing(range, text)) }]);
  }
}

function requiredKeys(node: YamlNode, { required, keys }: MappingSchema): readonly string[] {
  if (scalarAt(node, 'type')?.value === 'variable-sized') return required.filter((name) => name !== 'size');
  // An argument arrives in a register or on the stack.
  return keys.has('mask') && !nodeAt(node, 'offset') ? ['reg'] : required;
}

function isNull(node: YamlNode): boolean {
  return node.kind === 'scalar' && /^(?:|null|Null|NULL|~|<none>)$/.test(node.value);
}
