// The library. It knows neither files nor Node.js, so it also runs in a browser.
import { DEFAULT_SETTINGS, type Library, type Options, type Settings } from '@amdgpu-mir/shared';
import type { IncludeReader } from './frontend/asm/expander.ts';
import { shippedReleases, type Releases } from './release/release.ts';
import { didYouMean, nearestNames } from './rules/nearest.ts';
import { ApiDocument, withoutMark } from './workspace/api-document.ts';
import { refuse } from './workspace/results.ts';
import { isMapping, nameOfSetting, overlay, readSettings } from './workspace/settings.ts';

const OPTION_NAMES = [...Object.keys(DEFAULT_SETTINGS).filter((key) => key !== 'tables'), 'includes'];

/** `readTables` gives a file of server/tables by its name, when it is first needed. */
export function createLibrary(readTables: (name: string) => string): Library {
  const releases = shippedReleases(readTables);
  const open = (text: string, options: Options = {}): ApiDocument =>
    new ApiDocument(text, {
      releases,
      settings: settingsOf(options, releases),
      include: includeReaderOf(options.includes ?? {}),
    });
  return {
    open,
    check: (text, options) => open(text, options).checkOnce(),
    fix: (text, options) => open(text, options).fix(),
    diff: (before, after, options) => open(after, options).diff(before),
    cost: (text, options) => open(text, options).cost(),
  };
}

function settingsOf(options: Options, releases: Releases): Settings {
  if (!isMapping(options)) refuse('ERR_BAD_OPTION', 'the options are not an object');
  const unknown = Object.keys(options).find((key) => !OPTION_NAMES.includes(key));
  if (unknown !== undefined)
    refuse('ERR_BAD_OPTION', `unknown option '${unknown}'${didYouMean(nearestNames(unknown, OPTION_NAMES))}`);
  const { valid, problems } = readSettings(options, releases);
  if (problems[0]) refuse('ERR_BAD_OPTION', `${nameOfSetting(problems[0])}: ${problems[0].message}`);
  return overlay(DEFAULT_SETTINGS, { ...valid, only: [...(valid.only ?? [])] });
}

function includeReaderOf(includes: Readonly<Record<string, string>>): IncludeReader {
  if (!isMapping(includes) || Object.values(includes).some((text) => typeof text !== 'string'))
    refuse('ERR_BAD_OPTION', 'includes: it does not map names to strings');
  const texts = new Map(Object.entries(includes));
  return (path) => (texts.has(path) ? { path, text: withoutMark(texts.get(path)!) } : 'its text was not given');
}
