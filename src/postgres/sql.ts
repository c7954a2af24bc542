import { readFileSync } from 'node:fs';
import { packageFile } from '../system/paths';

export function readSql(
  name: 'after-setup' | 'counters' | 'evict' | 'facts' | 'overridden' | 'prewarm' | 'session' | 'settings',
): string {
  return readFileSync(packageFile('src/postgres/sql', `${name}.sql`), 'utf8');
}
