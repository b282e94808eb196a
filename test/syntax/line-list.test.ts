import assert from 'node:assert/strict';
import fc from 'fast-check';
import { commonEnds, LineList } from '../../server/src/text/line-list.ts';

describe('a list of lines', () => {
  it('does what an array does, across its chunks', () => {
    const place = fc.oneof(fc.constantFrom(0, 999, 1000, 1001, 2000, 3000), fc.noBias(fc.nat(3000)));
    const edit = fc.tuple(place, fc.constantFrom(0, 1, 1000, 5000), fc.constantFrom(0, 1, 1500));
    let serial = 0;
    const made = (length: number) => Array.from({ length }, () => String(serial++));
    const property = fc.property(fc.array(edit), place, (edits, probe) => {
      let array = made(3000);
      let list = LineList.of(array);
      for (const [at, removes, adds] of edits) {
        const [first, end, fresh] = [Math.min(at, array.length), Math.min(at + removes, array.length), made(adds)];
        const [nextArray, nextList] = [array.toSpliced(first, end - first, ...fresh), list.replace(first, end, fresh)];
        const shared = ({ prefix, suffix }) => prefix + suffix;
        assert.equal(shared(list.commonEndsWith(nextList)), shared(commonEnds(array, nextArray)));
        [array, list] = [nextArray, nextList];
        assert.deepEqual(
          [list.length, list.at(probe), list.slice(probe, probe + 1100)],
          [array.length, array[probe], array.slice(probe, probe + 1100)],
        );
      }
      assert.deepEqual(list.all, array);
    });
    fc.assert(property, { seed: 3, numRuns: 100 });
  });
});
