export * from '../../target/triple.ts';
