// Aliasing by the metadata of two accesses, after LLVM's ScopedNoAliasAA and TypeBasedAA.
import type { Definitions } from '../../ir/definitions.ts';
import { integerOf, isGroup, parseFields, type Term } from '../../ir/terms.ts';
import type { MemoryOperand } from '../../mir/memory-operand.ts';

type Node = Term | undefined;

/** A type that holds itself must end the walk too. */
const DEEPEST_TYPE = 64;

export class MetadataAA {
  private readonly definitions: Definitions;
  private readonly tuples = new Map<Node, readonly Node[]>();

  constructor(definitions: Definitions) {
    this.definitions = definitions;
  }

  isNoAlias(a: MemoryOperand, b: MemoryOperand): boolean {
    return (
      this.excludes(nodeOf(a, 'noalias'), nodeOf(b, 'alias.scope')) ||
      this.excludes(nodeOf(b, 'noalias'), nodeOf(a, 'alias.scope')) ||
      this.haveOtherTypes(nodeOf(a, 'tbaa'), nodeOf(b, 'tbaa'))
    );
  }

  /** In some domain, the list names every scope that the other access is in. */
  private excludes(noAlias: Node, aliasScope: Node): boolean {
    const [excluded, scopes] = [this.operandsOf(noAlias), this.operandsOf(aliasScope)];
    const domainOf = (scope: Node): Node => this.operandsOf(scope)[1];
    return scopes
      .map(domainOf)
      .some((domain) => domain && scopes.every((scope) => domainOf(scope) !== domain || excluded.includes(scope)));
  }

  /** A tag holds the type of the outermost object, the type of the access, and its offset in that object. */
  private haveOtherTypes(a: Node, b: Node): boolean {
    const [own, other] = [this.pathOf(a), this.pathOf(b)];
    if (own.size === 0 || [...own.keys()].at(-1) !== [...other.keys()].at(-1)) return false;
    const [[ownBase, ownType], [otherBase, otherType]] = [this.operandsOf(a), this.operandsOf(b)];
    if (own.has(otherBase)) return otherBase !== otherType && own.get(otherBase) !== other.get(otherBase);
    if (other.has(ownBase)) return ownBase !== ownType && other.get(ownBase) !== own.get(ownBase);
    return true;
  }

  /** The types from a tag's outermost to the root, each with the access's offset in it. Empty for another format. */
  private pathOf(tag: Node): Map<Node, bigint> {
    const path = new Map<Node, bigint>();
    const [base, , start] = this.operandsOf(tag);
    let [type, offset] = [base, integerOf(start)];
    while (offset !== undefined && path.size < DEEPEST_TYPE && !path.has(type)) {
      const [name, ...members] = this.operandsOf(type);
      if (typeof name !== 'string' || !name.startsWith('!"')) break;
      path.set(type, offset);
      if (members.length === 0) return path;
      const offsetAt = (at: number): bigint => integerOf(members[at + 1]) ?? 0n;
      const at = members.findLastIndex((_, index) => index % 2 === 0 && offsetAt(index) <= offset!);
      [type, offset] = [members[at], offset - offsetAt(at)];
    }
    return new Map();
  }

  /** Without their types. Empty for a node that the module does not define. */
  private operandsOf(node: Node): readonly Node[] {
    let operands = this.tuples.get(node);
    if (!operands) {
      const tuple = typeof node === 'string' ? parseFields(this.definitions.get(node) ?? node)[0]!.at(-1) : node;
      this.tuples.set(node, (operands = isGroup(tuple, '{') ? tuple.fields.map((field) => field.at(-1)) : []));
    }
    return operands;
  }
}

function nodeOf({ metadata }: MemoryOperand, kind: string): string | undefined {
  return metadata.find(({ name }) => name === kind)?.node.text;
}
