import { RELEASES } from '@amdgpu-mir/shared';

export const HELP = `Checks and fixes LLVM's AMDGPU Machine IR and AMDGPU assembly.

Usage:
  amdgpu-mir check [options] FILE_OR_FOLDER...            report problems; - is standard input
  amdgpu-mir fix [options] [--stdout] FILE_OR_FOLDER...   apply fixes, in place by default
  amdgpu-mir diff [options] BEFORE AFTER                  report reorderings that break a dependence
  amdgpu-mir cost [options] FILE [AFTER]                  show or compare registers, occupancy and modelled cycles
  amdgpu-mir passes [options] LOG                         list each function's passes and what they changed
  amdgpu-mir explain [CODE_OR_GROUP]                      describe a rule, or list the rules
  amdgpu-mir lsp [--stdio]                                run the language server

Options:
  --mcpu=GPU                 replace the RUN lines' GPUs and keep their -mattr: gfx942, gfx942:xnack-
  --mattr=LIST               replace the RUN lines' features: +wavefrontsize64,-xnack
  --wave-size=auto|32|64     replace only the wave size
  --default-mcpu=GPU         the GPU of a file that names none
  --stage=auto|final         final: all passes have run, so every missing wait is a warning
  --rules=latest|llvm-N      llvm-N leaves out the rules that LLVM N lacks; N is ${RELEASES.join(' or ')}
  --only=GROUP_OR_CODE,...   report only these, with their hints; fix then applies unsafe fixes too
                             (without it, only those that add safety and keep the meaning)
  --severity=CODE=LEVEL,...  error, warning, info, hint or off, for a code or a group
  --llvm=auto|N|other        the release that the files are from; other: unknown opcodes and keys are not errors
  --tables=FILE              instruction tables generated from your own LLVM
  --format=text|json|sarif   the format of the report; sarif is only for check and diff
  --jobs=N, -j N             check and fix: work on at most N files at a time; by default one for each core
  --help, --version

Options of cost:
  --dynamic-lds=BYTES        the LDS that a work-group is given at launch
  --vmem-latency=CYCLES      the latency of global, buffer, scratch and image accesses
  --lds-latency=CYCLES       the latency of LDS accesses
  --smem-latency=CYCLES      the latency of scalar loads

Options of passes:
  --function=NAME            list only this function
  --changed                  list only the passes that changed it
  --extract=PASS|LINE        print that dump as a .mir test for the next pass

Options override the settings in the nearest .amdgpu-mir.json above each file.

Exit status: 0 if all is well, 2 if the command could not run or a file failed, and 1 if check or diff
found an error or a warning, or cost left out a line that it could not read.
`;
