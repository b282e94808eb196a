import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { assertFix, findings, fixTitles, tracked } from './support.ts';

const NULL_EXPORT = 'EXP_DONE 9, undef $vgpr0, undef $vgpr0, undef $vgpr0, undef $vgpr0, 1, 0, 0, implicit $exec';

/** bb.1 is the exit block; bb.2 and bb.3 do work. */
const shader = (...entry: string[]) =>
  tracked(
    [
      'bb.0:',
      ...entry,
      'bb.1:',
      NULL_EXPORT,
      'S_ENDPGM 0',
      'bb.2:',
      'S_SLEEP 1',
      'bb.3:',
      'S_SLEEP 2',
      'S_ENDPGM 0',
    ].join('\n'),
  );
const live = (block: number) => `S_CBRANCH_EXECNZ %bb.${block}, implicit $exec`;
const dead = (block: number) => `S_CBRANCH_EXECZ %bb.${block}, implicit $exec`;

describe('a skip block that nothing reaches', () => {
  it('is an error exactly where llc rejects the block', () => {
    const ending = ['S_BRANCH %bb.2', live(2), 'S_BRANCH %bb.1'];
    assert.deepEqual(findings(shader('successors: %bb.2', ...ending)), ['warning unreachable-skip-block: S_BRANCH']);
    assert.deepEqual(findings(shader(...ending)), ['error unreachable-skip-block: S_BRANCH']);
    assert.deepEqual(findings(shader('successors: %bb.2', ...ending.slice(0, 2))), [
      'error unreachable-skip-block: S_BRANCH',
    ]);
  });

  it('loses the first branch when both have one target, and keeps its comment', () => {
    assertFix(shader('S_BRANCH %bb.2 ; why', live(2)), shader('; why', live(2)));
  });

  it('sends live waves to the first target, and keeps the weights that stay', () => {
    assertFix(
      shader('successors: %bb.2(0x10), %bb.3(0x70) ; both', 'S_BRANCH %bb.3', live(2)),
      shader('successors: %bb.3(0x70), %bb.1 ; both', live(3)),
    );
  });

  it('swaps the branches when the dead one names the exit', () => {
    assertFix(shader('S_BRANCH %bb.3', `${dead(1)} ; no lanes`), shader(`${dead(1)} ; no lanes`, 'S_BRANCH %bb.3'));
    assertFix(shader('S_BRANCH %bb.3', dead(1), 'S_BRANCH %bb.2'), shader(dead(1), 'S_BRANCH %bb.3'));
  });

  it('has no fix where live waves would end', () => {
    assert.deepEqual(fixTitles(shader('S_BRANCH %bb.3', live(1), 'S_BRANCH %bb.2')), []);
    assert.deepEqual(fixTitles(shader('S_BRANCH %bb.3', dead(2))), []);
    assert.deepEqual(fixTitles(shader('S_BRANCH %bb.1', live(2))), []);
  });

  it('drops the PHI inputs of an edge that goes', () => {
    const file = (ending: string, inputs: string) =>
      tracked(`bb.0:
        %0:sreg_32 = S_MOV_B32 0
        S_CBRANCH_SCC1 %bb.3, implicit undef $scc
        bb.1:
        ${ending}
        bb.2:
        S_ENDPGM 0
        bb.3:
        %1:sreg_32 = PHI ${inputs}
        bb.4:
        S_SLEEP 1
        S_ENDPGM 0`);
    assertFix(file(`S_BRANCH %bb.4\n${live(3)}`, '%0, %bb.1, %0, %bb.0'), file(live(4), '%0, %bb.0'));
  });
});

describe('an instruction after an unconditional branch', () => {
  const loop = (...ending: string[]) => mir(['bb.0:', ...ending].join('\n'));
  const term = '$exec = S_MOV_B64_term 0';

  it('moves up, each kind to its own place', () => {
    const early = 'SI_EARLY_TERMINATE_SCC0 implicit $exec, implicit $scc';
    assertFix(loop('S_BRANCH %bb.0', `${term} ; kill`), loop(`${term} ; kill`, 'S_BRANCH %bb.0'));
    assertFix(loop('S_BRANCH %bb.0', term, early, 'S_BRANCH %bb.0'), loop(early, term, 'S_BRANCH %bb.0'));
    assertFix(loop(term, 'S_BRANCH %bb.0', early), loop(early, term, 'S_BRANCH %bb.0'));
  });

  it('does not move above a write of what it reads', () => {
    const text = loop(term, 'S_BRANCH %bb.0', '$vgpr0 = V_MOV_B32_e32 0, implicit $exec');
    assert.deepEqual(findings(text), ['error after-unconditional-branch: V_MOV_B32_e32']);
    assert.deepEqual(fixTitles(text), []);
  });

  it('is deleted when it is a second way out', () => {
    assert.deepEqual(findings(loop('S_ENDPGM 0', 'S_ENDPGM 0')), ['warning after-unconditional-branch: S_ENDPGM']);
    assertFix(loop('S_ENDPGM 0', 'S_ENDPGM 0', 'S_ENDPGM 0'), loop('S_ENDPGM 0'));
    assertFix(
      shader('successors: %bb.3, %bb.2', 'S_BRANCH %bb.2', 'S_BRANCH %bb.3'),
      shader('successors: %bb.2', 'S_BRANCH %bb.2'),
    );
  });

  it('is left to the author when it is a conditional branch to no exit', () => {
    const text = shader('S_BRANCH %bb.2', live(3), 'S_BRANCH %bb.2');
    assert.deepEqual(findings(text), ['error after-unconditional-branch: S_CBRANCH_EXECNZ']);
    assert.deepEqual(fixTitles(text), []);
  });
});
