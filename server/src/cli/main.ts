import manifest from '../../../package.json' with { type: 'json' };
import { EXIT, Refusal, type Command } from './command.ts';
import { HELP } from './help.ts';
import { complain, print } from './terminal.ts';

// A command's code is set up only when it runs.
const COMMANDS = new Map<string, () => Promise<{ run: Command }>>([
  ['check', () => import('./commands/check.ts')],
  ['fix', () => import('./commands/fix.ts')],
  ['diff', () => import('./commands/diff.ts')],
  ['cost', () => import('./commands/cost.ts')],
  ['passes', () => import('./commands/passes.ts')],
  ['explain', () => import('./commands/explain.ts')],
  ['lsp', () => import('./commands/lsp.ts')],
]);

async function main(args: string[]): Promise<number> {
  const [name, ...rest] = args;
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const llcFlag = flags.find((flag) => /^-m(?:cpu|attr)\b/.test(flag));
  if (llcFlag) throw new Refusal(`write -${llcFlag}, with two dashes`);
  if (name === 'help' || flags.includes('--help') || flags.includes('-h')) await print(HELP);
  else if (flags.includes('--version')) await print(`amdgpu-mir ${manifest.version}\n`);
  else if (name !== undefined && COMMANDS.has(name)) return (await COMMANDS.get(name)!()).run(rest);
  else if (name === undefined && !process.getBuiltinModule('node:worker_threads').isMainThread)
    (await import('./worker.ts')).serve();
  else {
    const problem = name === undefined ? 'no command given' : `unknown command '${name}'`;
    throw new Refusal(`${problem}; use one of ${[...COMMANDS.keys()].join(', ')}, or --help`);
  }
  return EXIT.clean;
}

// Node would go on to free the heap object by object, which takes a large file's check a twentieth longer.
process.once('beforeExit', () => process.exit());

// Setting the code, unlike `process.exit`, lets all output drain.
main(process.argv.slice(2)).then(
  (code) => (process.exitCode = code),
  (error: unknown) => {
    complain(error);
    process.exitCode = EXIT.failed;
  },
);
