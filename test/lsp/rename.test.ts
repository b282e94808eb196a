import assert from 'node:assert/strict';
import { mir } from '../support/analyse.ts';
import { at, NAMED, textAt, useServer } from './reading.ts';

describe('rename', () => {
  const server = useServer();
  const renamed = async (text: string, newName: string) => {
    const { file, result } = await server.ask('rename', text, { newName });
    await file.apply({ edit: result });
    return file.text;
  };
  /** `NAMED` with each first text replaced by its second. */
  const changed = (...pairs: [string, string][]) =>
    pairs.reduce((text, [old, fresh]) => at(text, `‸${old}`).replace(`‸${old}`, () => fresh), NAMED);

  it('offers the bare name', async () => {
    for (const [cursor, name] of [
      ['DWORD ‸%0', '0'],
      ['%b‸b.1.loop', '1'],
      ['%bb.1.lo‸op', 'loop'],
      ['lo) @c‸allee', 'callee'],
    ]) {
      const { file, result } = await server.ask('prepareRename', at(NAMED, cursor!));
      assert.deepEqual([textAt(file, result.range), result.placeholder], [name, name]);
    }
  });

  it('renumbers a virtual register, in the header too', async () => {
    const expected = changed(
      ['id: 0, class', 'id: 7, class'],
      ["'%0'", "'%7'"],
      ['%0 = COPY', '%7 = COPY'],
      ['DWORD %0', 'DWORD %7'],
    );
    assert.equal(await renamed(at(NAMED, 'DWORD %‸0'), '%7'), expected);
  });

  it('moves the class out of the header when a register gets a name', async () => {
    const expected = changed(
      ['- { id: 1, class: vgpr_32 } # the', '# the'],
      ['%1 = V_MOV', '%value:vgpr_32 = V_MOV'],
      ['%0, %1,', '%0, %value,'],
      ['not %1', 'not %value'],
    );
    assert.equal(await renamed(at(NAMED, '%‸1 = V_MOV'), 'value'), expected);
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    const declared = mir('undef %‸0.sub0 = COPY $vgpr0', { header: 'registers:\n  - { id: 0, class: vreg_64 }' });
    assert.equal(
      await renamed(crlf(declared), 'pair'),
      crlf(mir('undef %pair.sub0:vreg_64 = COPY $vgpr0', { header: 'registers:' })),
    );
  });

  it('reaches past the error of a half-typed line', async () => {
    assert.equal(
      await renamed(mir('%‸a:vgpr_32 = COPY $vgpr0\nV_ADD ,, %a, %ab'), 'b'),
      mir('%b:vgpr_32 = COPY $vgpr0\nV_ADD ,, %b, %ab'),
    );
  });

  it('renumbers a block', async () => {
    const expected = changed(
      ["'%bb.1'", "'%bb.5'"],
      ['successors: %bb.1', 'successors: %bb.5'],
      ['bb.1.loop:', 'bb.5.loop:'],
      ['%bb.1.loop', '%bb.5.loop'],
    );
    assert.equal(await renamed(at(NAMED, 'b‸b.1.loop:'), 'bb.5'), expected);
  });

  it('renames a block or value of the IR on both sides', async () => {
    assert.equal(await renamed(at(NAMED, 'bb.1.lo‸op:'), 'again'), NAMED.replaceAll('loop', 'again'));
    assert.equal(await renamed(at(NAMED, '%buf‸fer ='), 'slot'), NAMED.replaceAll('buffer', 'slot'));
  });

  it('renames a function in the IR, its header, its callers and the CHECK lines', async () => {
    const expected = NAMED.replaceAll('callee', 'leaf')
      .replace('not @leaf', 'not @callee')
      .replace('@leaf",', '@callee",');
    assert.equal(await renamed(at(NAMED, '\nname: cal‸lee'), 'leaf'), expected);
    const labelled = mir('; GCN-LABEL: {{^}}example:\n; GCN: example_too example\nS_ENDPGM 0');
    assert.equal(
      await renamed(at(labelled, 'name: ex‸ample'), 'f'),
      labelled.replace('name: example', 'name: f').replace('}example:', '}f:'),
    );
  });

  const refusals = [
    ['DWORD %‸0', '10', /'10' is already in use on line 42/],
    ['DWORD %‸0', 'a b', /has a number, or a name/],
    ['DWORD %‸0', 'stack', /has a number, or a name/],
    ['DWORD %‸0', 'address', /Line 31 of the header refers to this register/],
    ['b‸b.1.loop:', '0', /already in use/],
    ['b‸b.1.loop:', 'exit', /A block has a number/],
    ['lo) @c‸allee', 'table', /already in use on line 3/],
    ['lo) @c‸allee', 'llvm.leaf', /for intrinsics/],
    ['%ir.o‸ut', 'entry', /already in use/],
    ['COPY $v‸gpr0', 'x', /Only virtual registers/],
  ] as const;
  for (const [cursor, name, message] of refusals) {
    it(`refuses '${name}' for ${cursor}`, () => assert.rejects(renamed(at(NAMED, cursor), name), message));
  }
});

describe('rename in a lit test', () => {
  const server = useServer();
  const lit = (checks: string[], body: string, header = '') =>
    mir(`${checks.map((check) => `; ${check}`).join('\n')}\n${body}`, { header });
  /** The checks after the rename. */
  const checksAfter = async (text: string, newName: string) => {
    const { file, result } = await server.ask('rename', text, { newName });
    await file.apply({ edit: result });
    return file.text.match(/(?<=[;#] )(?:CHECK|GCN).*/g);
  };
  const TWO = '%‸5:vgpr_32 = COPY $vgpr0\n%3:vgpr_32 = COPY $vgpr1\nS_ENDPGM 0, implicit %5, implicit %3';

  it('leaves the checks alone for a new number, which llc does not print', async () => {
    const checks = ['CHECK: %0:vgpr_32 = COPY $vgpr0', 'CHECK: %5'];
    assert.deepEqual(await checksAfter(lit(checks, TWO), '9'), checks);
  });

  it('follows the number that llc prints, also where a row of the header goes', async () => {
    const checks = ['CHECK: implicit %0, implicit %1, implicit %10'];
    assert.deepEqual(await checksAfter(lit(checks, TWO), 'x'), ['CHECK: implicit %x, implicit %1, implicit %10']);
    const rows = 'registers:\n  - { id: 5, class: vgpr_32 }\n  - { id: 3, class: vgpr_32 }';
    assert.deepEqual(await checksAfter(lit(checks, TWO, rows), 'x'), ['CHECK: implicit %x, implicit %0, implicit %10']);
    assert.deepEqual(await checksAfter(lit(['CHECK: %a, %ab'], TWO.replaceAll('5', 'a')), '7'), ['CHECK: %0, %ab']);
  });

  it('lets the patterns that may find the register find its name', async () => {
    const checks = [
      'CHECK: [[A:%[0-9]+]]:vgpr_32 = COPY $vgpr0',
      'CHECK-NEXT: [[B:%[0-9]+]]:vgpr_32 = COPY $vgpr1',
      'GCN: [[C:%[0-9]+]]:vgpr_32 = V_MOV_B32_e32 %{{[0-9]+}}',
    ];
    assert.deepEqual(await checksAfter(lit(checks, TWO), 'x'), [
      'CHECK: [[A:%([0-9]+|x)]]:vgpr_32 = COPY $vgpr0',
      checks[1],
      'GCN: [[C:%([0-9]+|x)]]:vgpr_32 = V_MOV_B32_e32 %{{([0-9]+|x)}}',
    ]);
  });

  it('does not take a lookalike for the definition', async () => {
    const checks = ['CHECK: [[A:%[0-9]+]]:_(s32) = G_SEXT_INREG %0, 16', 'CHECK: [[B:%[0-9]+]]:_(s32) = G_SEXT %0'];
    const after = await checksAfter(
      lit(checks, '%0:_(s16) = G_IMPLICIT_DEF\n%‸1:_(s32) = G_SEXT %0\n%2:_(s32) = G_SEXT %0'),
      'x',
    );
    assert.deepEqual(
      after,
      checks.map((check) => check.replace('[0-9]+', '([0-9]+|x)')),
    );
  });

  it("keeps to the function's own checks", async () => {
    const one = (name: string) =>
      `# GCN-LABEL: ${name}\n# GCN: %0\n---\nname: ${name}_s32\nbody: |\n  bb.0:\n    %0:vgpr_32 = COPY $vgpr0\n...\n`;
    const [first, second] = [
      ['GCN-LABEL: add', 'GCN: %0'],
      ['GCN-LABEL: mul', 'GCN: %0'],
    ];
    assert.deepEqual(await checksAfter(at(one('add'), '%‸0:') + one('mul'), 'x'), [first[0], 'GCN: %x', ...second]);
    assert.deepEqual(await checksAfter(one('add') + at(one('mul'), 'm‸ul_'), 'f'), [
      ...first,
      'GCN-LABEL: f',
      second[1],
    ]);
  });

  it("follows a block's name", async () => {
    const text = NAMED.replace(/; CHECK: @.*/, '; CHECK: bb.1.loop: %bb.{{[0-9]+}}.loop %ir-block.loop %ir.loop2');
    assert.equal(
      (await checksAfter(at(text, 'S_BRANCH %bb.1.lo‸op'), 'again'))!.at(-1),
      'CHECK: bb.1.again: %bb.{{[0-9]+}}.again %ir-block.again %ir.loop2',
    );
  });

  it('asks first where a check cannot follow', async () => {
    const text = lit(['CHECK: - { id: 0, class: vgpr_32'], TWO);
    await assert.rejects(checksAfter(text, 'x'), /Not renamed. .* the check on line \d+ cannot follow/);
    server.client.choice = (await server.client.next('window/showMessageRequest')).actions[0];
    assert.deepEqual(await checksAfter(text, 'x'), ['CHECK: - { id: 0, class: vgpr_32']);
  });
});
