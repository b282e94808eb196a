import { RELEASES } from '@amdgpu-mir/shared';

export const HELP = `Checks and fixes LLVM's AMDGPU Machine IR and AMDGPU assembly.

Usage:
  amdgpu-mir check [options] FILE_OR_FOLDER...            report problems; - is standard input
  amdgpu-mir fix [options] [--stdout] FILE_OR_FOLDER...   apply fixes, in place by default
  amdgpu-mir diff [options] BEFORE AFTER                  report reorderings that break a dependence
  amdgpu-mir cost [options] FILE [AFTER]                  registers, occupancy and modelled cycles; their change
  amdgpu-mir passes [options] LOG                         list each function's passes and what they changed
  amdgpu-mir explain [CODE_OR_GROUP]                      describe a rule, or list the rules
  amdgpu-mir lsp [--stdio]                                run the language server

Options:
  --mcpu=GPU                 replace the RUN lines' GPUs and keep their -mattr: gfx942, gfx942:xnack-
  --mattr=LIST               replace their features: +wavefrontsize64,-xnack
  --wave-size=auto|32|64     replace only their wave size
  --default-mcpu=GPU         the GPU of a file that names none
  --stage=auto|final         final: every missing wait is a warning
  --rules=latest|llvm-N      llvm-N leaves out the rules that LLVM N lacks; N is ${RELEASES.join(' or ')}
  --only=GROUP_OR_CODE,...   report only these, hints too; fix applies all their fixes
                             (without it, only those that add safety and keep the meaning)
  --severity=CODE=LEVEL,...  error, warning, info, hint or off, for a code or a group
  --llvm=auto|N|other        the LLVM that the files are from; other: what it has added is not an error
  --tables=FILE              instruction tables made from your own LLVM
  --format=text|json|sarif   the form of the report; sarif is for check and diff
  --jobs=N, -j N             check and fix: at most N files at a time; by default one for each core
  --help, --version

Options of cost:
  --dynamic-lds=BYTES        the LDS that a work-group is given at launch
  --vmem-latency=CYCLES, --lds-latency=CYCLES, --smem-latency=CYCLES

Options of passes:
  --function=NAME            only this function
  --changed                  only the passes that changed it
  --extract=PASS|LINE        print that dump as a .mir test for the next pass

Options override the settings in the nearest .amdgpu-mir.json above each file.

Exit status: 0 no error or warning (fix: it ran), 1 some, 2 could not run.
`;
