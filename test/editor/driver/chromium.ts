import { chromium } from 'playwright-core';
import { findProgram } from './code-server.ts';

const CHROMIUM_FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  // Playwright's own blocking of other hosts turns the cache off.
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--no-proxy-server',
];

export const launchChromium = () =>
  chromium.launch({ executablePath: findProgram('chromium', 'CHROMIUM'), args: CHROMIUM_FLAGS });
