import type { FunctionBuilder } from '../../mir/function-builder.ts';
import { MachineFunction, type FunctionCode } from '../../mir/machine-function.ts';
import { readAll } from '../../mir/reads.ts';
import type { BodyExtent } from './body-extent.ts';
import type { LineTally } from './body-lines.ts';
import type { FunctionText } from './function-text.ts';
import type { Header } from './header.ts';
import type { Line, LineReader } from './line-reader.ts';
import type { MirOrigin } from './origin.ts';

/** What one version hands on to the next, which may change it in place. */
export interface MirBody {
  readonly builder: FunctionBuilder;
  readonly origin: MirOrigin;
  readonly lines: Line[];
  readonly tally: LineTally;
}

/** A function that was read from MIR, with the syntax that only MIR's own rules and editor features need. */
export class MirFunction extends MachineFunction {
  readonly reader: LineReader;
  private readonly source: FunctionText;
  private readonly parsed: MirBody;

  constructor(text: FunctionText, reader: LineReader, parsed: MirBody, code: FunctionCode) {
    super(text, reader.isa, code);
    this.reader = reader;
    this.source = text;
    this.parsed = parsed;
  }

  get header(): Header {
    return readAll(this.source.header);
  }

  get body(): BodyExtent {
    return readAll(this.source.body);
  }

  /** The parse of each body line; the first is that of line `body.start`. */
  get bodyLines(): readonly Line[] {
    return this.currentBody.lines;
  }

  get tally(): LineTally {
    return this.currentBody.tally;
  }

  /** Supersedes this version. */
  handOver(): MirBody {
    const body = this.currentBody;
    this.supersede();
    return body;
  }

  private get currentBody(): MirBody {
    this.assertCurrent();
    return readAll(this.parsed);
  }
}

/** For code that serves MIR only. */
export function asMir(fn: MachineFunction): MirFunction {
  if (fn instanceof MirFunction) return fn;
  throw new Error(`${fn.name} was not read from MIR`);
}
