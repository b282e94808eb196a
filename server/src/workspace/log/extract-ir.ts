// The IR module of a test that is made from a dump.
import { comparableIr } from '../../frontend/mir/dump-text.ts';
import type { IrFunction } from '../../ir/module.ts';
import { callingConventionOf } from '../../mir/calling-convention.ts';
import type { PassDump } from './history.ts';

const GLOBAL = /@(?:"[^"]*"|[\w.$-]+)/g;
const ATTACHMENT = /,? ![\w.]+ !(?:\d+|_)/g;
const PLAIN_NAME = /^[a-zA-Z_.$-][\w.$-]*$/;
/** A debug record, or a call that only declares something about metadata. */
const NEEDS_METADATA = /^\s*(?:#dbg_|(?:tail )?call void .*\bmetadata !)/;

/** The function's IR, if the log shows it as instruction selection saw it. The names in the dump refer to that. */
export function selectedIrOf(dump: PassDump): PassDump | undefined {
  const first = dump.history.find(({ placed }) => placed)!;
  const ir = dump.history[first.index - 1];
  const isSelection = /isel|irtranslator/i.test(first.banner.pass);
  return isSelection && ir && !ir.isPartial ? ir : undefined;
}

/**
 * The function, and what it and `code` name. Metadata is left out, since each dump numbers it differently. Without
 * `hasBody` the function is empty.
 */
export function moduleFor(dump: PassDump, ir: IrFunction, hasBody: boolean, code: readonly string[]): string[] {
  const placedIr = dump.placed!.part.ir;
  const whole = placedIr?.whole ?? placedIr;
  const lines = whole?.lines.map((line) => line.trim()) ?? [];
  const own = nameInIr(dump.name);
  const [head, ...body] = hasBody
    ? comparableIr(ir.lines).filter((line) => !NEEDS_METADATA.test(line))
    : [`define ${callingConventionOf(ir)} void ${own}() {`, '  unreachable', '}'];
  const definition = [withAttributes(head!, ' #0 {'), ...body.map((line) => line.replace(ATTACHMENT, ''))];

  const declarations: string[] = [];
  const named = new Set([...definition, ...code].flatMap((line) => line.match(GLOBAL) ?? []));
  for (const name of named) {
    if (name === own) continue;
    const line = lines[whole?.module.globals.get(name.slice(1).replaceAll('"', '')) ?? -1];
    const declaration = line === undefined ? `declare void ${name}()` : declarationOf(line);
    // llc declares an intrinsic by itself.
    if (name.startsWith('@llvm.') && !line?.startsWith('@')) continue;
    for (const each of declaration.match(GLOBAL) ?? []) named.add(each);
    declarations.push(declaration);
  }
  const attributes = Array.from(ir.attributes, ([key, value]) =>
    value ? `"${key}"="${value}"` : key.includes('-') ? `"${key}"` : KEPT_KEYWORDS.has(key) ? key : '',
  );
  return [
    ...lines.filter((line) => /^(?:target |%\S+ = type )/.test(line)),
    ...declarations,
    ...definition,
    `attributes #0 = { ${attributes.filter(Boolean).join(' ') || 'nounwind'} }`,
  ];
}

/** Those that passes read, and that take no argument. */
const KEPT_KEYWORDS = new Set('convergent minsize noinline norecurse nounwind optnone optsize strictfp'.split(' '));

function nameInIr(name: string): string {
  return PLAIN_NAME.test(name) ? `@${name}` : `@"${name}"`;
}

/** Replaces all that follows the list of parameters. */
function withAttributes(head: string, tail: string): string {
  const plain = head.replace(ATTACHMENT, '');
  let depth = 0;
  for (let at = plain.indexOf('(', plain.indexOf('@')); at >= 0 && at < plain.length; at++) {
    depth += Number(plain[at] === '(') - Number(plain[at] === ')');
    if (depth === 0) return plain.slice(0, at + 1) + tail;
  }
  return plain;
}

function declarationOf(line: string): string {
  if (line.startsWith('@')) return line.replace(ATTACHMENT, '').replace(/, comdat(?:\([^)]*\))?| #\d+$/g, '');
  const linkage = /^define (?:(?:private|internal|available_externally|linkonce(?:_odr)?|weak(?:_odr)?) )?/;
  return withAttributes(line.replace(linkage, 'declare '), '');
}
