import assert from 'node:assert/strict';
import { extractedAt, introducedAt, passDiffAt, removedAt } from '../../server/src/ide/passes.ts';
import { functionWithBlocks, irPassSymbols } from '../../server/src/ide/symbols.ts';
import { finish } from '../../server/src/workspace/steps.ts';
import { diagnose, open } from '../support/analyse.ts';
import { folderWith } from '../support/cli.ts';
import { BARRIER, COMMAND, dump, irDump, lineIn, LOAD, log, MOVE, STORE, WAIT } from '../support/pass-log.ts';

const TEXT = [
  COMMAND,
  irDump('gvn', '%x = load i32, ptr addrspace(1) %p, !tbaa !3'),
  irDump('sink', '%x = load i32, ptr addrspace(1) %p, !tbaa !7'),
  irDump('early-cse'),
  dump('amdgpu-isel', [LOAD, MOVE, STORE]),
  dump('machine-cp', [LOAD, MOVE.replace('vgpr4', 'vgpr5'), STORE]),
  dump('postmisched', [MOVE.replace('vgpr4', 'vgpr5'), LOAD, STORE]),
  dump('si-insert-waitcnts', [LOAD, WAIT, STORE]),
  dump('si-mode-register', [LOAD, WAIT, STORE]),
].join('');
const at = (pass: string, wanted?: string) => lineIn(TEXT, pass, wanted);

describe('the passes of a log', () => {
  const document = open(TEXT);

  it('are in the outline, marked where they changed the function', () => {
    const machine = document.outline.functions.map((placed) => functionWithBlocks(document, placed));
    assert.deepEqual(
      [...finish(irPassSymbols(document)), ...machine].map(({ name, detail }) => `${name}: ${detail}`),
      [
        '@k after gvn: ',
        '@k after sink: ',
        '@k after early-cse: ● 1 line removed',
        'k after amdgpu-isel: gfx942',
        'k after machine-cp: ● 1 rewritten; gfx942',
        'k after postmisched: ● 1 moved; gfx942',
        'k after si-insert-waitcnts: ● 1 added, 1 removed; gfx942',
        'k after si-mode-register: gfx942',
      ],
    );
  });

  it('are marked by what follows their banners in a log of -print-before-all', () => {
    const before = open(log({ a: [MOVE], b: [MOVE], c: [MOVE, BARRIER] }, 'Before'));
    assert.deepEqual(
      before.outline.functions.map((placed) => functionWithBlocks(before, placed).detail),
      ['gfx942', '● 1 added; gfx942', 'gfx942'],
    );
  });

  it('lead to where an instruction came and went, through a change of its register', () => {
    assert.deepEqual(introducedAt(document, at('si-mode-register', WAIT)), {
      line: at('si-insert-waitcnts', WAIT),
      message: 'Introduced by si-insert-waitcnts',
    });
    assert.deepEqual(removedAt(document, at('amdgpu-isel', MOVE)), {
      line: at('si-insert-waitcnts', LOAD),
      message: 'Removed or replaced by si-insert-waitcnts',
    });
    assert.match(removedAt(document, at('amdgpu-isel', LOAD)).refusal, /still in the last dump/);
    assert.match(introducedAt(document, at('amdgpu-isel')).refusal, /not on a machine instruction/);
  });

  it("are compared without slot indexes and a log's prefixes", () => {
    const plain = log({ a: [MOVE], b: [MOVE], c: [BARRIER] }).replace(`  ${MOVE}`, `16B\t  ${MOVE}`);
    const text = plain.replace(/^/gm, '12: ');
    assert.deepEqual(passDiffAt(open(text), lineIn(text, 'b')), { refusal: 'b did not change k' });
    const side = (line: string) => `bb.0 (%ir-block.0):\n  liveins: $vgpr0_vgpr1, $vgpr3\n  ${line}\n  S_ENDPGM 0\n`;
    assert.deepEqual(passDiffAt(open(text), lineIn(text, 'c')), {
      title: 'k: c',
      before: side(MOVE),
      after: side(BARRIER),
    });
  });
});

describe('a test made from a dump', () => {
  const errors = (text: string) => diagnose(text).filter(({ severity }) => severity === 'error');

  it('runs the next pass, on the IR that was selected', () => {
    const { text } = extractedAt(open(TEXT), at('machine-cp'));
    assert.match(text, /^# RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 -run-pass=postmisched /);
    assert.match(text, /@k\(ptr addrspace\(1\) %p\)[^]*from %ir\.p/);
    assert.deepEqual(errors(text), []);
  });

  it('names no IR that the log lacks, and has its frame and inline assembly as llc reads them', () => {
    const spill = 'SI_SPILL_V32_SAVE $vgpr3, %stack.1, $sgpr32, 0, implicit $exec :: (store (s32) into %stack.1)';
    const assembly = 'INLINEASM &"; x" [sideeffect] [attdialect], $0:[reguse], $vgpr3, !7';
    const frame = 'Frame Objects:\n  fi#0: dead\n  fi#1: size=4, align=4, at location [SP+8]\n\nbb.0';
    const { text } = extractedAt(open(log({ greedy: [LOAD, spill, assembly] }).replace('bb.0', frame)), 3);
    assert.match(text, /stack:\n {2}- \{ id: 1, type: spill-slot, size: 4, alignment: 4, offset: 8 \}/);
    assert.match(text, /INLINEASM &"; x", 1, 9, \$vgpr3\n/);
    assert.doesNotMatch(text, /%ir/);
    assert.deepEqual(errors(text), []);
  });

  it('is refused for IR, and where no GPU is named', () => {
    assert.match(extractedAt(open(TEXT), at('gvn')).refusal, /dump of IR/);
    assert.match(extractedAt(open(dump('greedy', [MOVE])), 0).refusal, /GPU/);
  });
});

describe('passes', () => {
  const { run } = folderWith({ 'a.log': TEXT });

  it('lists the passes that changed a function', () => {
    const { status, stdout } = run('passes', '--function=k', '--changed', '--format=json', 'a.log');
    const { passes } = JSON.parse(stdout).files[0].functions[0];
    assert.deepEqual(
      [status, ...passes.map(({ pass }) => pass), passes[2].moved, passes[2].line],
      [0, 'early-cse', 'machine-cp', 'postmisched', 'si-insert-waitcnts', 1, at('postmisched') + 1],
    );
  });
});
