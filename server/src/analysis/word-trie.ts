// An immutable, sparse array of 32-bit words. Versions share what they have in common, so a set for each of
// 50,000 blocks costs what the blocks change, not what is live in them.

const LEVEL_BITS = 4;
const FAN_OUT = 1 << LEVEL_BITS;

/** A word at the lowest level; 0 also stands for an empty branch. */
export type WordTrie = number | Branch;

interface Branch {
  readonly children: readonly WordTrie[];
  /** Neighbouring blocks unite the same pair again and again, so the last result is kept. */
  partner: Branch | undefined;
  united: WordTrie;
}

const NO_CHILDREN: readonly WordTrie[] = Array.from({ length: FAN_OUT }, () => 0);

/** The number of levels that keys below `keyCount` need. */
export function heightFor(keyCount: number): number {
  return Math.ceil((32 - Math.clz32(keyCount)) / LEVEL_BITS);
}

/** Clears bits of one word and then sets some. Gives the same trie if nothing changes. */
export function changeWord(trie: WordTrie, height: number, key: number, clear: number, set: number): WordTrie {
  if (height === 0) return ((trie as number) & ~clear) | set;
  const children = childrenOf(trie);
  const slot = (key >>> ((height - 1) * LEVEL_BITS)) % FAN_OUT;
  const child = changeWord(children[slot]!, height - 1, key, clear, set);
  return child === children[slot] ? trie : branchOf(children.with(slot, child));
}

export function wordAt(trie: WordTrie, height: number, key: number): number {
  let node = trie;
  for (let shift = (height - 1) * LEVEL_BITS; typeof node !== 'number'; shift -= LEVEL_BITS)
    node = node.children[(key >>> shift) % FAN_OUT]!;
  return node;
}

/** The keys whose words differ. Undefined where that takes more than `most` steps: one for each branch and each key. */
export function differingKeys(a: WordTrie, b: WordTrie, height: number, most: number): number[] | undefined {
  const keys: number[] = [];
  let steps = 0;
  const compare = (left: WordTrie, right: WordTrie, level: number, key: number): void => {
    if (level === 0) return void keys.push(key);
    const [ours, theirs] = [childrenOf(left), childrenOf(right)];
    for (let slot = 0; slot < FAN_OUT; slot++)
      if (ours[slot] !== theirs[slot] && ++steps <= most)
        compare(ours[slot]!, theirs[slot]!, level - 1, key * FAN_OUT + slot);
  };
  if (a !== b) compare(a, b, height, 0);
  return steps > most ? undefined : keys;
}

/** Gives `a` itself if `b` adds nothing. */
export function unite(a: WordTrie, b: WordTrie): WordTrie {
  if (a === b || b === 0) return a;
  if (a === 0) return b;
  if (typeof a === 'number' || typeof b === 'number') return (a as number) | (b as number);
  if (a.partner !== b) {
    const children = a.children.map((child, slot) => unite(child, b.children[slot]!));
    const isSameAs = (other: Branch): boolean => children.every((child, slot) => child === other.children[slot]);
    a.partner = b;
    a.united = isSameAs(a) ? a : isSameAs(b) ? b : branchOf(children);
  }
  return a.united;
}

/** Visits the words that are not 0, by rising key. */
export function forEachWord(trie: WordTrie, visit: (key: number, word: number) => void, key = 0): void {
  if (typeof trie !== 'number') trie.children.forEach((child, slot) => forEachWord(child, visit, key * FAN_OUT + slot));
  else if (trie !== 0) visit(key, trie);
}

function childrenOf(trie: WordTrie): readonly WordTrie[] {
  return typeof trie === 'number' ? NO_CHILDREN : trie.children;
}

function branchOf(children: readonly WordTrie[]): WordTrie {
  return children.every((child) => child === 0) ? 0 : { children, partner: undefined, united: 0 };
}
