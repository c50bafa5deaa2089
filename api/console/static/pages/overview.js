import {chart, countScale, legend, timeScale} from '../chart.js'
import {h} from '../dom.js'
import {count, duration, words} from '../format.js'
import {heading, queryTabs} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {card, figure} from '../ui.js'
import {attention} from './attention.js'
import {serviceMap} from './service-map.js'

const columns = 60
const steps = {'5m': 5, '1h': 60, '24h': 1440} // seconds in a column

export function overviewPage({range}) {
  if (!Object.hasOwn(steps, range)) range = '5m'
  return [
    heading('Overview', {note: 'The whole shop, across all replicas.', tools: queryTabs('range', Object.keys(steps), range)}),
    live(activity(steps[range]), charts, {poll: true}),
    live(health, ({subscriptions, unsettled}) => h('div.split',
      card('Services', serviceMap(subscriptions), h('small', 'Each arrow is a relay, with the events that wait in it')),
      card('Needs attention', attention(subscriptions, unsettled))), {poll: true}),
  ]
}

// The map is wanted most when the orders database is down, so it does without the backlog then.
async function health() {
  const [{items}, stats] = await Promise.all([api.get('admin/subscriptions'), api.get('admin/stats').catch(() => null)])
  return {subscriptions: items, unsettled: stats?.unsettled}
}

// Returns a loader that asks only for the intervals from the last one that it has, which may have been unfinished.
function activity(step) {
  let known = []
  return async () => {
    const {items} = await api.get('admin/stats/activity', {query: {step, limit: columns, from: known.at(-1)?.start}})
    return known = [...known.filter(old => old.start < items[0]?.start), ...items].slice(-columns)
  }
}

const total = numbers => numbers.reduce((sum, n) => sum + n, 0)
const failures = interval => total(Object.values(interval.failed))

const placed = [{name: 'placed', tone: 'busy', value: i => i.placed}]
const outcomes = [{name: 'failed', tone: 'bad', value: i => i.completed + failures(i)}, {name: 'completed', tone: 'good', value: i => i.completed}]
const latency = [{name: '95%', tone: 'busy faint', value: i => i.p95_seconds ?? 0}, {name: 'median', tone: 'busy', value: i => i.median_seconds ?? 0}]

function charts(intervals) {
  const sum = value => count(total(intervals.map(value)))
  const timed = intervals.findLast(i => i.median_seconds != null)
  const plot = (title, series, scale, describe) => card(title, chart(intervals, series, scale, describe), legend(series))
  return [
    h('div.figures',
      figure('Placed', sum(i => i.placed), 'orders in this range'),
      figure('Completed', sum(i => i.completed), 'paid and dispatched'),
      figure('Failed', sum(failures), commonestFailure(intervals)),
      figure('Latest median', timed ? duration(timed.median_seconds) : '–', 'from placing to completion')),
    h('div.grid', {style: {'--column': '280px'}},
      plot('Orders', placed, countScale, i => `${count(i.placed)} placed`),
      plot('Outcomes', outcomes, countScale, i => Object.entries({completed: i.completed, ...i.failed}).map(([what, n]) => `${count(n)} ${words(what)}`).join(', ')),
      plot('Latency', latency, timeScale, i => i.median_seconds == null ? 'none completed' : `median ${duration(i.median_seconds)}, 95% within ${duration(i.p95_seconds)}`)),
  ]
}

function commonestFailure(intervals) {
  const times = code => total(intervals.map(i => i.failed[code] ?? 0))
  const [code] = [...new Set(intervals.flatMap(i => Object.keys(i.failed)))].sort((a, b) => times(b) - times(a))
  return code ? `most often ${words(code)}` : 'none in this range'
}
