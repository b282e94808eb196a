import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { readSettings } from '../../server/src/workspace/settings.ts';
import { releases } from '../support/isa.ts';
import { contextOf, diagnose, mir } from '../support/analyse.ts';
import { DPP, NO_GPU, WRITE } from '../support/samples.ts';

const withRuns = (...flags: string[]) =>
  flags.map((each) => `# RUN: llc -mtriple=amdgcn ${each} %s\n`).join('') + NO_GPU;
const targets = (text: string, settings = {}) =>
  contextOf(text, settings).subtargets.map(({ target, origin }) => `${target.name}/${target.waveSize} ${origin}`);

describe('the target', () => {
  const text = withRuns('-mcpu=gfx900', '-mcpu=gfx1100 -mattr=+wavefrontsize64', '-mcpu=gfx900 -o -', '');

  it("is each RUN line's, and the generic GPU for one without -mcpu", () => {
    assert.deepEqual(targets(text, { defaultMcpu: 'gfx942' }), [
      'gfx900/64 run-line',
      'gfx1100/64 run-line',
      'generic/64 run-line',
    ]);
  });

  it("is the user's before that", () => {
    assert.deepEqual(targets(text, { mcpu: 'gfx1100' }), ['gfx1100/64 user']);
    assert.deepEqual(targets(withRuns('-mcpu=gfx1030'), { mattr: '+wavefrontsize64' }), ['gfx1030/64 run-line']);
    assert.deepEqual(targets(withRuns('-mcpu=gfx801', '-mattr=+xnack'), { mattr: '+xnack' }), ['generic/64 run-line']);
  });

  it("is the IR function's before all", () => {
    const ir = `
      define amdgpu_ps void @example(i32 inreg %a,
                                     i32 %b) #1 {
        ret void
      }
      attributes #1 = { nounwind "target-cpu"="gfx1010" "target-features"="+wavefrontsize64" }`;
    const file = mir('S_ENDPGM 0', { ir });
    assert.deepEqual(targets(file, { mcpu: 'gfx942' }), ['gfx1010/64 function-attribute']);
    assert.equal(contextOf(file).ir.callingConvention, 'amdgpu_ps');
  });

  it('is the default setting last, and with none that is said once and no hazard claimed', () => {
    assert.deepEqual(targets(NO_GPU, { defaultMcpu: 'gfx942' }), ['gfx942/64 default-setting']);
    const two = NO_GPU + NO_GPU.replace('example', 'second');
    assert.deepEqual(
      diagnose(two).map(({ code, severity }) => `${severity} ${code}`),
      ['warning verify/no-gpu'],
    );
  });
});

describe('a chosen GPU', () => {
  const features = (text: string, settings) =>
    contextOf(text, settings).subtargets.map(({ target }) => target.spec.mattr ?? '');

  it('keeps the -mattr of the RUN lines that are most like it', () => {
    const text = withRuns('-mcpu=gfx900 -mattr=-xnack', '-mcpu=gfx1100 -mattr=+wavefrontsize64');
    assert.deepEqual(features(text, { mcpu: 'gfx1200' }), ['+wavefrontsize64']);
    assert.deepEqual(features(text, { mcpu: 'gfx942' }), ['-xnack']);
    assert.deepEqual(features(text, { mcpu: 'gfx942', mattr: '+xnack' }), ['+xnack']);
    assert.deepEqual(features(withRuns('-mcpu=gfx1100 -mattr=+cumode', '-mcpu=gfx1100'), { mcpu: 'gfx1100' }), ['']);
  });

  it('drops only a wave size that it lacks, and a chosen wave size replaces only that', () => {
    const text = withRuns('-mcpu=gfx1010 -mattr=+wavefrontsize32,-xnack');
    assert.deepEqual(features(text, { mcpu: 'gfx900' }), ['-xnack']);
    assert.deepEqual(features(text, { waveSize: '64' }), ['-xnack,+wavefrontsize64']);
  });

  it('may be a target ID', () => {
    for (const key of ['mcpu', 'defaultMcpu']) {
      const { target } = contextOf(NO_GPU, { [key]: 'gfx942:sramecc+:xnack-' });
      assert.deepEqual([target.name, target.xnack, target.has('sramecc')], ['gfx942', false, true]);
      assert.ok(!diagnose(NO_GPU, { [key]: 'gfx942:xnack-' }).some(({ code }) => code.endsWith('-gpu')));
    }
    assert.equal(contextOf(withRuns('-mcpu=gfx90a -mattr=+xnack'), { mcpu: 'gfx942:xnack-' }).target.xnack, false);
    const problem = (mcpu: string) => readSettings({ mcpu }, releases).problems[0]?.message;
    assert.equal(problem('amdgcn-amd-amdhsa--gfx90a:xnack+'), undefined);
    assert.match(problem('gfx1100:xnack+'), /gfx1100 has no xnack/);
    assert.match(problem('gfx942:xnack'), /not a target ID such as/);
  });
});

describe("llc's options", () => {
  const read = (name: string) => readFileSync(new URL(`../cases/${name}.mir`, import.meta.url), 'utf8');
  const lines = (text: string) =>
    diagnose(text)
      .filter(({ severity }) => severity === 'error' || severity === 'warning')
      .map(({ range }) => text.split('\n')[range.start.line]);

  for (const name of ['files/mattr-beats-attribute', 'files/start-before-late-pass', 'files/run-line-of-a-wrapper']) {
    it(`give the marked line of ${name}`, () => {
      const marked = read(name)
        .split('\n')
        .filter((line) => line.includes('<-- here'));
      assert.deepEqual([...new Set(lines(read(name)))], marked);
    });
  }

  it('switch SGPR waits off and on over the attribute, each for its own RUN line', () => {
    const off = read('files/sgpr-hazard-flag-off');
    const [run] = off.split('\n');
    const attributeOff = off.replace('@f()', '@f() "amdgpu-sgpr-hazard-wait"="0"');
    assert.equal(lines(off).length, 0);
    assert.equal(lines(off.replace('wait=0', 'wait=false')).length, 0);
    assert.equal(lines(attributeOff.replace('wait=0', 'wait')).length, 1);
    assert.equal(lines(`${run.replace('-amdgpu-sgpr-hazard-wait=0', '')}\n${off}`).length, 1);
  });
});

describe('code with no GPU', () => {
  const found = (text: string, settings = {}) =>
    diagnose(text, settings).map(({ severity, code }) => `${severity} ${code}`);

  it('gets only a note while its waits are still to come', () => {
    assert.deepEqual(found(mir('$sgpr0 = COPY $sgpr1', { mcpu: undefined })), ['info verify/no-gpu']);
  });

  it('does not pass when only its hazards are asked for', () => {
    assert.deepEqual(found(NO_GPU, { only: ['hazard'] }), ['warning verify/no-gpu']);
    assert.deepEqual(found(NO_GPU, { only: ['duplicate-function'] }), []);
  });
});

describe('a missing wait state', () => {
  const severity = (flags: string, extra = '', stage = 'auto') => {
    const text = mir(`${extra}\n${WRITE}\n${DPP}`).replace('-run-pass=none', flags);
    return diagnose(text, { only: ['hazard'], stage })[0]?.severity;
  };

  it('is a warning where the RUN line names its pass or starts after it, and a hint for another pass', () => {
    assert.equal(severity('-run-pass=si-insert-waitcnts,post-RA-hazard-rec', '$sgpr0 = COPY $sgpr1'), 'warning');
    assert.equal(severity('-start-after=post-RA-hazard-rec'), 'warning');
    assert.equal(severity('-start-after=postrapseudos'), 'hint');
    assert.equal(severity('-run-pass si-insert-waitcnts'), 'hint');
  });

  it('is otherwise a warning unless the code shows that the pass is still to come', () => {
    assert.equal(severity(''), 'warning');
    for (const early of ['$sgpr0 = COPY $sgpr1', 'ATOMIC_FENCE 5, 2', 'S_WAITCNT_soft 0']) {
      assert.equal(severity('', early), 'hint');
      assert.equal(severity('', early, 'final'), 'warning');
    }
  });

  it('does not exist before register allocation', () => {
    assert.equal(severity('', '%0:sreg_32 = S_MOV_B32 0', 'final'), undefined);
  });
});
