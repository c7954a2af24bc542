import { expect, test } from 'vitest';
import { requireOptionsToApply } from '../../src/plan/fitting-options';
import { parseWorkload } from '../../src/workload/parse';

const parse = (text) => parseWorkload({ name: 'job', text });

test('a variable that nothing sets is refused, unless the run or a command line in a comment gives it', () => {
  const script = '\\set id random(1, :scale * :span)\nselect a[1:n], :id from t;';
  const check = (text, variables) => () => requireOptionsToApply({ variables }, [parse(text)]);
  expect(check(script)).toThrow(/^job.sql:1: nothing sets :span.*--var/);
  expect(check('select 1 as n \\gset my_\nselect :my_n, :other;')).toThrow(/^job.sql:2: nothing sets :other/);
  for (const query of ['select t.* from t', 'table t', 'execute p', 'select new syntax of a patch']) {
    expect(check(`${query} \\gset\nselect :other;`), query).not.toThrow();
  }
  expect(check("select count(*), '*, ' as n from t \\gset\nselect :other;")).toThrow(/nothing sets :other/);
  expect(check(script, { span: ['5'] })).not.toThrow();
  expect(parse(`-- pgbench -f job.sql -D span=50 -Dunused=1\n${script}`).variables).toEqual({ span: ['50'] });
});
