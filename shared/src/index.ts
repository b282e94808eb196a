export * from './protocol.ts';
export * from './settings.ts';
