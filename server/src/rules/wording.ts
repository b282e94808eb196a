export { counted, listOf } from '../support/wording.ts';
