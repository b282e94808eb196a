export * from '../../mir/generic-type.ts';
