export * from '../../ir/module.ts';
