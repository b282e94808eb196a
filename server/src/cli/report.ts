import type { Settings } from '@amdgpu-mir/shared';
import { choiceProblem } from '../workspace/settings.ts';
import { EXIT, Refusal } from './command.ts';
import type { Failure } from './inputs.ts';
import { jsonReporter } from './reporters/json.ts';
import type { CheckedFile, Reporter } from './reporters/reporter.ts';
import { sarifReporter } from './reporters/sarif.ts';
import { textReporter } from './reporters/text.ts';
import { isOutputClosed, print } from './terminal.ts';

const REPORTERS: Record<string, (flags: Partial<Settings>) => Reporter> = {
  text: textReporter,
  json: jsonReporter,
  sarif: sarifReporter,
};

const CHARACTERS_PER_WRITE = 2 ** 16;

/** For `parseArgs`. */
export const FORMAT_OPTION = { format: { type: 'string', default: 'text' } } as const;

/** Prints diagnostics file by file in the chosen format, and works out the exit code. */
export class Report {
  private readonly reporter: Reporter;
  private hasProblem = false;

  constructor(format: string, flags: Partial<Settings>) {
    const problem = choiceProblem(format, Object.keys(REPORTERS));
    if (problem) throw new Refusal(`--format: ${problem}`);
    this.reporter = REPORTERS[format]!(flags);
  }

  /** Nobody reads on, and the run has failed already. */
  get isSettled(): boolean {
    return this.hasProblem && isOutputClosed();
  }

  async add(file: CheckedFile): Promise<void> {
    this.hasProblem ||= file.diagnostics.some(({ severity }) => severity === 'error' || severity === 'warning');
    let text = '';
    for (const piece of this.reporter.file(file)) {
      text += piece;
      if (text.length < CHARACTERS_PER_WRITE) continue;
      await print(text);
      text = '';
    }
    await print(text);
  }

  /** Gives the exit code. */
  async finish(failures: readonly Failure[]): Promise<number> {
    await print(this.reporter.end(failures));
    if (failures.length > 0) return EXIT.failed;
    return this.hasProblem ? EXIT.problems : EXIT.clean;
  }
}
