import type { Span } from '../text/source.ts';

/** What a RUN line or a log says of how llc is run. */
export interface LlcCommand {
  /** The first line of the command. */
  readonly line: number;
  /** It is the command that a log shows, not a RUN line. */
  readonly isOfLog: boolean;
  readonly triple: string | undefined;
  /** The name may be a target ID, such as `gfx942:xnack-`. */
  readonly mcpu: (Span & { readonly line: number; readonly name: string }) | undefined;
  readonly mattr: string;
  /** The passes that it names as ones to run: by `-run-pass`, `-passes`, `-start-before` or `-stop-after`. */
  readonly passes: readonly string[];
  readonly startBefore: string | undefined;
  readonly startAfter: string | undefined;
  /** Its `-amdgpu-*` options, by name without the dash. One without a value has `true`. */
  readonly options: Readonly<Record<string, string>>;
  /** The words that may name a file, such as `%t/one.mir`. */
  readonly paths: readonly string[];
  /** It begins with `not`: the test expects llc to fail. */
  readonly expectsFailure: boolean;
}
