/** Requests about the dump at a line of a log. Each takes `PlaceParams`, and may answer with a `PassRefusal`. */
export const PASS_REQUESTS = {
  /** Answer: `PassDiff`. */
  diff: 'amdgpuMir/passDiff',
  /** Answer: `PassPlace`. */
  introduced: 'amdgpuMir/introducedBy',
  /** Answer: `PassPlace`. */
  removed: 'amdgpuMir/removedBy',
  /** Answer: `ExtractedTest`. */
  extract: 'amdgpuMir/extractDump',
} as const;

export interface PassRefusal {
  readonly refusal: string;
}

/** The function on either side of a pass, without slot indexes and a log's prefixes. */
export interface PassDiff {
  readonly title: string;
  readonly before: string;
  readonly after: string;
}

export interface PassPlace {
  /** Counts from 0. */
  readonly line: number;
  readonly message: string;
}

export interface ExtractedTest {
  readonly text: string;
}
