import assert from 'node:assert/strict';
import { diagnose, fixed, mir } from '../support/analyse.ts';
import { applyFix, assertFix, findings, fixTitles, tracked } from './support.ts';

const EXEC = 'implicit-def $exec, implicit-def dead $scc, implicit $exec';
const save = (mask: string, join: string, opcode = 'SI_IF') => `${mask}:sreg_64 = ${opcode} %c, %bb.${join}, ${EXEC}`;
const restore = (mask: string) => `SI_END_CF ${mask}, ${EXEC}`;
const branch = (to: string) => `S_CBRANCH_SCC1 %bb.${to}, implicit undef $scc`;
const entry = (join: string) => `bb.0:\n%c:sreg_64 = IMPLICIT_DEF\n${branch(join)}`;
const lines = (...parts: string[]) => parts.join('\n');
const file = (...parts: string[]) => tracked(lines(...parts));

describe('a saved EXEC mask that does not dominate its restore', () => {
  const side = ['bb.2:', 'S_ENDPGM 0'];
  const simple = lines(entry('3'), 'bb.1:', save('%m', '3'), ...side, 'bb.3:', restore('%m'), 'S_ENDPGM 0');

  it('is an error only with tracksRegLiveness, and points at both causes', () => {
    assert.deepEqual(findings(tracked(simple)), ['error mask-does-not-dominate: %m']);
    assert.deepEqual(findings(mir(simple)), ['warning mask-does-not-dominate: %m']);
    assert.deepEqual(
      diagnose(tracked(simple))[0]!.related.map(({ message }) => message),
      ['%m is defined here', 'bb.0 can be reached without the definition'],
    );
  });

  it('moves to the split edge of SI_IF or SI_ELSE, with its comment', () => {
    for (const opcode of ['SI_IF', 'SI_ELSE']) {
      const start = (join: string) => lines(entry('3'), 'bb.1:', save('%m', join, opcode), ...side);
      assertFix(
        file(start('3'), 'bb.3:', `${restore('%m')} ; join`),
        file(start('4'), 'bb.4:', `${restore('%m')} ; join`, 'bb.3:'),
        /^Split the edge/,
      );
    }
  });

  it('keeps weights, live-ins and IR names', () => {
    const ir = 'define void @example() {\n  br label %join\njoin:\n  ret void\n}';
    const named = (...parts: string[]) => tracked(lines(entry('3.join'), ...parts), { ir });
    const join = ['bb.3.join:', 'liveins: $exec'];
    assertFix(
      named(
        'bb.1:',
        'successors: %bb.3.join(0x60), %bb.2(0x20)',
        save('%m', '3.join'),
        ...side,
        ...join,
        restore('%m'),
        'S_ENDPGM 0',
      ),
      named(
        'bb.1:',
        'successors: %bb.4(0x60), %bb.2(0x20)',
        save('%m', '4'),
        ...side,
        'bb.4:',
        'successors: %bb.3',
        'liveins: $exec',
        restore('%m'),
        ...join,
        'S_ENDPGM 0',
      ),
    );
  });

  it('does not catch the fall-through of an outside block', () => {
    const rest = (join: string) => lines('bb.1:', save('%m', join), ...side);
    assertFix(
      file(entry('1'), 'bb.3:', restore('%m'), 'S_ENDPGM 0', rest('3')),
      file(entry('1'), 'bb.3:', 'S_ENDPGM 0', rest('4'), 'bb.4:', restore('%m'), 'S_BRANCH %bb.3'),
    );
  });

  it('takes all edges of a then side that rejoins, and merges their PHI inputs', () => {
    const then = ['bb.2:', '%7:sreg_64 = S_MOV_B64 1'];
    assertFix(
      file(
        entry('3'),
        'bb.1:',
        save('%m', '3'),
        ...then,
        'bb.3:',
        '%p:sreg_64 = PHI %7, %bb.2, %c, %bb.0, undef %c, %bb.1',
        restore('%m'),
        'S_ENDPGM 0',
      ),
      file(
        entry('3'),
        'bb.1:',
        save('%m', '4'),
        ...then,
        'bb.4:',
        '%8:sreg_64 = PHI %7, %bb.2, undef %c, %bb.1',
        restore('%m'),
        'bb.3:',
        '%p:sreg_64 = PHI %8, %bb.4, %c, %bb.0',
        'S_ENDPGM 0',
      ),
    );
  });

  it('leaves the back edge of a loop that the join heads', () => {
    const loop = [branch('3'), 'bb.5:', 'S_ENDPGM 0'];
    assertFix(
      file(entry('3'), 'bb.1:', save('%m', '3'), ...side, 'bb.3:', restore('%m'), ...loop),
      file(entry('3'), 'bb.1:', save('%m', '6'), ...side, 'bb.6:', restore('%m'), 'bb.3:', ...loop),
    );
  });

  it('fixes nested branches that share a join, in either order', () => {
    for (const masks of [
      ['%inner', '%outer'],
      ['%outer', '%inner'],
    ]) {
      const text = file(
        entry('4'),
        'bb.1:',
        save('%outer', '4'),
        'bb.2:',
        save('%inner', '4'),
        'bb.3:',
        'S_SLEEP 1',
        'bb.4:',
        ...masks.map(restore),
        'S_ENDPGM 0',
      );
      const result = fixed(text);
      assert.deepEqual(findings(result), []);
      assert.deepEqual(result.match(/SI_END_CF %\w+/g), ['SI_END_CF %inner', 'SI_END_CF %outer']);
    }
  });

  it('keeps the report of another read', () => {
    const text = tracked(simple.replace(/S_ENDPGM 0$/, 'S_ENDPGM 0, implicit %m'));
    assert.deepEqual(findings(applyFix(text, /^Split/)), ['error def-does-not-dominate: %m']);
  });

  it('has no fix where a split would be wrong', () => {
    const sideEntry = lines(entry('2'), 'bb.1:', save('%m', '3'), 'bb.2:', 'bb.3:', restore('%m'), 'S_ENDPGM 0');
    for (const body of [
      sideEntry,
      simple.replace('bb.3:', 'bb.3:\nS_SLEEP 1'),
      simple.replace('bb.3:', 'bb.3:\nliveins: $scc'),
      simple.replace('%c, %bb.3', '%c, %bb.2').replace('bb.2:\nS_ENDPGM 0', 'bb.2:'),
      simple.replace('bb.2:', 'bb.2:\n%m = S_MOV_B64 0'),
    ]) {
      assert.ok(findings(tracked(body)).includes('error mask-does-not-dominate: %m'), body);
      assert.deepEqual(
        fixTitles(tracked(body)).filter((title) => title.startsWith('Split')),
        [],
        body,
      );
    }
  });
});

describe('a read that its definition does not dominate', () => {
  const def = '%0:sreg_32 = S_MOV_B32 1';
  const use = 'S_ENDPGM 0, implicit %0';

  it('gets a PHI', () => {
    assertFix(
      file(entry('2'), 'bb.1:', def, 'bb.2:', use),
      file(entry('2'), 'bb.1:', def, 'bb.2:', '%1:sreg_32 = PHI undef %0, %bb.0, %0, %bb.1', use.replace('%0', '%1')),
    );
  });

  it('has its definition moved up, unless that passes a source', () => {
    const [read, source] = ['S_NOP 0, implicit %0', '%1:sreg_32 = S_MOV_B32 1'];
    assertFix(file(read, source, def, use), file(def, read, source, use));
    assert.deepEqual(fixTitles(file(read, source, '%0:sreg_32 = COPY %1', use)), []);
  });

  it('outside SSA needs some definition on every path', () => {
    const arms = (other: string) =>
      file(entry('2'), 'bb.1:', def, 'S_BRANCH %bb.3', 'bb.2:', other, 'bb.3:', use, 'bb.4:', def, 'S_ENDPGM 0');
    assert.deepEqual(findings(arms(def)), []);
    assert.deepEqual(findings(arms('S_SLEEP 1')), ['error def-does-not-dominate: %0']);
  });

  it('is a warning in the entry block, where llc misses it', () => {
    const self = '%0:sreg_32 = S_MOV_B32 %0';
    assert.deepEqual(findings(file('bb.0:', self, use)), ['warning def-does-not-dominate: %0']);
    assert.deepEqual(findings(file('bb.0:', 'bb.1:', self, use)), ['error def-does-not-dominate: %0']);
  });

  it('names a wrong flag as the cause', () => {
    assertFix(file('bb.0:', `dead ${def}`, 'bb.1:', use), file('bb.0:', def, 'bb.1:', use));
    const part = '%0.sub0:sreg_64 = S_MOV_B32 1';
    assertFix(file('bb.0:', 'bb.1:', part, 'S_ENDPGM 0'), file('bb.0:', 'bb.1:', `undef ${part}`, 'S_ENDPGM 0'));
  });

  it('is fine when undef, unreachable, or perhaps defined by a broken line', () => {
    assert.deepEqual(findings(file(entry('2'), 'bb.1:', def, 'bb.2:', 'S_ENDPGM 0, implicit undef %0')), []);
    assert.deepEqual(findings(file('bb.0:', 'S_ENDPGM 0', 'bb.1:', use, 'bb.2:', def, 'S_ENDPGM 0')), []);
    assert.equal(
      findings(file('bb.0:', '%0:sreg_32 = S_MOV_B32 (', branch('2'), 'bb.1:', def, 'bb.2:', use)).length,
      1,
    );
  });
});

describe('SI_LOOP', () => {
  it('goes by dominance, not by the order of the text', () => {
    const loop = `SI_LOOP %c, %bb.1, ${EXEC}`;
    const end = ['bb.3:', 'S_ENDPGM 0'];
    assert.deepEqual(findings(file(entry('2'), 'bb.1:', 'bb.2:', loop, ...end)), [
      'warning loop-target-not-header: %bb.1',
    ]);
    assert.deepEqual(
      findings(file(entry('1'), 'S_BRANCH %bb.3', 'bb.2:', loop, ...end, 'bb.1:', 'S_BRANCH %bb.2')),
      [],
    );
  });
});
