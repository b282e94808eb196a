// One document through many edits, with requests that come in any order and are cut short. Its answers must be a fresh one's.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { DEFAULT_EDITOR_SETTINGS, DEFAULT_SETTINGS } from '@amdgpu-mir/shared';
import { hoverInAssembly } from '../../server/src/ide/assembly/hover.ts';
import { functionLens, lensPlacesOf, loopLens } from '../../server/src/ide/cost.ts';
import { assemblyOf } from '../../server/src/ide/cursor.ts';
import { hover } from '../../server/src/ide/hover/index.ts';
import { inlayHints } from '../../server/src/ide/inlay-hints.ts';
import { moveInstruction } from '../../server/src/ide/move.ts';
import { findReferences } from '../../server/src/ide/navigation.ts';
import { pausingBy } from '../../server/src/support/resumable.ts';
import { ApiDocument } from '../../server/src/workspace/api-document.ts';
import { costOfDocument } from '../../server/src/workspace/cost.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { structureOf } from '../support/edited.ts';
import { releases } from '../support/isa.ts';
import { plain } from '../support/plain.ts';
import { Editor } from './edits.ts';
import { GPUS, type Random } from './inputs.ts';

const HINTS = { ...DEFAULT_EDITOR_SETTINGS.inlayHints, registerPressure: true };
// prettier-ignore
const SETTINGS = [
  {}, {}, {}, { stage: 'final' }, { llvm: '22' }, { llvm: '23' }, { rules: 'llvm-22' }, { waveSize: '64' }, { only: ['waitcnt', 'hazard'] },
  { vmemLatency: 100 }, { defaultMcpu: GPUS[4] }, { severity: { spare: 'warning', merge: 'warning' } },
];
/** Each fix of a finding costs a search, and one edit can make hundreds of findings. */
const MOST_FIXES = 12;
const MOST_LINES = 3000;

const withFirstFixes = (diagnostics) =>
  plain(diagnostics.map((each, at) => (at < MOST_FIXES ? each : { ...each, fixes: [] })));

/** What an editor asks about a line, in the server's steps. */
const REQUESTS = {
  *diagnostics(document: ApiDocument) {
    return (yield* document.checkInSteps()).map(withFirstFixes);
  },
  *diff({ mir, baseline }: ApiDocument) {
    return baseline && withFirstFixes(yield* baseline.diffInSteps(mir));
  },
  *lenses({ mir, baseline }: ApiDocument, line: number) {
    const [pinned, placed, titles] = [baseline?.readLike(mir), mir.functionAt(line), []];
    for (const { header } of placed ? lensPlacesOf(mir, placed).slice(0, 4) : [])
      titles.push(
        yield* header === undefined ? functionLens(mir, placed, pinned) : loopLens(mir, placed, header, pinned),
      );
    return titles;
  },
  *hints({ mir }: ApiDocument, line: number) {
    const placed = mir.functionAt(line);
    return placed && (yield* inlayHints(mir, placed, { start: Math.max(0, line - 40), end: line + 40 }, HINTS));
  },
  *hovers({ mir }: ApiDocument, line: number) {
    const answers = [];
    for (const { index: character } of [...(mir.source.lines[line] ?? '').matchAll(/[%$]?\w+/g)].slice(0, 6)) {
      const position = { line, character };
      answers.push(
        assemblyOf(mir) ? hoverInAssembly(mir, position) : [hover(mir, position), findReferences(mir, position)],
      );
      yield;
    }
    return answers;
  },
  *moves({ mir }: ApiDocument, line: number) {
    yield;
    return assemblyOf(mir)
      ? []
      : ['up', 'down'].map((way) => moveInstruction(mir, line, way)).map((move) => move?.edits?.() ?? move);
  },
  *cost({ mir }: ApiDocument) {
    yield;
    return [costOfDocument(mir), structureOf(mir)];
  },
};

/** MIR, assembly, logs and Triton's dumps. */
export function editableFilesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(?:mir|s|amdgcn|log|txt)$/.test(name))
    .sort()
    .map((name) => `${folder}/${name}`);
}

/** A long file keeps a few of its functions, and declares the others. Undefined if it is too long all the same. */
export function sampleOf(path: string, random: Random) {
  const text = readFileSync(path, 'utf8');
  const [head, ...all] = text.split(/^(?=---\r?\n(?:#.*\n|\n)*name:)/m);
  const lengthOf = (part: string) => part.split('\n').length;
  if (all.length < 4) return lengthOf(text) < 2 * MOST_LINES ? text : undefined;
  const fitting = all.filter((each) => lengthOf(each) < MOST_LINES);
  const longer = () => [0, 0, 0].map(() => random.pick(fitting)).sort((a, b) => b.length - a.length)[0];
  const kept = [...new Set([longer(), random.pick(fitting)])].join('');
  const names = new Set(kept.match(/(?<=^name: +)\S+/gm));
  const definition = /^ {2}define .*?@([\w.$]+)\(.*{\n[^]*?^ {2}}\n/gm;
  return head.replace(definition, (whole, name) => (names.has(name) ? whole : `  declare void @${name}()\n`)) + kept;
}

/** Each round makes a few edits, and compares the answers. `onCompared` gets its text. */
export function assertEditable(text: string, random: Random, rounds: number, onCompared?) {
  let settings = DEFAULT_SETTINGS;
  const document = new ApiDocument(text, { releases, settings });
  const { mir } = document;
  const editor = new Editor(random);
  const names = Object.keys(REQUESTS);
  const history = [mir.source];
  const log: string[] = [];

  // The server pauses work by the clock. This one runs fast, so that work is paused and taken up again nearly anywhere.
  let [time, tick] = [0, 0];
  const step = (steps) =>
    pausingBy(
      () => (time += tick),
      () => steps.next(),
    );
  const answer = (steps) => {
    for (;;) {
      const { done, value } = step(steps);
      if (done) return value;
    }
  };
  const interrupt = () => {
    // Two requests take turns, until the next edit ends them.
    const running = [0, 0].map(() =>
      REQUESTS[random.pick([...names, 'diagnostics', 'diagnostics'])](document, editor.cursor),
    );
    const { outline } = mir;
    for (let steps = random.pick([0, 0, 0, 1, 3, 10, 40, 1000]); steps > 0 && mir.outline === outline; steps--)
      step(random.pick(running));
  };
  const change = (what: string, source = mir.source) => {
    log.push(what);
    document.text = source.toString();
    interrupt();
  };
  const edit = () => {
    const [kind, edits] = editor.next(mir.source.lines);
    for (const { first, count, added } of edits) {
      const last = mir.source.lines.length - 1;
      const [start, end] = [first, first + count].map((line) => Math.min(line, last) + 1);
      const text = added.map((line) => `${line}\n`).join('');
      log.push(`${kind}: ${start}-${end} ${JSON.stringify(text.slice(0, 100))}`);
      document.edit([{ line: start, column: 1, endLine: end, endColumn: 1, text }]);
      interrupt();
    }
    return edits.length > 0;
  };
  const applyFix = () => {
    const found = random.pick(mir.diagnostics().filter((each, at) => at < MOST_FIXES && each.fixes.length > 0));
    if (found) change(`fix ${found.code}`, mir.source.applyEdits(random.pick(found.fixes).edits()));
  };
  const configure = () => {
    settings = { ...DEFAULT_SETTINGS, ...random.pick(SETTINGS) };
    document.configure({ releases, settings });
    log.push(JSON.stringify(settings));
  };
  const pin = () => {
    document.pin(random.pick([mir.source, mir.source, history[0]]));
    log.push('pin');
    if (random.below(2)) answer(document.prepareInSteps());
  };

  tick = random.pick([0, 4]);
  if (random.below(4)) answer(mir.analyse());
  if (random.below(2)) pin();
  for (let round = 0; round < rounds; round++) {
    tick = random.pick([0, 1, 4, 10]);
    // Undoing keeps the code nearly clean.
    if (history.length > 1 && random.below(6) < history.length) {
      history.length = 1 + random.below(history.length - 1);
      change('undo', history.at(-1));
    }
    for (let count = random.pick([0, 1, 1, 1, 1, 2, 3]); count > 0; count--) {
      const other = [applyFix, applyFix, configure, pin][random.below(30)];
      if (other) other();
      else for (let tries = 0; tries < 10 && !edit();) tries++;
    }
    history.push(mir.source);

    const fresh = new ApiDocument(document.text, { releases, settings });
    if (document.baseline)
      fresh.pin(new ApiDocument(document.baseline.source.toString(), { releases, settings }).mir.source);
    const release = fresh.mir.chooseRelease();
    const asked = new Set([
      ...[0, 0, 0].slice(random.below(4)).map(() => random.pick(names)),
      'diagnostics',
      random.pick(names),
    ]);
    for (const name of asked) {
      // Until the diagnostics have chosen the release again, the others answer for the last one.
      if (name !== 'diagnostics' && mir.release !== release) continue;
      const actual = answer(REQUESTS[name](document, editor.cursor));
      const expected = finish(REQUESTS[name](fresh, editor.cursor));
      try {
        assert.deepEqual(actual, expected);
        assert.equal(/"verify\/internal-error.{0,400}/.exec(JSON.stringify(actual))?.[0], undefined);
      } catch (error) {
        const what = (error as Error).message;
        throw new Error(`${name} after round ${round}\n${log.slice(-8).join('\n')}\n${what}`, { cause: document });
      }
    }
    onCompared?.(document.text);
  }
}
