export * from './assembly.ts';
export * from './passes.ts';
export * from './protocol.ts';
export * from './reorder.ts';
export * from './settings.ts';
export * from './signature.ts';
export * from './views.ts';
export * from './timeline.ts';
