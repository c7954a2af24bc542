/** What a statement does beyond its cluster, itself or through the bodies and strings that it may run. */
import type { CopyStmt } from 'libpg-query';
import { named, wordsIn } from './functions';
import { parse, tokensOf } from './grammar';
import { partsOf, textOf } from './tree';

/** shared: two servers that ran it could write the same file, or work on the same third server. */
export type Outside = 'read' | 'shared';

const isShared = named('lo_export dblink*');
const isRead = named('pg_read_*file pg_stat_*file pg_ls_dir lo_import *_fdw plpython3u plperlu pltclu');
/** In SQL and in PL/pgSQL, a statement begins after one of these. */
const LEAD_INS = [';', 'begin', 'then', 'else', 'loop'];

/** Most statements lack the words for it, and need not be parsed. */
export function mayReachOutside(sql: string): boolean {
  return sql.toLowerCase().includes('copy') || wordsIn(sql).flatMap(byName).length > 0;
}

export function outsideOf(sql: string): Outside[] {
  if (!mayReachOutside(sql)) return [];
  const tokens = tokensOf(sql);
  // Such as a string that ends within a quote, and is joined to another.
  if (tokens.length === 0) return wordsIn(sql).flatMap((word) => (word === 'copy' ? 'shared' : byName(word)));
  const texts = tokens.map(({ text }) => text);
  return tokens.flatMap(({ tokenName, text }, index) => {
    if (tokenName === 'SCONST') return mayReachOutside(text) ? outsideOf(valueOf(text)) : [];
    const word = text.toLowerCase().replaceAll('"', '');
    if (word !== 'copy' || !LEAD_INS.includes(texts[index - 1]?.toLowerCase() ?? ';')) return byName(word);
    const end = texts.indexOf(';', index);
    const tree = parse(texts.slice(index, end < 0 ? undefined : end).join(' '));
    // One that is not yet SQL, such as 'COPY t FROM %L', may do anything.
    return tree && 'CopyStmt' in tree ? byCopy(tree.CopyStmt) : 'shared';
  });
}

function byName(name: string): Outside[] {
  return isShared(name) ? ['shared'] : isRead(name) ? ['read'] : [];
}

function byCopy({ filename, is_from, is_program }: CopyStmt): Outside[] {
  if (filename === undefined) return [];
  return is_program || (!is_from && filename !== '/dev/null') ? ['shared'] : ['read'];
}

function valueOf(literal: string): string {
  return textOf(partsOf(parse(`SELECT ${literal}`) ?? {}).get('sval')?.[0]);
}
