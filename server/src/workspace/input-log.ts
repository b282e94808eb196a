// Keeps what each check has read of a function's inputs, and which state it has used, in order to drop only the state
// that an edit of the inputs outdates. A check declares nothing.
import { ANALYSES, currentReader } from '../mir/input-reader.ts';
import { getOrCreate } from '../support/get-or-create.ts';
import { isEqual } from '../support/is-equal.ts';

/** A question about the inputs, or about one name in them. Answers are compared with `isEqual`. */
export type Query<Inputs, Answer = unknown> = (inputs: Inputs, name: string) => Answer;

/** Of one reader, since the state that it uses was made. */
class Reads<Inputs> {
  answers: Map<Query<Inputs>, Map<string, unknown>> | undefined = undefined;
  /** The keys of the state. */
  readonly used: unknown[] = [];
  /** See `own`. */
  owned: { readonly version: unknown; readonly value: unknown } | undefined = undefined;

  use(key: unknown): void {
    if (!this.used.includes(key)) this.used.push(key);
  }

  holdFor(inputs: Inputs): boolean {
    for (const [query, answers] of this.answers ?? [])
      for (const [name, answer] of answers) if (!isEqual(query(inputs, name), answer)) return false;
    return true;
  }
}

/** What an edit of the inputs has outdated. `analyses`: also the function's own, so all starts anew. */
export type Outdated = 'nothing' | 'checks' | 'analyses';

export class InputLog<Inputs> {
  /** Reading them here is not recorded. To set them asserts that every query has the same answer. */
  inputs: Inputs;
  private readonly byReader = new Map<object, Reads<Inputs>>();
  private readonly stores: Map<unknown, unknown>[] = [];

  constructor(inputs: Inputs) {
    this.inputs = inputs;
  }

  read<Answer>(query: Query<Inputs, Answer>, name = ''): Answer {
    const answer = query(this.inputs, name);
    const answers = (this.reads.answers ??= new Map());
    (answers.get(query) ?? getOrCreate(answers, query, () => new Map())).set(name, answer);
    return answer;
  }

  /** Its entries last until something that their users have read changes. */
  store(index: number): Map<unknown, unknown> {
    return (this.stores[index] ??= new Store((key) => this.reads.use(key)));
  }

  clearStores(): void {
    this.stores.forEach((store) => store.clear());
  }

  /** The one object of the current reader for a version, so that a cache which is keyed by it has no other user. */
  own<T>(version: unknown, create: () => T): T {
    const { reads } = this;
    if (!reads.owned || reads.owned.version !== version) reads.owned = { version, value: create() };
    return reads.owned.value as T;
  }

  /** Without `keepsState`, only the analyses can be up to date. */
  update(inputs: Inputs, keepsState: boolean): Outdated {
    this.inputs = inputs;
    const stale = new Set<object>();
    for (const [reader, reads] of this.byReader) {
      const isDropped = !keepsState && (reader !== ANALYSES || reads.used.length > 0);
      if (isDropped || !reads.holdFor(inputs)) stale.add(reader);
    }
    // What a reader has read may be in any state that it uses, and from there in that of the state's other users.
    for (const reader of stale) {
      const { used } = this.byReader.get(reader)!;
      this.byReader.delete(reader);
      for (const key of used) {
        this.stores.forEach((store) => store.delete(key));
        for (const [other, reads] of this.byReader) if (reads.used.includes(key)) stale.add(other);
      }
    }
    return stale.has(ANALYSES) ? 'analyses' : stale.size > 0 || !keepsState ? 'checks' : 'nothing';
  }

  private get reads(): Reads<Inputs> {
    const reader = currentReader();
    return this.byReader.get(reader) ?? getOrCreate(this.byReader, reader, () => new Reads());
  }
}

class Store extends Map<unknown, unknown> {
  private readonly onUse: (key: unknown) => void;

  constructor(onUse: (key: unknown) => void) {
    super();
    this.onUse = onUse;
  }

  override get(key: unknown): unknown {
    this.onUse(key);
    return super.get(key);
  }

  override set(key: unknown, value: unknown): this {
    this.onUse(key);
    return super.set(key, value);
  }
}
