// Runs an LLVM build's programs, and dump.cpp compiled against it.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TableError } from './naming.mjs';

const HERE = import.meta.dirname;

export class Llvm {
  #config;
  #folder;
  #program;

  /** `folder` takes the program and every result; what it already holds is used again. */
  constructor(llvmConfig, compiler, folder) {
    this.#config = (...query) => run(llvmConfig, query, 'name it with --llvm-config').trim().split(/\s+/);
    this.#folder = folder;
    [this.version] = this.#config('--version');
    if (!this.#config('--targets-built').includes('AMDGPU')) throw new TableError('this LLVM was built without AMDGPU');
    this.assembler = join(this.#config('--bindir').join(' '), 'llvm-mc');

    // The shared library hides the backend's own functions.
    const libraries = this.#config('--link-static', '--ldflags', '--libs', 'amdgpu', '--system-libs');
    const flags = [...this.#config('--cxxflags'), `-I${HERE}`, '-w', '-O1', join(HERE, 'dump.cpp'), ...libraries];
    const sources = readdirSync(HERE).filter((name) => /\.(?:cpp|h)$/.test(name));
    this.#program = this.#pathOf(this.version, flags, ...sources.map((name) => readFileSync(join(HERE, name), 'utf8')));
    if (!existsSync(this.#program)) run(compiler, [...flags, '-o', this.#program], 'name it with --cxx');
  }

  /** The lines that dump.cpp prints. */
  dump(programArguments = [], input = '') {
    const { status, output } = this.#remembered(this.#program, programArguments, input);
    if (status !== 0) throw new TableError(`dump.cpp failed: ${['dump', ...programArguments].join(' ')}`);
    return output.split('\n').slice(0, -1);
  }

  /** What llvm-mc prints and what it reports, for text that may have errors. */
  assemble(gpu, features, text) {
    const options = ['-triple=amdgcn', `-mcpu=${gpu}`, `-mattr=${features}`, '-show-inst'];
    const result = this.#remembered(this.assembler, options, text);
    if (result.status !== 0 && result.status !== 1) throw new TableError(`${this.assembler} failed for ${gpu}`);
    return result;
  }

  #remembered(program, programArguments, input) {
    const path = this.#pathOf(this.version, program, programArguments, input);
    if (!existsSync(`${path}.status`)) {
      // Files, since the assembler reports each error in many small writes.
      const files = ['out', 'err'].map((suffix) => openSync(`${path}.${suffix}`, 'w'));
      const { status, error } = spawnSync(program, programArguments, { input, stdio: ['pipe', ...files] });
      files.forEach((file) => closeSync(file));
      if (error) throw new TableError(`${program} could not be run: ${error.code}`);
      if (status === null) return { status };
      writeFileSync(`${path}.status`, String(status));
    }
    const read = (suffix) => readFileSync(`${path}.${suffix}`, 'latin1');
    return { status: Number(read('status')), output: read('out'), errors: read('err') };
  }

  #pathOf(...inputs) {
    return join(this.#folder, createHash('sha1').update(JSON.stringify(inputs)).digest('hex'));
  }
}

function run(program, programArguments, advice) {
  const stdio = ['ignore', 'pipe', 'inherit'];
  const { status, stdout, error } = spawnSync(program, programArguments, { encoding: 'utf8', stdio });
  if (status === 0) return stdout;
  throw new TableError(error?.code === 'ENOENT' ? `${program} was not found; ${advice}` : `${program} failed`);
}
