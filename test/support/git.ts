import { execFileSync } from 'node:child_process';
import { writeFiles } from './folders';

const env = { ...process.env, GIT_CONFIG_GLOBAL: '/dev/null', GIT_OPTIONAL_LOCKS: '0' };

export function git(folder, ...args) {
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid'];
  return execFileSync('git', [...identity, ...args], { cwd: folder, env, stdio: 'pipe', maxBuffer: 1 << 28 })
    .toString()
    .trimEnd();
}

export function commit(folder, subject, files) {
  writeFiles(folder, files);
  git(folder, 'add', '--all');
  git(folder, 'commit', '--quiet', '--allow-empty', '--message', subject);
  return git(folder, 'rev-parse', 'HEAD^{tree}');
}

export function initRepository(folder, files) {
  git(folder, 'init', '--quiet', '--initial-branch=master');
  commit(folder, 'Base', files);
  return folder;
}

/** The name, time and content of everything in a checkout, .git included. */
export function fingerprint(folder) {
  const script =
    "{ find . -type f -not -path './.git/objects/*' -printf '%p %T@ %s\\n'; find .git/objects -type f; cat .git/index; } | sort | sha256sum";
  return execFileSync('sh', ['-c', script], { cwd: folder }).toString();
}
