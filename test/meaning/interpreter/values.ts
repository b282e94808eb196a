// Symbolic values. Two are equal when the same operations made them from the same inputs.

export type Value = number;

/** Any value may take its place. */
export const UNDEFINED: Value = 0;

export class Values {
  private readonly ids = new Map<string, Value>();
  private readonly terms: { head: string; args: readonly Value[] }[] = [{ head: 'undef', args: [] }];
  private readonly verdicts = new Map<string, boolean>();

  of(head: string, ...args: Value[]) {
    const key = `${head}(${args.join()})`;
    if (!this.ids.has(key)) this.ids.set(key, this.terms.push({ head, args }) - 1);
    return this.ids.get(key)!;
  }

  /** A vector register after a write: `fresh` in the lanes of `exec`, and `old` in the others. */
  masked(exec: Value, fresh: Value, old: Value) {
    const { head, args } = this.terms[old]!;
    return this.of('masked', exec, fresh, head === 'masked' && args[0] === exec ? args[2]! : old);
  }

  /** What the lanes of `exec` hold. */
  under(exec: Value, value: Value) {
    const { head, args } = this.terms[value]!;
    return head === 'masked' && args[0] === exec ? args[1]! : value;
  }

  /** `fresh` is `old`, but for what `old` leaves undefined. */
  refines(old: Value, fresh: Value): boolean {
    if (old === fresh || old === UNDEFINED) return true;
    const [a, b, key] = [this.terms[old]!, this.terms[fresh]!, `${old} ${fresh}`];
    if (a.head !== b.head || a.args.length !== b.args.length) return false;
    if (!this.verdicts.has(key))
      this.verdicts.set(
        key,
        a.args.every((arg, at) => this.refines(arg, b.args[at]!)),
      );
    return this.verdicts.get(key)!;
  }

  show(value: Value) {
    return this.terms[value]!.head;
  }
}
