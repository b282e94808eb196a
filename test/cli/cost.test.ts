import assert from 'node:assert/strict';
import { readCase } from '../cost/support.ts';
import { folderWith } from '../support/cli.ts';
import { mir } from '../support/mir-file.ts';

describe('cost', () => {
  const { run } = folderWith({
    'a.txt': readCase('triton/matmul-gfx942.txt'),
    'b.txt': readCase('cost/matmul-gfx942-loads-sunk.txt'),
    'a.amdgcn': readCase('triton/matmul-gfx942.amdgcn'),
    'broken.mir': mir('NO_SUCH_OPCODE\nS_ENDPGM 0'),
  });

  it('gives both files and their difference as JSON', () => {
    const { status, stdout } = run('cost', '--mcpu=gfx942', '--format=json', '--vmem-latency=500', 'a.txt', 'b.txt');
    const { latencies, files, difference } = JSON.parse(stdout);
    const [before, after] = files.map(({ functions }) => functions[0]);
    const { name, gpu, vgprs, agprs, occupancy, loops } = before;
    assert.deepEqual(
      [status, latencies.vmem, files[1].path, name, gpu, vgprs, agprs, occupancy, loops[0].header, loops[0].line],
      [0, 500, 'b.txt', 'matmul', 'gfx942', 80, 16, 5, 'bb.5', 2030],
    );
    assert.deepEqual(difference[0].loops, [{ header: 'bb.5', cycles: after.loops[0].cycles - loops[0].cycles }]);
  });

  it('reads assembly, and says that its cycles are a model', () => {
    const { stdout } = run('cost', '--dynamic-lds=16384', 'a.amdgcn');
    assert.match(
      stdout,
      /occupancy 4 of 8, limited by LDS\n {2}loop \.LBB0_3 on line 231: \d+ cycles[^]*not a measurement/,
    );
  });

  it('does not exit with 0 when it lacks a GPU or could not read a line', () => {
    const [noGpu, broken, badFlag] = [
      run('cost', 'a.txt'),
      run('cost', 'broken.mir'),
      run('cost', '--lds-latency=x', 'a.amdgcn'),
    ];
    assert.deepEqual([noGpu.status, broken.status, badFlag.status], [2, 1, 2]);
    assert.match(
      noGpu.stderr + broken.stdout + badFlag.stderr,
      /give --mcpu[^]*left out[^]*--lds-latency: 'x' is not a whole number/,
    );
  });
});
