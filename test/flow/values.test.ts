import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { diagnose, fixed, mir, open } from '../support/analyse.ts';

const tracked = (body: string) => mir(body, { mcpu: undefined, header: 'tracksRegLiveness: true' });
const GPU = { mcpu: 'gfx942' };
const codes = (text: string) => diagnose(text, GPU).map(({ code }) => code);
function quickFixed(text: string) {
  const document = open(text, GPU);
  return document.source.applyEdits(document.diagnostics()[0]!.fixes[0]!.edits()).toString();
}
const lines = (...all: string[]) => tracked(all.join('\n'));
const [LOW, HIGH] = ['%0.sub0:sreg_64 = S_MOV_B32 1', '%0.sub1:sreg_64 = S_MOV_B32 2'];
const END = 'S_ENDPGM 0, implicit %0';
const BRANCH = 'S_CBRANCH_EXECZ %bb.2, implicit $exec';

describe("'undef' on a write of a part", () => {
  it('is handed over to the write that now comes first', () => {
    assert.equal(quickFixed(lines(HIGH, `undef ${LOW}`, END)), lines(`undef ${HIGH}`, LOW, END));
    assert.equal(
      quickFixed(lines('bb.0:', HIGH, 'bb.1:', `undef ${LOW}`, END)),
      lines('bb.0:', `undef ${HIGH}`, 'bb.1:', LOW, END),
    );
  });

  it('is not offered where the next trip round a loop needs the other lanes', () => {
    const loop = lines('bb.0:', 'bb.1:', HIGH, 'S_NOP 0, implicit %0', LOW, BRANCH.replace('2', '1'), 'bb.2:', END);
    assert.deepEqual(
      diagnose(loop, GPU).map(({ fixes }) => fixes),
      [[]],
    );
  });

  it('is reported where it discards lanes that are read', () => {
    for (const text of [
      lines(`undef ${HIGH}`, `undef ${LOW}`, END),
      lines('%0:sreg_64 = S_MOV_B64 0', 'S_NOP 0, implicit %0', `undef ${LOW}`, `${END}.sub1`),
      lines('bb.0:', `undef ${HIGH}`, 'bb.1:', `undef ${LOW}`, 'bb.2:', END),
    ]) {
      assert.deepEqual(codes(text), ['verify/discarded-lanes']);
      assert.equal(quickFixed(text), text.replace(`undef ${LOW}`, LOW));
    }
  });

  it('is not reported where they are written again, or not read', () => {
    assert.deepEqual(codes(lines(`undef ${HIGH}`, `undef ${LOW}`, HIGH, END)), []);
    assert.deepEqual(codes(lines(`undef ${HIGH}`, `undef ${LOW}`, `${END}.sub0`)), []);
  });

  describe('around a branch', () => {
    const WHOLE = '%0:sreg_64 = S_MOV_B64 0';
    const found = (...all: string[]) =>
      diagnose(lines('bb.0:', ...all), GPU)
        .filter(({ code }) => code === 'verify/discarded-lanes')
        .map(({ severity }) => severity);

    it('is information on one arm, since the other brings a value', () => {
      assert.deepEqual(found(WHOLE, BRANCH, 'bb.1:', `undef ${LOW}`, 'bb.2:', END), ['info']);
      assert.deepEqual(found(WHOLE, BRANCH, 'bb.1:', `undef ${LOW}`, 'bb.2:', `${END}.sub0`), []);
    });

    it('is a warning on both arms', () => {
      const arms = ['bb.1:', `undef ${LOW}`, 'S_BRANCH %bb.3', 'bb.2:', `undef ${LOW}`];
      assert.deepEqual(found(WHOLE, BRANCH, ...arms, 'bb.3:', END), ['warning', 'warning']);
    });

    it('is a warning below an arm that writes the lanes', () => {
      assert.deepEqual(found(`undef ${LOW}`, BRANCH, 'bb.1:', HIGH, 'bb.2:', `undef ${LOW}`, END), ['warning']);
    });

    it('may discard what the last trip round a loop left', () => {
      const body = [`undef ${LOW}`, 'S_NOP 0, implicit %0', HIGH, BRANCH.replace('2', '1')];
      assert.deepEqual(found(`undef ${LOW}`, 'bb.1:', ...body, 'bb.2:', END), []);
    });
  });
});

describe('a virtual register with unconnected values', () => {
  const [SET, USE] = ['%0:sreg_32 = S_MOV_B32 1', 'S_NOP 0, implicit %0'];
  const REUSED = lines(SET, USE, '%0 = S_MOV_B32 2', END);

  it('gets a new register for the later one', () => {
    assert.deepEqual(codes(REUSED), ['verify/multiple-connected-components']);
    assert.equal(quickFixed(REUSED), lines(SET, USE, '%1:sreg_32 = S_MOV_B32 2', END.replace('%0', '%1')));
    const diamond = (name: string) =>
      lines('bb.0:', SET, USE, ...[SET, BRANCH, 'bb.1:', SET, 'bb.2:', END].map((line) => line.replace('%0', name)));
    assert.equal(quickFixed(diamond('%0')), diamond('%1'));
  });

  it('is not reported where the values meet, one is made of the other, or llc splits them for a dead one', () => {
    assert.deepEqual(codes(lines('bb.0:', SET, BRANCH, 'bb.1:', SET, 'bb.2:', END)), []);
    assert.deepEqual(codes(lines(SET, '%0 = S_MOV_B32 %0', END)), []);
    assert.deepEqual(codes(lines(SET, USE, SET, USE, SET, 'S_ENDPGM 0')), []);
  });

  it('is reported only where a RUN line leads to live intervals', () => {
    const counts = [
      '-run-pass=none',
      '-run-pass=si-fold-operands',
      '-run-pass=greedy',
      '-start-after=machine-scheduler',
    ].map((option) => codes(`# RUN: llc -mtriple=amdgcn ${option} %s\n${REUSED}`).length);
    assert.deepEqual(counts, [0, 0, 1, 1]);
  });
});

describe('a stale flag', () => {
  it("is dropped by a plain fix if it is 'killed'", () => {
    for (const register of ['$sgpr0', '%0:sreg_32']) {
      const file = (flag: string) =>
        lines(`${register} = S_MOV_B32 1`, `S_NOP 0, implicit ${flag}${register}`, `S_ENDPGM 0, implicit ${register}`);
      assert.equal(fixed(file('killed '), GPU), file(''));
    }
  });

  it("is left if it is 'dead', which may be the only sign of a clobber", () => {
    const text = lines('S_CMP_EQ_U32 0, 0, implicit-def dead $scc', 'S_ENDPGM 0, implicit $scc');
    assert.deepEqual([codes(text), fixed(text, GPU)], [['verify/undefined-physical-register'], text]);
  });
});

describe('what llc takes', () => {
  const read = (name: string) => readFileSync(`test/cases/${name}.mir`, 'utf8');

  it('includes a mask with ones above its field, and no other wide one', () => {
    assert.deepEqual(diagnose(read('files/negative-waitcnt')), []);
    assert.deepEqual(codes(lines('S_WAITCNT -65537', 'S_ENDPGM 0')), ['verify/immediate-too-wide']);
  });

  it('includes the kernarg preload prologue, and no other entry that lacks a live-in', () => {
    const text = read('files/kernarg-preload-prolog');
    assert.deepEqual(diagnose(text), []);
    assert.deepEqual(codes(text.replace(' (align 256)', '')), ['verify/livein-not-live-out']);
  });

  it('does not include two variables in one stack slot', () => {
    const text = read('files/two-variables-in-one-stack-slot');
    assert.deepEqual(codes(text), Array(3).fill('syntax/yaml-bad-value'));
    assert.deepEqual(codes(fixed(text, { only: ['syntax'] })), []);
  });
});

describe('an MFMA of examples/gemm.mir that is sunk past the kill of its source', () => {
  it('leaves no error after a plain fix', () => {
    const all = readFileSync('examples/gemm.mir', 'utf8').split('\n');
    const at = all.findIndex((line) => line.includes('= V_MFMA'));
    const sunk = all.toSpliced(at, 2, all[at + 1]!, all[at]!).join('\n');
    const errors = (text: string) => diagnose(text).filter(({ severity }) => severity === 'error').length;
    assert.deepEqual([errors(sunk), errors(fixed(sunk))], [1, 0]);
  });
});
