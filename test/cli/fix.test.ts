import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { replaceFile } from '../../server/src/cli/replace-file.ts';
import { CLI, cli, folderWith } from '../support/cli.ts';
import { CLEAN, DPP_CODE, HAZARD, hazards, withNops, PENDING } from '../support/samples.ts';

const read = (path: string) => readFileSync(path, 'utf8');
const itOnPosix = process.platform === 'win32' ? it.skip : it;

describe('fix', () => {
  it('keeps the byte order mark, the line ends and the mode, and says what it did', () => {
    const text = `\uFEFF${hazards(2).replaceAll('\n', '\r\n')}`;
    const { run, path, cwd } = folderWith({ 'a.mir': text });
    chmodSync(path('a.mir'), 0o664);
    const { mode } = statSync(path('a.mir'));
    const { stdout, stderr, status } = run('fix', 'a.mir');
    assert.deepEqual([stdout, stderr, status], ['', 'a.mir: applied 2 fixes; nothing is left\n', 0]);
    assert.equal(read(path('a.mir')), withNops(text));
    assert.equal(statSync(path('a.mir')).mode, mode);
    assert.deepEqual(readdirSync(cwd), ['a.mir']);
  });

  it('prints instead of writing for --stdout and for standard input', () => {
    const { run, path } = folderWith({ 'a.mir': HAZARD });
    assert.equal(run('fix', '--stdout', 'a.mir').stdout, CLEAN);
    assert.equal(read(path('a.mir')), HAZARD);
    assert.equal(cli(['fix', '-'], { input: hazards(3000) }).stdout, withNops(hazards(3000)));
  });

  it('leaves hints, and the file untouched, unless --only names them', () => {
    const { run, path } = folderWith({ 'a.mir': PENDING });
    const before = statSync(path('a.mir'));
    const { stderr, status } = run('fix', 'a.mir');
    assert.deepEqual(
      [stderr, status],
      [`a.mir: no fix applied; left: 1 hint; more fixes with --only=${DPP_CODE}\n`, 0],
    );
    const after = statSync(path('a.mir'));
    assert.deepEqual([after.ino, after.mtimeMs], [before.ino, before.mtimeMs]);
    run('fix', '--only=hazard', 'a.mir');
    assert.equal(read(path('a.mir')), withNops(PENDING));
  });

  itOnPosix('follows a link', () => {
    const { run, path } = folderWith({ 'real/a.mir': HAZARD });
    symlinkSync('real/a.mir', path('link.mir'));
    run('fix', 'link.mir');
    assert.ok(lstatSync(path('link.mir')).isSymbolicLink());
    assert.equal(read(path('real/a.mir')), CLEAN);
  });

  it('refuses a read-only file, and fixes the others', () => {
    const { run, path } = folderWith({ 'a.mir': HAZARD, 'b.mir': HAZARD });
    chmodSync(path('a.mir'), 0o444);
    const { stderr, status } = run('fix', '.');
    assert.match(stderr, /a.mir: left as it was: the file is read-only/);
    assert.deepEqual([read(path('a.mir')), read(path('b.mir')), status], [HAZARD, CLEAN, 2]);
  });

  itOnPosix('loses nothing when the write fails half way, as on a full disk', () => {
    const { cwd, path } = folderWith({ 'a.mir': hazards(100) });
    const limited = ['-c', 'ulimit -f 2; exec "$@"', 'sh', process.execPath, CLI, 'fix', 'a.mir'];
    const { stderr, status } = spawnSync('sh', limited, { cwd, encoding: 'utf8' });
    assert.match(stderr, /a.mir: left as it was: file too large/);
    assert.deepEqual([read(path('a.mir')), readdirSync(cwd), status], [hazards(100), ['a.mir'], 2]);
  });

  it('keeps what another program wrote meanwhile', async () => {
    const path = folderWith({ 'a.mir': HAZARD }).path('a.mir');
    const stats = statSync(path);
    writeFileSync(path, 'newer');
    await assert.rejects(replaceFile(path, CLEAN, stats), /another program changed the file/);
    assert.equal(read(path), 'newer');
  });
});
