// Aliasing by how two pointers are computed, after LLVM's BasicAA.
import { callOf, choicesOf, valueIn, type FunctionBody, type Value } from '../../ir/body.ts';
import type { Definitions } from '../../ir/definitions.ts';
import type { IrFunction } from '../../ir/module.ts';
import { constantOf, isDisjoint, scaled, sum, type LinearExpression } from './linear-expression.ts';
import { Pointers } from './pointers.ts';

/** Bytes at an offset from an IR value. */
export interface Bytes {
  readonly pointer: Value;
  readonly offset: bigint;
  readonly size: bigint;
}

/** A pointer on its way back through PHIs. `iteration` marks the values that a loop may have computed again since. */
interface Trace {
  readonly base: string;
  readonly offset: LinearExpression;
  readonly iteration: string;
}

interface Choices {
  /** Two with the same one choose alike: it is a select's condition, or the first PHI of a block. */
  readonly selector: string;
  readonly traces: ReadonlyMap<unknown, Trace | undefined>;
}

/** Bounds the work on one pair of pointers. */
const MOST_STEPS = 64;

export class BasicAA {
  private readonly body: FunctionBody;
  private readonly definitions: Definitions;
  private readonly pointers: Pointers;

  constructor(ir: IrFunction) {
    this.body = ir.body;
    this.definitions = ir.definitions;
    this.pointers = new Pointers(this.body, ir.definitions);
  }

  /** `same`: they have an underlying object in common. `distinct`: none of the one's overlaps any of the other's. */
  compareObjects(a: Value, b: Value): 'same' | 'distinct' | 'unknown' {
    const objectsOf = (pointer: Value): ReadonlySet<string> =>
      this.pointers.underlyingObjects(this.pointers.decompose(pointer).base);
    const [own, other] = [[...objectsOf(a)], objectsOf(b)];
    if (own.some((object) => other.has(object))) return 'same';
    return own.every((x) => [...other].every((y) => this.areDistinct(x, y))) ? 'distinct' : 'unknown';
  }

  /** In bytes from `b` to `a`, if that is a constant. */
  distance(a: Value, b: Value): bigint | undefined {
    const [own, other] = [this.pointers.decompose(a), this.pointers.decompose(b)];
    if (own.base !== other.base || !own.offset || !other.offset) return undefined;
    const { constant, indices } = sum(own.offset, scaled(other.offset, -1n));
    return indices.length === 0 ? constant : undefined;
  }

  /** Within one iteration of every loop. `width` is that of an address. */
  areDisjoint(a: Bytes, b: Bytes, width: number): boolean {
    let steps = 0;
    // Two PHIs are apart if they start apart, and stay so wherever they were apart the iteration before.
    const assumed = new Set<string>();
    const isApart = (x: Trace | undefined, y: Trace | undefined): boolean => {
      if (!x || !y || ++steps > MOST_STEPS) return false;
      const distance = sum(x.offset, scaled(y.offset, -1n));
      const isSameIteration = (name: string): boolean => x.iteration === y.iteration || !this.body.isInCycle(name);
      if (x.base === y.base && isSameIteration(x.base)) return isDisjoint(distance, a.size, b.size, width);
      if (this.compareObjects(x.base, y.base) === 'distinct') return true;
      const [own, other] = [this.choices(x, steps), this.choices(y, steps)];
      if (own && other && own.selector === other.selector && isSameIteration(own.selector)) {
        const claim = [
          x.base,
          y.base,
          distance.constant,
          ...distance.indices.map(({ key, scale }) => `${scale} ${key}`),
        ].join();
        if (assumed.has(claim)) return true;
        assumed.add(claim);
        return [...own.traces].every(([edge, trace]) => isApart(trace, other.traces.get(edge)));
      }
      if (own) return [...own.traces.values()].every((trace) => isApart(trace, y));
      return other !== undefined && [...other.traces.values()].every((trace) => isApart(x, trace));
    };
    return isApart(this.trace(a.pointer, constantOf(a.offset), ''), this.trace(b.pointer, constantOf(b.offset), ''));
  }

  private trace(pointer: Value, added: LinearExpression, iteration: string): Trace | undefined {
    const { base, offset } = this.pointers.decompose(pointer);
    if (!offset) return undefined;
    const indices = offset.indices.map((index) =>
      iteration && this.body.isInCycle(index.name)
        ? { ...index, key: `${iteration} ${index.key}`, narrow: undefined }
        : index,
    );
    return { base, offset: sum(added, { constant: offset.constant, indices }), iteration };
  }

  private choices({ base, offset, iteration }: Trace, step: number): Choices | undefined {
    const operator = this.body.operatorOf(base);
    const choices = operator && choicesOf(operator);
    if (!choices) return undefined;
    const isPhi = operator.opcode === 'phi';
    const selector = isPhi ? this.body.firstValueInBlockOf(base) : valueIn(operator.fields[0]);
    if (typeof selector !== 'string') return undefined;
    const earlier = isPhi && this.body.isInCycle(base) ? `#${step}` : iteration;
    const traces = new Map(Array.from(choices, ([edge, value]) => [edge, this.trace(value, offset, earlier)]));
    return { selector, traces };
  }

  private areDistinct(a: string, b: string): boolean {
    const [own, other] = [this.kindOf(a), this.kindOf(b)];
    if (own === 'unknown' || other === 'unknown') return false;
    if (own === 'function-local' || other === 'function-local') return true;
    if (own === 'argument' || other === 'argument') return false;
    return own === 'global' || other === 'global';
  }

  /** All dynamic LDS variables start at one address. */
  private kindOf(object: string): 'global' | 'dynamic-lds' | 'function-local' | 'argument' | 'unknown' {
    if (object.startsWith('@')) {
      const definition = this.definitions.get(object);
      if (definition === undefined) return 'unknown';
      return /addrspace\(3\).*\bglobal\s+\[\s*0\s/.test(definition) ? 'dynamic-lds' : 'global';
    }
    const parameter = this.body.parameterOf(object);
    if (parameter) return parameter.includes('noalias') || parameter.includes('byval') ? 'function-local' : 'argument';
    const operator = this.body.operatorOf(object);
    const isNoAliasCall = operator && callOf(operator) && operator.fields[0]!.includes('noalias');
    return operator?.opcode === 'alloca' || isNoAliasCall ? 'function-local' : 'unknown';
  }
}
