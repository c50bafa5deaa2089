// Draws one line of a drill's report.
import {path} from '/console/client.js'
import {h} from '/console/dom.js'

export const showFinding = finding => kinds[finding.kind](finding)

const kinds = {
  step: ({text}) => h('p.step', text),
  error: ({text}) => h('p.notice.bad', {role: 'alert'}, text),
  violation: ({text}) => h('p.notice.bad.toned.violation', h('b', 'The audit: '), text),
  check: ({text, expected, found, passed}) => h(passed ? 'p.check.good' : 'p.check.bad',
    h('i', {role: 'img', 'aria-label': passed ? 'as expected' : 'wrong'}, passed ? '✓' : '✕'),
    h('span', text), h('b', found, !passed && h('span.toned', `, expected ${expected}`))),
  timeline,
}

// A row for each service, with its events and how long after the first they were stored.
function timeline({order_id, events}) {
  const since = event => Date.parse(event.recorded_at) - Date.parse(events[0].recorded_at)
  const lanes = [...Map.groupBy(events, event => event.service)]
  return h('div.timeline',
    h('dl', lanes.map(([service, own]) => [h('dt', service), h('dd', own.map(event => h('span', event.type, ' ', h('small', `${since(event)} ms`))))])),
    h('a', {href: path`/console#/orders/${order_id}`}, 'See this order in the console'))
}
