import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { at, NAMED, placeOf, useServer } from './reading.ts';

const KINDS = ['', 'text', 'read', 'write'];

describe('navigation', () => {
  const server = useServer();
  const places = async (method: string, text: string, includeDeclaration = true) => {
    const { file, result } = await server.ask(method, text, { context: { includeDeclaration } });
    return result.map(({ range, kind }) => `${placeOf(file, range)}${kind ? ` ${KINDS[kind]}` : ''}`);
  };

  const definitions = {
    'DWORD %‸0': ['40 %0'],
    "virtual-reg: '%‸0'": ['40 %0'],
    'S_BRANCH %bb.1.lo‸op': ['44 bb.1.loop'],
    "point: '%b‸b.1'": ['44 bb.1.loop'],
    '%st‸ack.0': ['36 0'],
    '%ir.o‸ut': ['7 %out'],
    'label %lo‸op': ['12 loop'],
    'hi) @ta‸ble': ['3 @table'],
    'lo) @ca‸llee': ['4 @callee', '19 callee'],
    '\nname: cal‸ler': ['7 @caller'],
    'define void @cal‸ler': ['26 caller'],
    'but not %‸1': [],
  };
  for (const [cursor, expected] of Object.entries(definitions)) {
    it(`finds the definition of ${cursor.trim()}`, async () => {
      assert.deepEqual(await places('definition', at(NAMED, cursor)), expected);
    });
  }

  it('finds the unlabelled entry block and quoted names of the IR', async () => {
    const ir = 'define void @example(ptr %"a b") {\n  ret void\n}';
    const text = mir('bb.0 (%ir-block.0):\nS_NOP 0 :: (load (s32) from %ir."a b")', { ir });
    assert.deepEqual(await places('definition', at(text, '%ir-bl‸ock')), ['3 @example']);
    assert.deepEqual(await places('definition', at(text, '%i‸r."')), ['3 %"a b"']);
  });

  it('finds references, but none in comments, strings or other functions', async () => {
    assert.deepEqual(await places('references', at(NAMED, '%‸1 = V_MOV')), ['29 1', '41 %1', '46 %1']);
    assert.deepEqual(await places('references', at(NAMED, '%‸1 = V_MOV'), false), ['46 %1']);
    assert.deepEqual(await places('references', at(NAMED, 'b‸b.1.loop:')), [
      '34 %bb.1',
      '39 %bb.1',
      '44 bb.1.loop',
      '48 %bb.1.loop',
    ]);
    assert.deepEqual(await places('references', at(NAMED, '- { id: ‸0, name')), ['36 0', '41 %stack.0.buffer']);
    assert.deepEqual(await places('references', at(NAMED, '%bu‸ffer =')), ['9 %buffer', '36 buffer', '41 buffer']);
    assert.deepEqual(await places('references', at(NAMED, 'lo) @ca‸llee')), [
      '4 @callee',
      '10 @callee',
      '19 callee',
      '42 @callee',
    ]);
  });

  it('highlights reads apart from writes, on a half-typed line too', async () => {
    const text = at(NAMED.replace('S_BRANCH %bb.1.loop', '%0.sub0 = V_ADD_U32_e32 $vg, %00'), 'DWORD %‸0');
    assert.deepEqual(await places('documentHighlight', text), [
      '28 0 text',
      '31 %0 text',
      '40 %0 write',
      '46 %0 read',
      '48 %0 write',
      '48 %00 read',
    ]);
  });

  describe('of physical registers', () => {
    const LOOP = mir(`bb.0:
liveins: $vgpr2
$vgpr0_vgpr1 = IMPLICIT_DEF
$vgpr1 = COPY $vgpr2
bb.1:
liveins: $vgpr0_vgpr1
S_NOP 0, implicit $vgpr0_vgpr1
$vgpr0 = V_MOV_B32_e32 1, implicit $exec
S_CBRANCH_SCC1 %bb.1, implicit $scc
bb.2:
$vgpr1 = V_MOV_B32_e32 2, implicit $exec
S_ENDPGM 0, implicit $vgpr1, implicit killed $vgpr0`);

    it('follows each part of a tuple, around a loop too', async () => {
      assert.deepEqual(await places('definition', at(LOOP, 'implicit $v‸gpr0_')), [
        '7 $vgpr0_vgpr1',
        '8 $vgpr1',
        '12 $vgpr0',
      ]);
      assert.deepEqual(await places('definition', at(LOOP, 'killed $v‸gpr0')), ['12 $vgpr0']);
      assert.deepEqual(await places('definition', at(LOOP, 'COPY $v‸gpr2')), ['6 $vgpr2']);
      assert.deepEqual(await places('definition', at(LOOP, 'liveins: $v‸gpr0')), [
        '7 $vgpr0_vgpr1',
        '8 $vgpr1',
        '12 $vgpr0',
      ]);
    });

    it('gives the reads of one value, and not of later ones', async () => {
      assert.deepEqual(await places('documentHighlight', at(LOOP, '$v‸gpr1 = COPY')), [
        '8 $vgpr1 write',
        '10 $vgpr0_vgpr1 text',
        '11 $vgpr0_vgpr1 read',
      ]);
      assert.deepEqual(await places('references', at(LOOP, '$v‸gpr0 = V_MOV'), false), [
        '10 $vgpr0_vgpr1',
        '11 $vgpr0_vgpr1',
        '16 $vgpr0',
      ]);
    });

    it("looks through a bundle's header and a tuple's implicit-def", async () => {
      const bundle = mir(
        'BUNDLE implicit-def $vgpr0 {\n$vgpr0 = COPY $vgpr2\n}\n$vgpr1 = COPY $vgpr3, implicit-def $vgpr0_vgpr1\nS_ENDPGM 0, implicit $vgpr0',
      );
      assert.deepEqual(await places('definition', at(bundle, '0, implicit $v‸gpr0')), ['7 $vgpr0']);
      assert.deepEqual(await places('definition', at(bundle, 'BUNDLE implicit-def $v‸gpr0')), ['7 $vgpr0']);
    });

    it('stops at a call only for what it clobbers', async () => {
      const call = '$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu';
      const text = mir(
        `$vgpr39_vgpr40 = IMPLICIT_DEF\n$exec = S_MOV_B64 -1\n${call}\nS_ENDPGM 0, implicit $vgpr39_vgpr40, implicit $exec`,
      );
      assert.deepEqual(await places('definition', at(text, 'implicit $v‸gpr39')), ['6 $vgpr39_vgpr40', '8 csr_amdgpu']);
      assert.deepEqual(await places('definition', at(text, 'implicit $e‸xec')), ['7 $exec']);
    });

    it("takes the old '%vgpr0' spelling for physical", async () => {
      const text = mir('%vgpr0_vgpr1 = IMPLICIT_DEF\n%vgpr1 = V_MOV_B32_e32 %vg‸pr0, implicit %exec');
      assert.deepEqual(await places('definition', text), ['6 %vgpr0_vgpr1']);
    });

    it('highlights only the nearest of very many reads, but lists all as references', async () => {
      const filler = 'S_NOP 0, implicit $exec\n'.repeat(1000);
      const text = mir(`${filler}S_NOP 1, implicit $e‸xec\n${filler}`);
      const highlights = await places('documentHighlight', text);
      assert.deepEqual([highlights.length, highlights[100]], [200, '1006 $exec read']);
      assert.equal((await places('references', text)).length, 2001);
    });
  });
});
