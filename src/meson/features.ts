import { runCommand } from '../system/processes';
import { isOnPath } from '../system/tools';

/** Code that PostgreSQL compiles only if meson is told to. */
export interface Feature {
  option: string;
  macros: RegExp;
  /** Files that are left out as a whole. */
  paths?: RegExp;
  /** Its pkg-config packages, or its programs. A feature with neither is never turned on unasked. */
  libraries?: string[];
  programs?: string[];
}

const NO_MACRO = /$^/;

const FEATURES: Feature[] = [
  { option: '-Dlz4=enabled', macros: /\bUSE_LZ4\b/, libraries: ['liblz4'] },
  { option: '-Dzstd=enabled', macros: /\bUSE_ZSTD\b/, libraries: ['libzstd'] },
  { option: '-Dzlib=enabled', macros: /\bHAVE_LIBZ\b/, libraries: ['zlib'] },
  { option: '-Dicu=enabled', macros: /\bUSE_ICU\b/, libraries: ['icu-uc', 'icu-i18n'] },
  { option: '-Dlibnuma=enabled', macros: /\bUSE_LIBNUMA\b/, libraries: ['numa'] },
  {
    option: '-Dliburing=enabled',
    macros: /\b(USE_LIBURING|IOMETHOD_IO_URING_ENABLED)\b/,
    libraries: ['liburing'],
  },
  {
    option: '-Dlibxml=enabled',
    macros: /\bUSE_LIBXML\b/,
    paths: /^contrib\/xml2\//,
    libraries: ['libxml-2.0'],
  },
  { option: '-Dlibxslt=enabled', macros: /\bUSE_LIBXSLT\b/, libraries: ['libxslt'] },
  {
    option: '-Dssl=openssl',
    macros: /\bUSE_(OPEN)?SSL\b/,
    paths: /^contrib\/(pgcrypto|sslinfo)\/|openssl/,
    libraries: ['openssl'],
  },
  { option: '-Dgssapi=enabled', macros: /\bENABLE_GSS\b/, paths: /gssapi/, libraries: ['krb5-gssapi'] },
  {
    option: '-Dllvm=enabled',
    macros: /\bUSE_LLVM\b/,
    paths: /^src\/.*\/jit\/llvm/,
    programs: ['llvm-config', 'clang', 'c++'],
  },
  { option: '-Duuid=e2fs', macros: NO_MACRO, paths: /^contrib\/uuid-ossp\//, libraries: ['uuid'] },
  { option: '-Dplpython=enabled', macros: NO_MACRO, paths: /plpython\//, libraries: ['python3-embed'] },
  { option: '-Dpltcl=enabled', macros: NO_MACRO, paths: /^src\/pl\/tcl\//, libraries: ['tcl'] },
  { option: '-Dplperl=enabled', macros: NO_MACRO, paths: /plperl\// },
  { option: '-Dselinux=enabled', macros: NO_MACRO, paths: /^contrib\/sepgsql\// },
  { option: '-Dldap=enabled', macros: /\bUSE_LDAP\b/ },
  { option: '-Dpam=enabled', macros: /\bUSE_PAM\b/ },
  { option: '-Dnls=enabled', macros: /\bENABLE_NLS\b/ },
  { option: '-Dcassert=true', macros: /\bUSE_ASSERT_CHECKING\b/ },
  { option: '-Dinjection_points=true', macros: /\bUSE_INJECTION_POINTS\b/ },
];

/** No workload times these, and most are not even compiled. initdb is apart: it makes the data. */
export const CLIENT_PROGRAMS =
  /^src\/(bin\/(?!initdb)|(include\/)?fe_utils\/|interfaces\/ecpg\/)|^contrib\/(oid2name|vacuumlo)\//;

export function featureOfPath(file: string): Feature | undefined {
  return FEATURES.find(({ paths }) => paths?.test(file));
}

/** The feature whose presence a directive asks for, given as `conditionsOver` gives it. */
export function featureOfCondition(condition: string): Feature | undefined {
  const isElse = condition.startsWith('the #else');
  const negated = /ifndef \w+|! ?(defined)?[ (]*\w+/g;
  const wanted = isElse ? (condition.match(negated)?.join(' ') ?? '') : condition.replace(negated, '');
  return FEATURES.find(({ macros }) => macros.test(wanted));
}

/** What the machine lacks for it. */
export async function missingFor({ libraries = [], programs = [] }: Feature): Promise<string[]> {
  const missing: string[] = [];
  for (const name of libraries) {
    if (!(await runCommand({ argv: ['pkg-config', '--exists', name] })).ok) missing.push(name);
  }
  for (const name of programs) if (!(await isOnPath(name))) missing.push(name);
  return missing;
}
