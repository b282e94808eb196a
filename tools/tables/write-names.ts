import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { nameTypes } from './name-types.ts';
import { shippedIsas, TABLES } from './shipped.ts';

writeFileSync(join(TABLES, 'names.d.ts'), nameTypes(shippedIsas()));
