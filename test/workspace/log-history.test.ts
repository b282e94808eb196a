import assert from 'node:assert/strict';
import { SourceText } from '../../server/src/text/source.ts';
import { diagnose, open } from '../support/analyse.ts';
import { BARRIER, COMMAND, dump, lineIn, LOAD, log, MOVE, STORE, WAIT } from '../support/pass-log.ts';
import { plain } from '../support/plain.ts';

const LDS_WAIT = 'S_WAITCNT 49279';
const EARLY = [LOAD, MOVE, STORE, BARRIER];
const FINISHED = [LOAD, MOVE, WAIT, STORE, LDS_WAIT, BARRIER];
const UNWAITED = FINISHED.filter((each) => each !== WAIT);
const summary = (text: string, settings = {}) =>
  diagnose(text, settings).map(({ severity, code, passes }) => `${severity} ${code} ${passes?.first}..${passes?.last}`);

describe('a finding in a log', () => {
  it('is not a wait that a later pass inserts', () => {
    assert.deepEqual(
      summary(log({ postmisched: EARLY, 'block-placement': EARLY, 'si-insert-waitcnts': FINISHED })),
      [],
    );
  });

  it('is one hint, which blames no pass, where the log ends before that pass', () => {
    const found = diagnose(log({ postmisched: [LOAD, STORE], 'block-placement': [LOAD, STORE] }));
    assert.deepEqual(
      found.map(({ severity, message }) => [severity, /first/.test(message)]),
      [['hint', false]],
    );
  });

  it('is reported once, at the pass that deleted the wait, though the line changes', () => {
    const text = log({
      postmisched: EARLY,
      'si-insert-waitcnts': FINISHED,
      'si-pre-emit-peephole': UNWAITED,
      'post-RA-hazard-rec': UNWAITED.map((line) => line.replace('$vgpr2, 0, 0', 'killed $vgpr2, 4, 0')),
      'branch-relaxation': UNWAITED,
    });
    assert.deepEqual(summary(text), ['warning waitcnt/result-read si-pre-emit-peephole..branch-relaxation']);
    const [{ message, range }] = diagnose(text);
    assert.match(message, /\(first appears after si-pre-emit-peephole; lasts 3 dumps, to the last one\)$/);
    assert.equal(range.start.line, lineIn(text, 'si-pre-emit-peephole', STORE));
  });

  it('is the fault of the pass that should have inserted the wait, and again of one that brings it back', () => {
    const text = log({
      postmisched: EARLY,
      'si-insert-waitcnts': UNWAITED,
      'si-mode-register': FINISHED,
      'si-insert-hard-clauses': UNWAITED,
    });
    assert.deepEqual(summary(text), [
      'warning waitcnt/result-read si-insert-waitcnts..si-insert-waitcnts',
      'warning waitcnt/result-read si-insert-hard-clauses..si-insert-hard-clauses',
    ]);
    assert.match(diagnose(text)[0].message, /lasts 1 dump, gone after si-mode-register/);
  });

  it('is the same when the dumps of a long log are freed', () => {
    const passes = {
      postmisched: EARLY,
      'si-insert-waitcnts': UNWAITED,
      'si-mode-register': UNWAITED,
      'branch-relaxation': FINISHED,
    };
    const text = log(passes) + '\n'.repeat(50_000);
    const document = open(text);
    document.freesFunctions = true;
    const first = () => document.contextOf(document.outline.functions[0]).fn;
    const before = first();
    assert.deepEqual(plain(document.diagnostics()), plain(diagnose(text)));
    assert.match(document.diagnostics()[0].message, /lasts 2 dumps, gone after branch-relaxation/);
    assert.notEqual(first(), before);
  });

  it('names the pass before the banner in a log of -print-before-all', () => {
    const [{ message }] = diagnose(log({ 'si-pre-emit-peephole': FINISHED, 'post-RA-hazard-rec': UNWAITED }, 'Before'));
    assert.match(message, /first appears after si-pre-emit-peephole, before post-RA-hazard-rec/);
  });

  it('is reported for each function and each run of the compiler', () => {
    const both = (pass: string) => dump(pass, UNWAITED) + dump(pass, UNWAITED, 'After', 'other');
    const run = COMMAND + both('si-insert-waitcnts') + both('si-mode-register');
    assert.deepEqual(
      diagnose(run + run).map((each) => each.function),
      ['k', 'other', 'k', 'other'],
    );
  });

  it('moves to the next dump when an edit repairs the first', () => {
    const text = (first: string[]) => log({ 'si-insert-waitcnts': first, 'si-mode-register': UNWAITED });
    const document = open(text(UNWAITED));
    assert.equal(document.diagnostics()[0].passes?.first, 'si-insert-waitcnts');
    document.source = SourceText.of(text(FINISHED));
    assert.equal(document.diagnostics()[0].passes?.first, 'si-mode-register');
  });
});

describe('a pass that only reorders', () => {
  const FENCED = [LOAD, MOVE, STORE, 'ATOMIC_FENCE 5, 2', BARRIER];
  const LIFTED = [LOAD, MOVE, BARRIER, STORE, 'ATOMIC_FENCE 5, 2'];
  const order = (text: string) => summary(text, { only: ['order'] });

  it('may move what nothing depends on', () => {
    assert.deepEqual(order(log({ 'si-post-ra-bundler': EARLY, postmisched: [MOVE, LOAD, STORE, BARRIER] })), []);
  });

  it('is reported once for a barrier lifted above its LDS write', () => {
    const text = log({
      'si-post-ra-bundler': FENCED,
      postmisched: LIFTED,
      'block-placement': LIFTED,
      'si-insert-waitcnts': [LOAD, MOVE, BARRIER, WAIT, STORE],
    });
    assert.deepEqual(summary(text), ['warning order/barrier-crossed postmisched..si-insert-waitcnts']);
    assert.equal(diagnose(text)[0].range.start.line, lineIn(text, 'postmisched', BARRIER));
  });

  it('is reported until a pass puts the instructions back', () => {
    const text = log({ 'si-post-ra-bundler': FENCED, postmisched: LIFTED, 'fentry-insert': LIFTED, fork: FENCED });
    assert.deepEqual(order(text), ['warning order/barrier-crossed postmisched..fentry-insert']);
  });

  it('is reported for a lost store, unless the log leaves out the passes between', () => {
    const lost = [LOAD, MOVE, BARRIER];
    assert.deepEqual(order(log({ 'si-post-ra-bundler': EARLY, postmisched: lost })), [
      'warning order/instruction-lost postmisched..postmisched',
    ]);
    assert.deepEqual(order(log({ prologepilog: EARLY, postmisched: lost })), []);
  });

  it('is compared between its own two dumps', () => {
    const text = COMMAND + dump('postmisched', FENCED, 'Before') + dump('postmisched', LIFTED);
    assert.deepEqual(order(text), ['warning order/barrier-crossed postmisched..postmisched']);
  });
});
