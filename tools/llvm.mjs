// Runs LLVM's programs, for the tools and the conformance kit. A variable of the same name chooses another build of each.
import { spawnSync } from 'node:child_process';

export const { LLC = 'llc-22', LLVM_MC = 'llvm-mc-22', OPT = 'opt-22', FILECHECK = 'FileCheck-22' } = process.env;

// llc aborts on code that its verifier refuses, and symbolizing the stack takes longer than the run.
const env = { ...process.env, LLVM_DISABLE_SYMBOLIZATION: '1' };

/** Gives `status`, `stdout` and `stderr`. It throws only if the program cannot be run. */
export function run(program, args, input) {
  const done = spawnSync(program, args, { input, env, encoding: 'utf8', maxBuffer: 2 ** 30 });
  // A program may refuse its input before it has read all of it.
  if (done.error && done.error.code !== 'EPIPE') throw done.error;
  return done;
}

/** The output of a run that has to succeed. */
export function outputOf({ status, stdout, stderr }) {
  if (status !== 0) throw new Error(stderr);
  return stdout;
}

/** Compiles `input`, which is IR unless the flags say otherwise, to standard output. */
export const llc = (flags, input) => run(LLC, [...flags, '-o', '-'], input);

export const llcOnMir = (flags, text) => llc([...flags, '-x', 'mir'], text);

export const llvmMc = (flags, source) => run(LLVM_MC, flags, source);
