export * from '../frontend/mir/lines.ts';
