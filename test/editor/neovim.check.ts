// Runs the set-up of docs/other-editors.md in headless Neovim.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import { CLI, folderWith } from '../support/cli.ts';
import { mir } from '../support/analyse.ts';
import { DPP, WRITE } from '../support/samples.ts';
import { findProgram } from './driver/code-server.ts';

const STEPS = `
vim.cmd.edit('a.mir')
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), 'no diagnostic')
local found = vim.diagnostic.get(0)[1]
io.write(found.message)
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, found.col })
vim.lsp.buf.code_action({ filter = function(action) return action.isPreferred end, apply = true })
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end), 'the diagnostic stays')
vim.cmd.write()
vim.cmd.edit('x86.s')
local x86 = vim.api.nvim_get_current_buf()
vim.cmd('hide edit a.s')
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) > 0 end), 'no diagnostic in assembly')
assert(#vim.lsp.get_clients({ bufnr = x86 }) == 0, 'it took the assembly of another target')
`;

describe('Neovim with the documented set-up', () => {
  it('shows a hazard for the GPU of its settings, and applies the fix', () => {
    const setUp = /```lua\n([^]*?)```/.exec(readFileSync('docs/other-editors.md', 'utf8'))![1];
    const file = (...lines: string[]) => mir(lines.join('\n'), { mcpu: undefined });
    const { cwd, path } = folderWith({
      'a.mir': file(WRITE, DPP),
      'a.s': readFileSync('examples/row-sum.s', 'utf8'),
      'x86.s': 'main:\n\tret\n',
      'check.lua': setUp + STEPS,
      'amdgpu-mir': `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`,
    });
    chmodSync(path('amdgpu-mir'), 0o755);
    const env = { ...process.env, PATH: cwd + delimiter + process.env.PATH, XDG_STATE_HOME: cwd };
    const { status, stdout, stderr } = spawnSync(
      findProgram('nvim', 'NVIM'),
      ['--clean', '-n', '--headless', '-l', 'check.lua'],
      { cwd, env, encoding: 'utf8' },
    );
    assert.equal(status, 0, stderr);
    assert.match(stdout, /DPP needs 2 wait states .* on gfx942/);
    assert.equal(readFileSync(path('a.mir'), 'utf8'), file(WRITE, 'S_NOP 1', DPP));
  });
});
