import { parseArgs } from 'node:util';
import { EXIT } from '../command.ts';
import { readTables, RULE_PAGES } from '../installation.ts';

export async function run(args: string[]): Promise<number> {
  // Clients pass these; the protocol library reads the process id itself.
  parseArgs({ args, options: { stdio: { type: 'boolean' }, clientProcessId: { type: 'string' } } });
  // The build makes the server a bundle of its own, which the other commands never read.
  const { serveOnStdio } = await import('../../lsp/node.ts');
  serveOnStdio(readTables, RULE_PAGES);
  return EXIT.clean;
}
