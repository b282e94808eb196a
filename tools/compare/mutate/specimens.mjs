// Cuts MIR files into single functions, each with only the IR that it needs, so that llc reads one in milliseconds.
import { readFileSync } from 'node:fs';

const MOST_LINES = 250;
const MOST_IR_LINES = 600;
const NAME = /[@%$](?:"[^"]*"|[\w.$-]+)|[#!]\d+/g;

/** Each has llc's `flags`, and `head` and `body`, which joined are a whole file. */
export function specimensOf(file) {
  const text = readFileSync(file, 'utf8');
  const run = /^# ?RUN:.*\bllc (.*)/m.exec(text)?.[1];
  if (!run || run.includes('r600')) return [];
  const option = (name) =>
    Array.from(run.matchAll(new RegExp(`-${name}[= ]["']?([^\\s"']+)`, 'g')), (found) => `-${name}=${found[1]}`);
  const flags = [option('mtriple')[0] ?? '-mtriple=amdgcn', ...option('mcpu'), ...option('mattr')];
  const documents = text.split(/^(?=---)|(?<=^\.\.\.\n)/m);
  const module = documents.find((document) => /^--- *\|/.test(document));
  const entities = module && entitiesOf(module);
  return documents.flatMap((document) => {
    const name = /^name: *'?([^'\s]+)/m.exec(document)?.[1];
    const [header, bodyText] = document.split(/(?<=^body: *\|[ \t]*\n)/m);
    const body = bodyText?.split('\n').filter((line) => !/^\s*(?:[;#]|\.\.\.|$)/.test(line));
    if (!name || !body?.length || body.length > MOST_LINES || /^failedISel: *true/m.test(header)) return [];
    const ir = entities ? neededIr(entities, `@${name} ${header} ${body.join(' ')}`) : [];
    if (ir.length > MOST_IR_LINES) return [];
    const opening = entities ? ['--- |', ...ir, '...'] : [];
    const head = [
      `# RUN: llc ${flags.join(' ')} -run-pass=none %s`,
      ...opening,
      '---',
      header.replace(/^---.*\n/, ''),
    ].join('\n');
    return [{ file, name, flags, head, body }];
  });
}

/** The module's top-level entities by name; the key `''` holds those that are always needed. */
function entitiesOf(module) {
  const entities = new Map([['', []]]);
  let open;
  for (const line of module.split('\n').slice(1)) {
    if (open) open.push(line);
    else if (/^\s*target /.test(line)) entities.get('').push(line);
    else if (/^\s*(?:define|declare|attributes|[@%$]|!\d)/.test(line)) {
      const lines = [line];
      entities.set(/^\s*de/.test(line) ? /@(?:"[^"]*"|[\w.$-]+)/.exec(line)?.[0] : line.match(NAME)?.[0], lines);
      if (/^\s*define/.test(line)) open = lines;
    }
    if (/^\s*\}|\b(?:ret\b[^{]*|unreachable\s*)\}\s*(?:;.*)?$/.test(line)) open = undefined;
  }
  return entities;
}

function neededIr(entities, text) {
  const needed = new Set(['', ...(text.match(NAME) ?? [])]);
  for (const name of needed) for (const other of entities.get(name)?.join(' ').match(NAME) ?? []) needed.add(other);
  const lines = [...needed].flatMap((name) => entities.get(name) ?? []);
  // A type must come before its uses.
  return [...lines.filter((line) => / = type /.test(line)), ...lines.filter((line) => !/ = type /.test(line))];
}
