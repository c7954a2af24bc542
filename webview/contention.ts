/** What happens under many clients: their curve, the waits, and the locks that predict a pile-up. */
import { h } from 'jsx-dom';
import { BASE } from '../src/model/facts';
import { formatNumber } from '../src/model/format';
import { formatMetric } from '../src/model/metrics';
import type { Comparison } from '../src/model/result';
import { clientCurveOf, lockRows, waitRows } from '../src/report/sustained';
import { chart, logAxis } from './chart';
import { disclosure, section, table, themeColour, type Child, type View } from './dom';

const MOST_WAITS = 8;

export function clientCurve({ result }: View, chosen: Comparison): Child {
  const curve = clientCurveOf(result, chosen);
  if (curve.length === 0) return undefined;
  const datasets = (['base', 'patch'] as const).map((side) => ({
    label: side === 'base' ? BASE : chosen.side,
    data: curve.map((point) => ({ x: point.clients ?? 1, y: point[side].tps ?? 0 })),
    borderColor: themeColour(side),
    backgroundColor: themeColour(side),
    borderDash: side === 'base' ? [5, 3] : [],
    borderWidth: 1.5,
  }));
  const title = 'Transactions a second against clients';
  const x = logAxis(
    'Clients',
    curve.map(({ clients = 1 }) => clients),
    formatNumber,
    1.1,
  );
  return section(
    title,
    chart(title, 'tall', {
      type: 'line',
      data: { datasets },
      options: { scales: { x, y: { beginAtZero: true } } },
    }),
    disclosure('clients-table', 'Table', () =>
      table(
        ['Clients', BASE, chosen.side],
        curve.map(({ clients, base, patch }) => [
          String(clients),
          ...[base, patch].map(({ tps }) => formatMetric('tps', tps)),
        ]),
      ),
    ),
  );
}

export function waits(comparison: Comparison): Child {
  const rows = waitRows(comparison);
  return (
    rows.length > 1 &&
    section('Waits', table(["Share of the backends' time", BASE, comparison.side], rows.slice(0, MOST_WAITS)))
  );
}

export function locks(comparison: Comparison): Child {
  const rows = lockRows(comparison);
  return (
    rows.length > 0 &&
    section(
      'Lightweight locks',
      h(
        'p',
        { class: 'muted' },
        'Exclusive acquisitions for each transaction of one client, and in brackets the time held.',
      ),
      table(['Lock', BASE, comparison.side], rows),
    )
  );
}
