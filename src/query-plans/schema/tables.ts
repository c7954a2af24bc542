/**
 * Our own schema, with what makes planning hard. No table has more rows than ANALYZE samples, so every load, and
 * every reader of a reproducer, gets the same statistics.
 */
import { COUNTER, type Step } from '../../explore/script';

export type ColumnType =
  | 'int'
  | 'numeric'
  | 'text'
  | 'date'
  | 'bool'
  | 'inet'
  | 'int[]'
  | 'int4range'
  | 'jsonb'
  | 'tsvector'
  | 'point';

/** Its value in row `g`, and the keys that it holds, if it can be joined. */
export type ColumnSpec = [type: ColumnType, value: string, domain?: string];

export interface TableSpec {
  name: string;
  /** In terms of :rows. */
  rows: string;
  columns: Record<string, ColumnSpec>;
  /** What follows ALTER TABLE, CREATE INDEX ON and CREATE STATISTICS, without the table's name. */
  constraints?: string[];
  indexes?: string[];
  statistics?: string[];
  partitionedBy?: string;
  /** Its partitions or children. */
  parts?: Step[];
  /** It has children, and each of them gets the rows. */
  isInherited?: boolean;
  isNeverAnalysed?: boolean;
  /** It gets a twentieth more rows after ANALYZE, whose ids and dates lie past the histogram's end. */
  grows?: boolean;
}

export const VARIABLES = { rows: '30000', partitions: '12', children: '4' };

/** From 0 to one below `count`. Those with another `salt` are independent. */
const any = (count: number | string, salt: number): string => `abs(hashint4(g * ${salt})) % ${count}`;
/** The low keys are far more common than the high ones. */
const skewed = (count: number | string, salt: number): string => `1 + ${any(count, salt)} / (1 + g % 9)`;
const key = (domain: string): ColumnSpec => ['int', 'g', domain];
const [CUSTOMERS, PRODUCTS] = ['(:rows / 10)', '(:rows / 30)'];

function rangesOf(table: string): Step[] {
  const bound = (place: string): string => `(1 + ${place} * :rows / :partitions)`;
  return [
    {
      sql: `CREATE TABLE ${table}${COUNTER} PARTITION OF ${table} FOR VALUES FROM ${bound(COUNTER)} TO ${bound(`(${COUNTER} + 1)`)}`,
      times: 'partitions',
    },
  ];
}

export const TABLES: TableSpec[] = [
  {
    name: 'regions',
    rows: '50',
    columns: { id: key('region'), zone: ['int', 'g % 5', 'small'], title: ['text', "'region ' || g"] },
    constraints: ['ADD PRIMARY KEY (id)'],
  },
  {
    name: 'customers',
    rows: CUSTOMERS,
    columns: {
      id: key('customer'),
      region: ['int', skewed(50, 3), 'region'],
      city: ['int', 'g % 200'],
      country: ['int', 'g % 200 / 10', 'small'],
      tier: ['int', 'CASE WHEN g % 20 = 0 THEN g % 7 ELSE 1 END', 'small'],
      score: ['int', any(10_000, 5), 'amount'],
      referrer: ['int', 'CASE WHEN g % 4 = 0 THEN g / 4 END', 'customer'],
      email: ['text', 'md5(g::text)', 'email'],
      active: ['bool', 'g % 100 <> 0'],
      addr: ['inet', `'10.0.0.0'::inet + ${any(1_000_000, 7)}`],
      spot: ['point', `point(${any(1000, 11)}, ${any(1000, 13)})`],
    },
    constraints: [
      'ADD PRIMARY KEY (id)',
      'ADD UNIQUE (email), ALTER email SET NOT NULL',
      'ADD FOREIGN KEY (region) REFERENCES regions (id)',
    ],
    indexes: ['(region, score)', '(referrer)', 'USING spgist (addr)', 'USING gist (spot)'],
    statistics: ['(dependencies, ndistinct) ON city, country'],
  },
  {
    name: 'products',
    rows: PRODUCTS,
    columns: {
      id: key('product'),
      category: ['int', 'g % 20', 'small'],
      price: ['numeric', `round(${any(50_000, 17)} / 100.0, 2)`],
      sku: ['text', "'sku' || g"],
    },
    constraints: ['ADD PRIMARY KEY (id)', 'ALTER sku SET NOT NULL'],
    indexes: ['(sku)', '(category, price DESC)'],
  },
  {
    name: 'orders',
    rows: ':rows',
    columns: {
      id: key('order'),
      customer: ['int', skewed(CUSTOMERS, 19), 'customer'],
      status: ['text', "CASE WHEN g % 300 = 0 THEN 'open' WHEN g % 25 = 0 THEN 'held' ELSE 'done' END"],
      placed: ['date', "'2020-01-01'::date + g / 20", 'date'],
      amount: ['int', any(10_000, 23), 'amount'],
      coupon: ['int', 'CASE WHEN g % 50 = 0 THEN g / 50 END', 'product'],
      origin: ['int', any(50, 29), 'region'],
      target: ['int', `(${any(50, 29)} + g % 2) % 50`, 'region'],
      paid: ['bool', 'g % 200 <> 0'],
      contact: ['text', `md5((${skewed(CUSTOMERS, 19)})::text)`, 'email'],
      note: ['text', 'repeat(md5(g::text), 3)'],
    },
    constraints: [
      'ADD PRIMARY KEY (id)',
      'ALTER amount SET NOT NULL',
      'ADD FOREIGN KEY (customer) REFERENCES customers (id)',
    ],
    indexes: [
      '(customer)',
      '(status, placed)',
      '(amount) INCLUDE (customer)',
      '(origin, amount)',
      "(placed) WHERE status = 'open'",
      '(coupon) WHERE coupon IS NOT NULL',
      '(paid, id)',
      '(lower(note))',
      '((amount % 100))',
      'USING brin (placed) WITH (pages_per_range = 8)',
      'USING hash (contact)',
    ],
    statistics: ['ON origin, target', 'ON (id % 100), (id % 10)'],
    grows: true,
  },
  {
    name: 'items',
    rows: ':rows',
    columns: {
      order_id: ['int', '1 + g / 3', 'order'],
      line: ['int', 'g % 3', 'small'],
      product: ['int', `CASE WHEN g % 3 = 0 THEN 1 ELSE 1 + ${any(PRODUCTS, 31)} END`, 'product'],
      quantity: ['int', skewed(100, 37)],
      cost: ['numeric', `round(${any(90_000, 41)} / 100.0, 2)`],
    },
    constraints: [
      'ADD PRIMARY KEY (order_id, line)',
      'ADD FOREIGN KEY (order_id) REFERENCES orders (id)',
      'ADD FOREIGN KEY (product) REFERENCES products (id)',
    ],
    indexes: ['(product)', '(quantity)', '(cost)'],
  },
  {
    name: 'shipments',
    rows: ':rows / 2',
    columns: {
      order_id: ['int', '1 + g / 3', 'order'],
      line: ['int', 'g % 3', 'small'],
      carrier: ['int', 'g % 40'],
      depot: ['int', 'g % 40 + 1', 'region'],
      sent: ['date', "CASE WHEN g % 10 <> 0 THEN '2020-01-05'::date + g / 60 END", 'date'],
    },
    constraints: ['ADD FOREIGN KEY (order_id, line) REFERENCES items (order_id, line)'],
    indexes: ['(sent NULLS FIRST)', '(carrier, depot, order_id)'],
    statistics: ['(dependencies, ndistinct) ON carrier, depot'],
  },
  {
    name: 'reviews',
    rows: ':rows / 3',
    columns: {
      id: key('order'),
      product: ['int', skewed(PRODUCTS, 43), 'product'],
      tags: ['int[]', `ARRAY[g % 2, 2 + g % 50, 100 + ${any(900, 47)}]`],
      period: ['int4range', 'int4range(g, g + 1 + g % 20)'],
      details: ['jsonb', "jsonb_build_object('kind', g % 200 / (1 + g % 7))"],
      words: ['tsvector', "('all w' || g % 5 || ' w' || g % 700)::tsvector"],
    },
    constraints: ['ADD PRIMARY KEY (id)'],
    indexes: ['USING gin (tags)', 'USING gist (period)', 'USING gin (details)', 'USING gin (words)'],
  },
  {
    name: 'events',
    rows: ':rows',
    columns: {
      id: key('order'),
      customer: ['int', `1 + ${any(CUSTOMERS, 53)}`, 'customer'],
      kind: ['int', 'g % 20', 'small'],
      weight: ['int', any(10_000, 59), 'amount'],
    },
    partitionedBy: 'RANGE (id)',
    parts: [...rangesOf('events'), { sql: 'CREATE TABLE events_rest PARTITION OF events DEFAULT' }],
    constraints: ['ADD PRIMARY KEY (id)'],
    indexes: ['(customer)', '(weight)'],
  },
  {
    name: 'visits',
    rows: ':rows / 2',
    columns: { id: ['int', 'g * 2', 'order'], page: ['int', skewed(PRODUCTS, 61), 'product'] },
    partitionedBy: 'RANGE (id)',
    parts: rangesOf('visits'),
    indexes: ['(id)'],
  },
  {
    name: 'stock',
    rows: ':rows / 2',
    columns: {
      shelf: ['int', 'nullif(g % (:partitions + 1), :partitions)', 'small'],
      product: ['int', `1 + g % ${PRODUCTS}`, 'product'],
      units: ['int', any(10_000, 67), 'amount'],
    },
    partitionedBy: 'LIST (shelf)',
    parts: [
      { sql: `CREATE TABLE stock${COUNTER} PARTITION OF stock FOR VALUES IN (${COUNTER})`, times: 'partitions' },
      { sql: 'CREATE TABLE stock_loose PARTITION OF stock FOR VALUES IN (NULL)' },
    ],
    indexes: ['(shelf, units)'],
  },
  {
    name: 'tickets',
    rows: ':rows / 2',
    columns: {
      id: key('order'),
      closed: ['bool', 'g % 30 <> 0'],
      customer: ['int', `1 + ${any(CUSTOMERS, 71)}`, 'customer'],
    },
    partitionedBy: 'LIST (closed)',
    parts: [
      { sql: 'CREATE TABLE tickets_open PARTITION OF tickets FOR VALUES IN (false)' },
      { sql: 'CREATE TABLE tickets_old PARTITION OF tickets FOR VALUES IN (true) PARTITION BY HASH (customer)' },
      {
        sql: `CREATE TABLE tickets${COUNTER} PARTITION OF tickets_old FOR VALUES WITH (MODULUS :children, REMAINDER ${COUNTER})`,
        times: 'children',
      },
    ],
  },
  {
    name: 'archive',
    rows: ':rows / 10',
    columns: { id: key('customer'), era: ['int', COUNTER, 'small'], total: ['int', any(10_000, 73), 'amount'] },
    parts: [
      { sql: `CREATE TABLE archive${COUNTER} (CHECK (era = ${COUNTER})) INHERITS (archive)`, times: 'children' },
    ],
    isInherited: true,
  },
  {
    name: 'imports',
    rows: ':rows / 6',
    columns: {
      id: key('order'),
      customer: ['int', `1 + g % ${CUSTOMERS}`, 'customer'],
      batch: ['int', 'g / 1000', 'small'],
      sender: ['text', 'md5(g::text)', 'email'],
    },
    indexes: ['(customer)'],
    isNeverAnalysed: true,
  },
];

/** By name. Each is made if a query names it. */
export const ROUTINES = {
  twice: 'CREATE FUNCTION twice(int) RETURNS int IMMUTABLE RETURN $1 * 2',
  costly:
    "CREATE FUNCTION costly(int) RETURNS bool STABLE COST 500 LANGUAGE plpgsql AS 'BEGIN RETURN $1 % 10 > 0; END'",
  orders_after:
    "CREATE FUNCTION orders_after(int) RETURNS SETOF orders STABLE LANGUAGE sql AS 'SELECT * FROM orders WHERE id > $1'",
  paid_orders: 'CREATE VIEW paid_orders WITH (security_barrier) AS SELECT * FROM orders WHERE paid',
};
