import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { applyFix, assertFix, findings, fixTitles, tracked } from './support.ts';

const text = (...lines: string[]) => [...lines, 'S_ENDPGM 0'].join('\n');
const file = (...lines: string[]) => tracked(text(...lines));
const branch = (to: number) => `S_CBRANCH_EXECZ %bb.${to}, implicit $exec`;

describe('a successor list', () => {
  const entry = (list: string, ...ending: string[]) =>
    file('bb.0:', `successors: ${list}`.trimEnd(), ...ending, 'bb.1:', 'bb.2:');

  it('is fixed in place, with the weights that stay', () => {
    assertFix(entry('', branch(2)), entry('%bb.2, %bb.1', branch(2)));
    assertFix(entry('%bb.0(1), %bb.1(2), %bb.2(3)', 'S_BRANCH %bb.1'), entry('%bb.1(2)', 'S_BRANCH %bb.1'));
    assertFix(entry('%bb.1(1), %bb.2(2), %bb.1(3)', branch(2)), entry('%bb.1(1), %bb.2(2)', branch(2)));
  });

  it('that names the wrong block is one finding', () => {
    assert.deepEqual(findings(entry('%bb.1', 'S_BRANCH %bb.2')), ['error missing-successor: successors: %bb.1']);
    assertFix(entry('%bb.1', 'S_BRANCH %bb.2'), entry('%bb.2', 'S_BRANCH %bb.2'));
  });

  it('is free where llc does not understand the terminators', () => {
    assert.deepEqual(findings(entry('%bb.0, %bb.1, %bb.2', 'G_BR %bb.2')), []);
    assert.deepEqual(findings(entry('%bb.1', 'G_BR %bb.2')), ['warning missing-successor: successors: %bb.1']);
    assert.deepEqual(findings(entry('')), []);
  });

  it('is written out where inference takes in a block that is only named', () => {
    const address = '$sgpr0 = S_MOV_B32 %bb.2';
    assertFix(file('bb.0:', address, 'bb.1:', 'bb.2:'), entry('%bb.1', address));
  });
});

describe('an instruction after a conditional branch', () => {
  const [start, move] = [['bb.0:', 'liveins: $sgpr0'], '$sgpr1 = S_MOV_B32 $sgpr0'];

  it('gets a block of its own, with its live-ins', () => {
    assertFix(
      file(...start, 'successors: %bb.2, %bb.1', branch(2), move, 'bb.1:', 'bb.2:'),
      file(...start, 'successors: %bb.2, %bb.3', branch(2), 'bb.3:', 'liveins: $sgpr0', move, 'bb.1:', 'bb.2:'),
    );
  });

  it('moves up only if the branch does not read what it writes', () => {
    assertFix(file(...start, branch(1), move, 'bb.1:'), file(...start, move, branch(1), 'bb.1:'), /^Move/);
    assert.deepEqual(fixTitles(file(...start, branch(1), '$exec = S_MOV_B64 0', 'bb.1:')), ['Start a new block here']);
  });
});

describe('the last block', () => {
  it('gets a successor for a lone conditional branch', () => {
    assertFix(
      tracked(`bb.0:\nsuccessors: %bb.0\n${branch(0)}`),
      file('bb.0:', 'successors: %bb.0, %bb.1', branch(0), 'bb.1:'),
    );
  });

  it('should not just stop, unless after a trap or in a sketch', () => {
    assert.deepEqual(findings(tracked('S_SLEEP 1')), ['warning falls-off-function: S_SLEEP']);
    assertFix(tracked('S_SLEEP 1'), file('S_SLEEP 1'));
    for (const whole of [tracked('S_TRAP 2'), mir('S_SLEEP 1'), tracked('%0:sreg_32 = IMPLICIT_DEF')]) {
      assert.deepEqual(findings(whole), []);
    }
  });
});

describe('a PHI', () => {
  const diamond = (...join: string[]) =>
    text('bb.0:', '%0:sreg_32 = S_MOV_B32 0', branch(2), 'bb.1:', '%1:sreg_32 = S_MOV_B32 1', 'bb.2:', ...join);
  const phi = (inputs: string) => tracked(diamond(`%2:sreg_32 = PHI ${inputs}`));
  const GOOD = '%0, %bb.0, %1, %bb.1';

  it('has its inputs swapped, renamed, dropped or added', () => {
    assertFix(phi('%1, %bb.0, %0, %bb.1'), phi(GOOD));
    assert.deepEqual(findings(phi('%0, %bb.0, %1, %bb.2')), ['error phi-not-predecessor: %bb.2']);
    assertFix(phi('%0, %bb.0, %1, %bb.2'), phi(GOOD));
    assertFix(phi(`%0, %bb.2, ${GOOD}`), phi(GOOD));
    assertFix(phi('%0, %bb.0'), phi('%0, %bb.0, undef %2, %bb.1'));
  });

  it('with a value but no block is reported calmly', () => {
    assert.deepEqual(findings(phi('%0, %bb.0, %1')), ['error phi-operand: %1']);
    assert.deepEqual(findings(phi('%0, %1, %bb.1')), ['error phi-operand: %1']);
  });

  it('asks once for tracksRegLiveness', () => {
    const body = diamond(`%2:sreg_32 = PHI ${GOOD}`, `%3:sreg_32 = PHI ${GOOD}`);
    assert.deepEqual(findings(mir(body)), ['error phi-input-not-available: PHI']);
    assertFix(mir(body), tracked(body));
    assertFix(mir(body, { header: 'tracksRegLiveness: false' }), tracked(body));
  });

  it('is not blamed for a wrong successor list', () => {
    const whole = phi(GOOD).replace('bb.0:', 'bb.0:\n    successors: %bb.1');
    assert.deepEqual(findings(whole), ['error missing-successor: successors: %bb.1']);
    assert.deepEqual(findings(applyFix(whole)), []);
  });

  it('gets a warning for two values on one edge, or another size', () => {
    assert.deepEqual(findings(phi(`${GOOD}, %1, %bb.1`)), []);
    assert.deepEqual(findings(phi(`${GOOD}, %0, %bb.1`)), ['warning phi-conflict: %0, %bb.1']);
    assert.deepEqual(findings(tracked(diamond(`%2:sreg_64 = PHI ${GOOD}`))), ['warning phi-conflict: %0']);
  });
});

describe('a property that the body contradicts', () => {
  it('is removed, and its comment kept', () => {
    const body = text('undef %0.sub0:sreg_64 = S_MOV_B32 0');
    assertFix(mir(body, { header: 'isSSA: true # why' }), mir(body, { header: '# why' }));
    assertFix(mir(body, { header: 'noVRegs: true' }), mir(body));
    assert.deepEqual(findings(mir(body, { header: 'noPhis: true\nisSSA: false' })), []);
  });
});

describe('call frames', () => {
  const open = (size = 0) => `ADJCALLSTACKUP ${size}, 0, implicit-def dead $scc`;
  const close = (size = 0) => `ADJCALLSTACKDOWN ${size}, 0, implicit-def dead $scc`;
  const places = (whole: string) => findings(whole).map((each) => each.replace('error call-frame-sequence: ', ''));

  it('pair up with equal sizes on every path', () => {
    assert.deepEqual(places(file('bb.0:', open(8), 'bb.1 (call-frame-size 8):', close(8))), []);
    assert.deepEqual(places(file('bb.0:', open(8), 'bb.1:', close(8))), ['bb.1']);
    assert.deepEqual(places(file(open(8), close(4))), ['ADJCALLSTACKDOWN']);
    assert.deepEqual(places(file(close())), ['ADJCALLSTACKDOWN']);
    assert.deepEqual(places(file('bb.0:', branch(2), 'bb.1:', open(), 'bb.2:')), ['bb.2']);
  });

  it('need adjustsStack outside SSA', () => {
    assert.deepEqual(places(mir(text(open(), close()), { header: 'isSSA: false' })), ['ADJCALLSTACKUP']);
    assert.deepEqual(
      places(mir(text(open(), close()), { header: 'isSSA: false\nframeInfo:\n  adjustsStack: true' })),
      [],
    );
  });
});

describe('convergence tokens', () => {
  const anchor = (name: string) => `${name}:sgpr_64 = CONVERGENCECTRL_ANCHOR`;
  const use = (name: string) => `S_BARRIER implicit ${name}`;
  const FAULT = ['error convergence-control: S_BARRIER'];

  it('nest', () => {
    assert.deepEqual(findings(file(anchor('%0'), anchor('%1'), use('%1'), use('%0'))), []);
    assert.deepEqual(findings(file(anchor('%0'), anchor('%1'), use('%0'), use('%1'))), FAULT);
  });

  it('enter a loop only through its header', () => {
    const loop = (...lines: string[]) => file('bb.0:', anchor('%0'), 'bb.1:', ...lines, branch(1), 'bb.2:');
    assert.deepEqual(findings(loop('%1:sgpr_64 = CONVERGENCECTRL_LOOP %0', use('%1'))), []);
    assert.deepEqual(findings(loop(use('%0'))), FAULT);
  });
});

describe("a bundle's header", () => {
  const bundle = (header: string) => file(`BUNDLE ${header}{`, '$sgpr0 = S_MOV_B32 0', '$sgpr1 = S_MOV_B32 0', '}');

  it('lists every write, unless it is bare', () => {
    assertFix(bundle('implicit-def $sgpr0 '), bundle('implicit-def $sgpr0, implicit-def $sgpr1 '));
    assert.deepEqual([...findings(bundle('')), ...findings(bundle('implicit-def $sgpr0_sgpr1 '))], []);
  });
});
