// A function's header, IR and RUN lines as the checks get them. Each view answers for the newest version and records the read, so
// state that outlives an edit may hold one.
import type { FunctionText } from '../frontend/mir/function-text.ts';
import type { FunctionBody, Operator, Value } from '../ir/body.ts';
import type { Definitions } from '../ir/definitions.ts';
import type { IrFunction } from '../ir/module.ts';
import type { NameSet } from '../ir/names.ts';
import type { Field } from '../ir/terms.ts';
import type { FunctionInfo } from '../mir/function-info.ts';
import { currentReader, FEATURES } from '../mir/input-reader.ts';
import type { LlcCommand } from '../mir/llc-command.ts';
import { readAll } from '../mir/reads.ts';
import type { Subtarget } from '../mir/subtargets.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import type { InputLog, Query } from './input-log.ts';
import { withGetter } from '../support/with-getter.ts';

/** All that can change without a change of the function's code, GPUs or settings. */
export interface Inputs {
  readonly text: FunctionText;
  readonly ir: IrFunction | undefined;
  readonly subtargets: readonly Subtarget[];
  readonly globals: NameSet;
  readonly metadata: NameSet;
}

type Log = InputLog<Inputs>;

// An instance of a class, so that it is compared by identity.
const HEADER: Query<Inputs, FunctionText['header']> = ({ text }) => text.header;
const INFO: Query<Inputs> = ({ text }, key) => text.info[key as keyof FunctionInfo];

/** `info` is from `viewOfInfo`. */
export function viewOfText(log: Log, info: FunctionInfo): FunctionText {
  const { text } = log.inputs;
  const { name, lines, body } = text;
  // Nearly every feature reads it, for its ranges, which no state may hold.
  return withGetter({ name, lines, body, info }, 'header', () =>
    currentReader() === FEATURES || text !== log.inputs.text ? text.header : log.read(HEADER),
  );
}

/** Has the fields of `sample`, each as a getter. The getters are shared, which keeps the views' shapes few. */
class FieldsView {
  static readonly #getters = new Map<string, PropertyDescriptor>();
  readonly #read: (key: string) => unknown;

  private constructor(keys: readonly string[], read: (key: string) => unknown) {
    this.#read = read;
    for (const key of keys)
      Object.defineProperty(this, key, getOrCreate(FieldsView.#getters, key, FieldsView.#getterOf));
  }

  static of<T extends object>(sample: T, read: (key: keyof T & string) => unknown): T {
    return new FieldsView(Object.keys(sample), read as (key: string) => unknown) as T;
  }

  static readonly #getterOf = (key: string): PropertyDescriptor => ({
    enumerable: true,
    get(this: FieldsView) {
      return this.#read(key);
    },
  });
}

export function viewOfInfo(log: Log): FunctionInfo {
  // The rows of `registers:` count as code, like the classes that the body gives: the analyses find the changed ones.
  return FieldsView.of(log.inputs.text.info, (key) =>
    key === 'virtualRegisters' ? readAll(log.inputs.text.info[key]) : log.read(INFO, key),
  );
}

/** Makes the views of one set of names. */
function namesView(select: (inputs: Inputs) => NameSet | undefined): (log: Log) => NameSet {
  const has: Query<Inputs, boolean> = (inputs, name) => select(inputs)?.has(name) ?? false;
  const all: Query<Inputs, string[]> = (inputs) => [...(select(inputs)?.keys() ?? [])];
  return (log) => ({ has: (name) => log.read(has, name), keys: () => log.read(all) });
}

export const viewOfGlobals = namesView(({ globals }) => globals);
export const viewOfMetadata = namesView(({ metadata }) => metadata);
const viewOfValues = namesView(({ ir }) => ir?.body.values);
const viewOfBlocks = namesView(({ ir }) => ir?.body.blocks);

type Attributes = ReadonlyMap<string, string>;

interface AttributeQueries {
  readonly all: Query<Inputs, Attributes>;
  readonly one: Query<Inputs, string | undefined>;
}

function queriesOf(select: (inputs: Inputs) => Attributes | undefined): AttributeQueries {
  return { all: (inputs) => select(inputs) ?? new Map(), one: (inputs, name) => select(inputs)?.get(name) };
}

class AttributesView implements Attributes {
  private readonly log: Log;
  private readonly queries: AttributeQueries;

  constructor(log: Log, queries: AttributeQueries) {
    this.log = log;
    this.queries = queries;
  }

  get(name: string): string | undefined {
    return this.log.read(this.queries.one, name);
  }

  has(name: string): boolean {
    return this.get(name) !== undefined;
  }

  get size(): number {
    return this.all.size;
  }

  forEach(visit: (value: string, name: string, all: Attributes) => void): void {
    this.all.forEach(visit);
  }

  entries(): MapIterator<[string, string]> {
    return this.all.entries();
  }

  keys(): MapIterator<string> {
    return this.all.keys();
  }

  values(): MapIterator<string> {
    return this.all.values();
  }

  [Symbol.iterator](): MapIterator<[string, string]> {
    return this.entries();
  }

  private get all(): Attributes {
    return this.log.read(this.queries.all);
  }
}

/** They last while the GPUs and the number of commands for each stay the same. */
export function viewsOfSubtargets(log: Log): Subtarget[] {
  return log.inputs.subtargets.map((subtarget, index) => {
    const own: Query<Inputs> = ({ subtargets }, key) => subtargets[index]?.[key as keyof Subtarget];
    const commands = subtarget.commands.map((command, at) => {
      const field: Query<Inputs> = ({ subtargets }, key) => subtargets[index]?.commands[at]?.[key as keyof LlcCommand];
      return FieldsView.of(command, (key) => log.read(field, key));
    });
    const queries = queriesOf(({ subtargets }) => subtargets[index]?.attributes);
    const { target, origin } = subtarget;
    const lasting: Partial<Subtarget> = { target, origin, commands, attributes: new AttributesView(log, queries) };
    return FieldsView.of(subtarget, (key) => lasting[key] ?? log.read(own, key));
  });
}

const ATTRIBUTES = queriesOf(({ ir }) => ir?.attributes);
const OF_IR = {
  callingConvention: ({ ir }) => ir?.callingConvention,
  lacksAttributes: ({ ir }) => ir?.lacksAttributes,
  name: ({ ir }) => ir?.name,
  lines: ({ ir }) => ir?.lines,
  definition: ({ ir }, name) => ir?.definitions.get(name),
  hasUnreachable: ({ ir }) => ir?.body.hasUnreachable,
  hasFence: ({ ir }) => ir?.body.hasFenceApartFromBarriers,
  addressSpace: ({ ir }, name) => ir?.body.addressSpaceOf(name),
  parameter: ({ ir }, name) => ir?.body.parameterOf(name),
  operator: ({ ir }, name) => ir?.body.operatorOf(name),
  firstValue: ({ ir }, name) => ir?.body.firstValueInBlockOf(name),
  isInCycle: ({ ir }, name) => ir?.body.isInCycle(name),
} satisfies Record<string, Query<Inputs>>;

/** Each reader has its own, and a new one for each version of the IR: analyses of the IR are keyed by it. */
export function viewOfIr(log: Log): IrFunction | undefined {
  const { ir } = log.inputs;
  return ir && log.own(ir, () => new IrView(log));
}

/** Once its function has left the IR, all state that holds it is dropped. */
class IrView implements IrFunction, FunctionBody, Definitions {
  readonly body = this;
  readonly definitions = this;
  private readonly log: Log;
  private ownValues: NameSet | undefined;
  private ownBlocks: NameSet | undefined;

  constructor(log: Log) {
    this.log = log;
  }

  get isOfAssembly(): boolean {
    return this.log.inputs.ir?.isOfAssembly ?? false;
  }

  get attributes(): Attributes {
    return new AttributesView(this.log, ATTRIBUTES);
  }

  get values(): NameSet {
    return (this.ownValues ??= viewOfValues(this.log));
  }

  get blocks(): NameSet {
    return (this.ownBlocks ??= viewOfBlocks(this.log));
  }

  get name(): string {
    return this.log.read(OF_IR.name)!;
  }

  get callingConvention(): string {
    return this.log.read(OF_IR.callingConvention)!;
  }

  get lacksAttributes(): boolean {
    return this.log.read(OF_IR.lacksAttributes)!;
  }

  get lines(): readonly string[] {
    return this.log.read(OF_IR.lines)!;
  }

  get hasUnreachable(): boolean {
    return this.log.read(OF_IR.hasUnreachable)!;
  }

  get hasFenceApartFromBarriers(): boolean {
    return this.log.read(OF_IR.hasFence)!;
  }

  get(name: string): string | undefined {
    return this.log.read(OF_IR.definition, name);
  }

  addressSpaceOf(name: string): number | undefined {
    return this.log.read(OF_IR.addressSpace, name);
  }

  parameterOf(name: string): Field | undefined {
    return this.log.read(OF_IR.parameter, name);
  }

  operatorOf(value: Value): Operator | undefined {
    return typeof value === 'string' ? this.log.read(OF_IR.operator, value) : value;
  }

  firstValueInBlockOf(name: string): string | undefined {
    return this.log.read(OF_IR.firstValue, name);
  }

  isInCycle(name: string): boolean {
    return this.log.read(OF_IR.isInCycle, name)!;
  }
}
