import assert from 'node:assert/strict';
import { clusterExports } from '../../server/src/ide/cluster-exports.ts';
import { diagnose, fixed, open } from '../support/analyse.ts';
import { bodyOf, done, exp, file, globalLoad, globalStore, lineOf, valu } from './support.ts';

const only = ['export'];
const END = 'S_ENDPGM 0';
const skipTo = (block: number) => `S_CBRANCH_SCC1 %bb.${block}, implicit $scc`;
const fixedBody = (lines: string[]) => bodyOf(fixed(file(lines), { only }));

/** Severity, rule and target of each finding. */
function found(lines: string[], rest = {}, text = file(lines, rest)) {
  return diagnose(text, { only }).map(
    ({ severity, code, range }) =>
      `${severity} ${code.slice(14)} ${/\d+/.exec(text.split('\n')[range.start.line]!)![0]}`,
  );
}

describe('the done bit', () => {
  it('is separate for positions and pixels, and means nothing on a parameter', () => {
    assert.deepEqual(found([done(12), done(32), exp(33), done(0), END]), []);
    assert.deepEqual(found([exp(12), done(32), END]), ['warning missing-done 12']);
  });

  it('moves to the last export of its group', () => {
    assert.deepEqual(fixedBody([done(0), done(1), exp(8), exp(32), END]), [exp(0), exp(1), done(8), exp(32), END]);
  });

  it('is followed along paths, with no fix across blocks', () => {
    const joined = ['bb.0:', skipTo(2), 'bb.1:', done(0), 'bb.2:', done(8), END];
    assert.deepEqual(found(joined), ['warning after-done 8']);
    assert.equal(fixed(file(joined), { only }), file(joined));
    assert.deepEqual(found(['bb.0:', done(0), skipTo(2), 'bb.1:', exp(8), 'bb.2:', END]), ['warning after-done 8']);
    assert.deepEqual(found(['bb.0:', done(0), skipTo(0), 'bb.1:', END]), ['warning after-done 0']);
    assert.deepEqual(found(['bb.0:', exp(0), skipTo(2), 'bb.1:', done(1), 'bb.2:', END]), ['warning missing-done 0']);
  });

  it('gets no warning on the two ifs that llc makes of an if-else', () => {
    const lines = ['bb.0:', exp(0), skipTo(2), 'bb.1:', done(1), 'bb.2:', skipTo(4), 'bb.3:', done(2), 'bb.4:', END];
    assert.deepEqual(found(lines), ['info missing-done 0', 'info after-done 2']);
  });

  it('may come again in the exit block of a kill', () => {
    const exit = ['$exec = S_MOV_B64 0', done(9).replace('0, 0, 1', '1, 0, 0'), END];
    assert.deepEqual(found(['bb.0:', done(0), skipTo(2), 'bb.1:', END, 'bb.2:', ...exit]), []);
  });

  it('is not missed where an epilog, a broken line or the test of a pass may explain it', () => {
    assert.deepEqual(found([exp(0), 'SI_RETURN_TO_EPILOG']), []);
    assert.deepEqual(found([exp(0), 'EXP_DON 1', END]), []);
    assert.deepEqual(found([], {}, file([exp(0), END]).replace('=none', '=si-wqm')), []);
  });
});

describe('an export target', () => {
  it('depends on the generation', () => {
    const lacking = (mcpu: string) =>
      found(
        [9, 10, 16, 20, 21, 32, 64].map((target) => exp(target)),
        { mcpu },
      )
        .filter((each) => each.includes('target'))
        .map((each) => Number(each.split(' ')[2]));
    assert.deepEqual(lacking('gfx900'), [10, 16, 20, 21, 64]);
    assert.deepEqual(lacking('gfx1030'), [10, 21, 64]);
    assert.deepEqual(lacking('gfx1100'), [9, 10, 32, 64]);
  });
});

describe('the order of exports', () => {
  const store = globalStore('$vgpr4_vgpr5', '$vgpr1', 0);
  const load = globalLoad('$vgpr6', '$vgpr4_vgpr5', 0);

  it('is fixed without moving anything else, and with its comments', () => {
    const lines = [store, `${exp(32)} ; first`, exp(33), load, done(12, '$vgpr6'), END];
    assert.deepEqual(fixedBody(lines), [store, load, done(12, '$vgpr6'), `${exp(32)} ; first`, exp(33), END]);
  });

  it('hands a killed flag to the sunken export', () => {
    assert.deepEqual(fixedBody([exp(32), done(12, 'killed $vgpr0')]), [done(12), exp(32, 'killed $vgpr0')]);
  });

  for (const between of [
    valu('$vgpr0'),
    'S_WAITCNT 0',
    'S_BARRIER',
    'S_SETPRIO 1',
    'SCHED_BARRIER 0',
    '$exec_lo = S_MOV_B32 1',
  ]) {
    it(`gets no hint across ${between}`, () => assert.deepEqual(found([exp(32), between, done(12), END]), []));
  }

  function clustered(lines: string[]) {
    const document = open(file(lines));
    const move = clusterExports(document, lineOf(file(lines), 'EXP'))!;
    return 'refusal' in move ? move.refusal : bodyOf(document.source.applyEdits(move.edits()).toString());
  }

  it('clusters at the last export, and keeps the memory order that ran through several', () => {
    const lines = [store, exp(33), exp(12), exp(32), load, done(13), END];
    assert.deepEqual(clustered(lines), [store, load, exp(12), done(13), exp(33), exp(32), END]);
  });

  it('clusters higher up where a source is overwritten', () => {
    const lines = [exp(32), valu('$vgpr1'), valu('$vgpr0'), done(12, '$vgpr1'), END];
    assert.deepEqual(clustered(lines), [valu('$vgpr1'), done(12, '$vgpr1'), exp(32), valu('$vgpr0'), END]);
  });

  it('clusters one region only', () => {
    const lines = [exp(32), exp(12), 'S_SETPRIO 0', done(13)];
    assert.deepEqual(clustered(lines), [exp(12), exp(32), 'S_SETPRIO 0', done(13)]);
  });

  it('says why it cannot cluster', () => {
    assert.match(
      String(clustered([exp(32), valu('$vgpr0'), done(12)])),
      /on line 7 overwrites \$vgpr0, which EXP on line 6 reads/,
    );
    assert.match(String(clustered([done(12), exp(32)])), /clustered already/);
  });
});
