export const HELP = `Checks and mends LLVM's AMDGPU Machine IR.

Usage:
  amdgpu-mir check [options] FILE_OR_FOLDER...            report problems; - is standard input
  amdgpu-mir fix [options] [--stdout] FILE_OR_FOLDER...   apply fixes, in place by default
  amdgpu-mir diff [options] BEFORE AFTER                  report reorderings that break a dependence
  amdgpu-mir explain [CODE_OR_GROUP]                      describe a rule, or list the rules
  amdgpu-mir lsp [--stdio]                                run the language server

Options:
  --mcpu=GPU                 replace the RUN lines' GPUs, as llc's -mcpu does
  --mattr=LIST               replace their features: +wavefrontsize64,-xnack
  --default-mcpu=GPU         the GPU of a file that names none
  --stage=auto|final         final: every missing wait is a warning
  --rules=latest|llvm-22     llvm-22 leaves out the rules that LLVM 22 lacks
  --only=GROUP_OR_CODE,...   report only these, hints too; fix applies all their fixes
                             (without it, only those that add safety and keep the meaning)
  --severity=CODE=LEVEL,...  error, warning, info, hint or off, for a code or a group
  --llvm=auto|22|other       other: opcodes, operands and keys that LLVM 22 lacks are no errors
  --tables=FILE              instruction tables made from your own LLVM
  --format=text|json|sarif   the form of the report
  --help, --version

Exit status: 0 no error or warning (fix: it ran), 1 some, 2 could not run.
`;
