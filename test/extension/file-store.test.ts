import assert from 'node:assert/strict';
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { DiskStorage } from '../../client/src/disk-storage.ts';
import { FileStore } from '../../client/src/file-store.ts';

describe("the store of a file's choices and pin", () => {
  let root: string;
  const path = (name: string) => join(root, name);
  const uri = (name: string) => pathToFileURL(path(name)).href;
  /** A new one each time, as after a reload. */
  const store = () => new FileStore(new DiskStorage(path('store')));
  const gpuOf = (name: string) => store().find(uri(name))?.choices.mcpu;
  const choose = (name: string, mcpu: string) => {
    writeFileSync(path(name), name);
    store().setChoices(uri(name), { mcpu });
  };
  const replace = (name: string) => {
    writeFileSync(path('next'), 'another text');
    renameSync(path('next'), path(name));
  };
  beforeEach(() => {
    root = mkdtempSync(join(tmpdir(), 'mir-store-'));
    mkdirSync(path('dir'));
    choose('dir/a.mir', 'gfx942');
  });
  afterEach(() => rmSync(root, { recursive: true }));

  it('keeps both over an edit, and nothing once both are taken back', () => {
    const file = uri('dir/a.mir');
    store().setBaseline(file, 'pinned\r\n');
    appendFileSync(path('dir/a.mir'), 'more');
    store().prune();
    assert.deepEqual([gpuOf('dir/a.mir'), store().baselineOf(file)], ['gfx942', 'pinned\r\n']);
    store().setChoices(file, { mcpu: undefined });
    assert.equal(store().baselineOf(file), 'pinned\r\n');
    store().setBaseline(file, null);
    assert.deepEqual(readdirSync(path('store')), []);
  });

  it("follows a folder's rename, and leaves a file whose name only starts alike", () => {
    choose('dir.mir', 'gfx900');
    renameSync(path('dir'), path('new'));
    store().rename(uri('dir'), uri('new'));
    assert.deepEqual([store().get(uri('new/a.mir'))?.choices.mcpu, gpuOf('dir.mir')], ['gfx942', 'gfx900']);
  });

  it('follows a rename that it was not told of, and not the old name', () => {
    store().setBaseline(uri('dir/a.mir'), 'pinned');
    renameSync(path('dir/a.mir'), path('b.mir'));
    writeFileSync(path('dir/a.mir'), 'new');
    assert.deepEqual([gpuOf('dir/a.mir'), gpuOf('b.mir')], [undefined, 'gfx942']);
    assert.deepEqual([store().baselineOf(uri('dir/a.mir')), store().baselineOf(uri('b.mir'))], [null, 'pinned']);
  });

  it('holds for an open file that a tool writes anew, but not for a closed one', () => {
    replace('dir/a.mir');
    store().noteChangeOnDisk(uri('dir/a.mir'));
    assert.equal(gpuOf('dir/a.mir'), 'gfx942');
    replace('dir/a.mir');
    assert.equal(gpuOf('dir/a.mir'), undefined);
  });

  it('forgets the files of a deleted folder', () => {
    store().delete(uri('dir'));
    assert.equal(gpuOf('dir/a.mir'), undefined);
  });
});
