import assert from 'node:assert/strict';
import fc from 'fast-check';
import { moveBefore } from '../../server/src/fixes/move.ts';
import { moveInstruction, reachOf } from '../../server/src/ide/move.ts';
import { open } from '../support/analyse.ts';
import { bodyOf, dsRead, dsWrite, file, lineOf, valu } from './support.ts';

function movedText(text: string, needle: string, direction: 'up' | 'down') {
  const document = open(text);
  const move = moveInstruction(document, lineOf(text, needle), direction)!;
  return 'refusal' in move ? move.refusal : document.source.applyEdits(move.edits()).toString();
}

function moved(lines: string[], index: number, direction: 'up' | 'down') {
  const text = movedText(file(lines), lines[index]!, direction);
  return text.startsWith('Cannot') ? text : bodyOf(text);
}

describe('moving an instruction', () => {
  const [a, b, c] = [valu('$vgpr1'), valu('$vgpr2'), valu('$vgpr3')];

  it('takes its comment along', () => {
    assert.deepEqual(moved([a, '; on b', `${b} ; b`], 0, 'down'), ['; on b', `${b} ; b`, a]);
    assert.deepEqual(moved([a, '; on b', `${b} ; b`], 2, 'up'), ['; on b', `${b} ; b`, a]);
    const [upper, lower] = [
      ['; LDS: a', '; more on a', a],
      ['; on b', b],
    ];
    assert.deepEqual(moved([c, ...upper, ...lower], 3, 'down'), [c, ...lower, ...upper]);
    assert.deepEqual(moved([c, ...upper, ...lower], 5, 'up'), [c, ...lower, ...upper]);
  });

  it('leaves CHECK lines, and comments that stand apart, where they are', () => {
    const checks = ['; gfx90a-LABEL: name: f', '; GCN-NEXT: V_MOV', '; CHECK: V_MOV', '; gfx90a: V_MOV'];
    assert.deepEqual(moved([...checks, '; on a', a, b], 5, 'down'), [...checks, b, '; on a', a]);
    const apart = (first: string, second: string) => file([first, '; the second half', '', second]);
    assert.equal(movedText(apart(a, b), a, 'down'), apart(b, a));
    assert.equal(movedText(apart(a, b), b, 'up'), apart(b, a));
  });

  it('never leaves its silencing comment to another instruction', () => {
    const silenced = ['; amdgpu-mir: ignore hazard', '; CHECK: V_MOV', a];
    assert.deepEqual(moved([...silenced, b], 2, 'down'), [b, ...silenced]);
  });

  it('moves a selection as a group, whole bundles included', () => {
    const group = (lines: string[], first: number, last: number, direction: 'up' | 'down') => {
      const document = open(file(lines));
      const move = moveInstruction(document, 5 + first, direction, 5 + last)!;
      return 'refusal' in move ? move.refusal : bodyOf(document.source.applyEdits(move.edits()).toString());
    };
    assert.deepEqual(group(['; on a', a, b, c], 1, 2, 'down'), [c, '; on a', a, b]);
    assert.deepEqual(group([a, '; on b', b, c], 1, 3, 'up'), ['; on b', b, c, a]);
    const [d, bundle] = [valu('$vgpr4'), ['BUNDLE implicit-def $vgpr2 {', b, c, '}']];
    assert.deepEqual(group([a, ...bundle, d], 0, 2, 'down'), [d, a, ...bundle]);
    assert.deepEqual(group([a, ...bundle, d], 3, 5, 'up'), [...bundle, d, a]);
    assert.deepEqual(group([bundle[0], a, b, c, '}'], 1, 2, 'down'), [bundle[0], c, a, b, '}']);
    assert.match(String(group([a, b, valu('$vgpr3', '$vgpr1')], 0, 1, 'down')), /line 8 reads \$vgpr1, .* line 6/);
    assert.match(String(group(['bb.0:', a, b, 'bb.1:', c], 1, 3, 'up')), /reaches into another block/);
  });

  it('takes the comments along in a fix too, and leaves the anchor its own', () => {
    const document = open(file(['; on a', a, b, '; on c', `${c} ; c`]));
    const [placed] = document.outline.functions;
    const { fn } = document.contextOf(placed);
    const edits = document.source.placeEdits(moveBefore(fn, [fn.instructions[2]], fn.instructions[0]), placed.start);
    assert.deepEqual(bodyOf(document.source.applyEdits(edits).toString()), ['; on c', `${c} ; c`, '; on a', a, b]);
  });

  it('loses no line, says where the moved ones are, and is undone by the move back', () => {
    const above = fc.array(fc.constantFrom('', '; note', '; CHECK: x', '/* note */'), { maxLength: 3 });
    const shapes = fc.record({
      gaps: fc.array(above, { minLength: 4, maxLength: 4 }),
      first: fc.nat(1),
      count: fc.nat(1),
      isCut: fc.boolean(),
      end: fc.constantFrom('\n', '\r\n'),
    });
    const property = fc.property(shapes, ({ gaps, first, count, isCut, end }) => {
      const whole = file(gaps.flatMap((gap, at) => [...gap, valu(`$vgpr${at}`)]));
      const text = (isCut ? whole.replace('\n...\n', '') : whole).replaceAll('\n', end);
      const [from, to] = [first, first + count].map((at) => lineOf(text, `$vgpr${at}`));
      const step = (before: string, shift: number, direction: 'up' | 'down') => {
        const document = open(before);
        const move = moveInstruction(document, from + shift, direction, to + shift)!;
        assert.ok('edits' in move);
        return { ...move, after: document.source.applyEdits(move.edits()).toString() };
      };
      const { after, lines, distance } = step(text, 0, 'down');
      const moving = (all: string, shift: number) => all.split(end).slice(lines.first + shift, lines.last + shift + 1);
      assert.deepEqual(after.split(end).sort(), text.split(end).sort());
      assert.deepEqual(moving(after, distance), moving(text, 0));
      assert.equal(step(after, distance, 'up').after, text);
    });
    fc.assert(property, { seed: 1, numRuns: 150 });
  });

  it('keeps CRLF, and a missing last line end', () => {
    const saved = (lines: string[]) => file(lines).replace('\n...\n', '').replaceAll('\n', '\r\n');
    assert.equal(movedText(saved([a, b]), a, 'down'), saved([b, a]));
    assert.equal(movedText(saved([a, b]), b, 'up'), saved([b, a]));
  });

  it('hands killed to the read that is now last', () => {
    const swapped = [valu('$vgpr2', 'renamable $vgpr0'), valu('$vgpr1', 'killed renamable $vgpr0')];
    const lines = [valu('$vgpr1', 'renamable $vgpr0'), valu('$vgpr2', 'killed renamable $vgpr0')];
    assert.deepEqual(moved(lines, 0, 'down'), swapped);
    assert.deepEqual(moved(lines, 1, 'up'), swapped);
  });

  it('drops killed where the other read is of a wider register', () => {
    const wide = '$vgpr4_vgpr5 = COPY $vgpr0_vgpr1';
    assert.deepEqual(moved([wide, valu('$vgpr2', 'killed $vgpr0')], 0, 'down'), [valu('$vgpr2', '$vgpr0'), wide]);
  });

  it('hands undef to the part that is now written first', () => {
    assert.deepEqual(moved([valu('undef %0.sub0'), valu('%0.sub1')], 1, 'up'), [
      valu('undef %0.sub1'),
      valu('%0.sub0'),
    ]);
  });

  it('treats a bundle as one, and keeps its members inside', () => {
    const bundle = ['BUNDLE implicit-def $vgpr2 {', b, c, '}'];
    assert.deepEqual(moved([a, ...bundle], 0, 'down'), [...bundle, a]);
    assert.deepEqual(moved([...bundle, a], 4, 'up'), [a, ...bundle]);
    assert.deepEqual(moved([a, ...bundle], 1, 'up'), [...bundle, a]);
    assert.deepEqual(moved(bundle, 1, 'down'), [bundle[0], c, b, '}']);
    assert.equal(moved([...bundle, a], 2, 'down'), 'Cannot move down: the bundle ends there');
    assert.match(
      String(moved([...bundle, valu('$vgpr1', '$vgpr2')], 4, 'up')),
      /reads \$vgpr2, which V_MOV_B32_e32 on line 7 writes/,
    );
  });

  it('is refused with the reason', () => {
    assert.equal(
      moved([dsWrite('%0', '%1', 0), dsRead('%2', '%0', 0)], 1, 'up'),
      'Cannot move up: this instruction reads the LDS that DS_WRITE_B32_gfx9 on line 6 writes',
    );
    assert.equal(moved([a, 'S_ENDPGM 0'], 0, 'down'), 'Cannot move down: S_ENDPGM on line 7 is a terminator');
    assert.equal(moved([a], 0, 'up'), 'Cannot move up: the block starts there');
    assert.match(movedText(file([a, b]).replace('bb.0:\n', 'bb.0:'), b, 'up'), /line 5 holds more than one/);
  });

  it('has a reach that ends at the nearest dependence each way', () => {
    const text = file([valu('%0'), a, b, valu('%1', '%0'), c, valu('%2', '%1')]);
    assert.deepEqual(reachOf(open(text), 8), {
      up: { steps: 2, line: 6, obstacle: 5, reason: 'this instruction reads %0, which V_MOV_B32_e32 on line 6 writes' },
      down: {
        steps: 1,
        line: 9,
        obstacle: 10,
        reason: 'V_MOV_B32_e32 on line 11 reads %1, which this instruction writes',
      },
    });
    assert.equal(reachOf(open(text), 4), undefined);
  });
});
