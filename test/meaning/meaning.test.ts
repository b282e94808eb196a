import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { DependenceGraph } from '../../server/src/analysis/dependence/graph.ts';
import { judgeOf } from './interpreter/compare.ts';
import { seeded } from './mutations.ts';
import { PROGRAMS } from './programs.ts';
import { describeFault, Results, Trial } from './properties.ts';

const SCHEDULES = new URL('../cases/schedules/', import.meta.url);
const INTERPRETER = new URL('interpreter/', import.meta.url);
const read = (name: string, folder = SCHEDULES) => readFileSync(new URL(name, folder), 'utf8');

function tryOut(kinds: (keyof typeof PROGRAMS)[], times: number, run: (trial: Trial) => void) {
  const [random, results] = [seeded(1), new Results()];
  for (const kind of kinds) {
    for (let time = 0; time < times; time++) run(new Trial(PROGRAMS[kind](random), random, results));
  }
  return results;
}

/** `least` keeps a property from holding because nothing was tried. */
function assertHolds({ counts, faults }: Results, least: Record<string, number>) {
  assert.equal(faults[0] && describeFault(faults[0]), undefined);
  for (const [property, count] of Object.entries(least)) {
    assert.ok(counts.get(property)! >= count, `${property} was tried ${counts.get(property) ?? 0} times`);
  }
}

const ALL = Object.keys(PROGRAMS) as (keyof typeof PROGRAMS)[];

describe('the interpreter', () => {
  for (const name of readdirSync(SCHEDULES).filter((each) => each.endsWith('.after.mir'))) {
    it(`agrees with the label of ${name}`, () => {
      const difference = judgeOf(read(name.replace('.after', '.before')))(read(name));
      assert.equal(difference?.kind, read(name).includes('MEANING: same') ? undefined : 'result');
    });
  }

  it('imports nothing from outside its folder', () => {
    for (const name of readdirSync(INTERPRETER))
      assert.doesNotMatch(read(name, INTERPRETER), /from '(?!\.\/[\w-]+\.ts')/);
  });

  it('catches the moves of a graph that knows only registers', () => {
    const { prototype } = DependenceGraph;
    const original = Object.getOwnPropertyDescriptor(prototype, 'orderReason')!;
    prototype.orderReason = () => undefined;
    try {
      for (const kind of ['waits', 'pointers', 'hiddenState', 'exports'] as const) {
        assert.notEqual(tryOut([kind], 2, (trial) => trial.moves(15)).faults.length, 0, kind);
      }
    } finally {
      Object.defineProperty(prototype, 'orderReason', original);
    }
  });
});

describe('the results of a random function', () => {
  it('survive every move of an instruction or a selection', () =>
    assertHolds(
      tryOut(ALL, 4, (trial) => trial.moves(15)),
      { move: 100, 'group move': 50 },
    ));

  it('survive the clustering of its exports', () =>
    assertHolds(
      tryOut(['exports'], 30, (trial) => trial.clustering()),
      { clustering: 10 },
    ));

  it('survive every merge', () =>
    assertHolds(
      tryOut(['parts', 'ssa', 'waits'], 30, (trial) => trial.fixes(0, 9)),
      { 'merge fix': 20 },
    ));

  it('survive the fixes for a mistake', () =>
    assertHolds(
      tryOut(['parts', 'ssa', 'finished', 'exports'], 4, (trial) => trial.fixes(15, 3)),
      { 'flow fix': 10, 'safe fix': 10, 'export fix': 10 },
    ));

  it('change only where diff fails', () =>
    assertHolds(
      tryOut(ALL, 3, (trial) => trial.diffs(20)),
      { 'diff of a swap': 50, 'diff of a deletion': 50, 'diff of a change of flag': 20 },
    ));
});
