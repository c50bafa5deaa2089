// An order's events as a sequence diagram: a lane for each service, and an arrow from each event's cause.
import {streamAddress} from '../address.js'
import {h} from '../dom.js'
import {between, duration} from '../format.js'
import {facts, json, time} from '../ui.js'

const lanes = ['inventory', 'orders', 'wallet', 'shipping', 'invoicing']

export function sequence(events) {
  const byID = new Map(events.map(e => [`${e.service}:${e.position}`, e]))
  const failure = events.findIndex(e => e.type === 'OrderFailed'), compensates = i => failure >= 0 && i > failure
  return h('div.sequence',
    h('div.lanes', lanes.map((name, i) => h('strong', {style: {'--lane': i}}, name))),
    events.map((event, i) => [
      failure >= 0 && i === failure + 1 && h('p.phase.warn', h('span.badge', 'Compensation')),
      step(event, {
        start: events[0], follows: sameCommit(events[i - 1], event), cause: byID.get(event.metadata.causation_id),
        tone: compensates(i) ? 'warn' : toneOf(event.type),
      }),
    ]))
}

const sameCommit = (a, b) => a?.service === b.service && a.recorded_at === b.recorded_at && a.metadata.causation_id === b.metadata.causation_id

function toneOf(type) {
  if (/Fail|Cancel/.test(type)) return 'bad'
  return type === 'OrderCompleted' ? 'good' : 'busy'
}

const step = (event, {start, follows, cause, tone}) => eventDetails(event, tone,
  h('summary', {class: follows && 'follows', 'data-key': `${event.service}:${event.position}`},
    h('small.number', !follows && '+' + duration(between(start.recorded_at, event.recorded_at))),
    cause && !follows && arrow(cause, event),
    h('span.event', {style: {'--lane': lanes.indexOf(event.service)}}, h('small', event.service), event.type)))

// The payload is drawn only when it is opened, since a large order has thousands of events.
export const eventDetails = (event, tone, summary) =>
  h('details', {class: tone, ontoggle: ({target}) => target.children.length === 1 && target.append(payload(event))}, summary)

function arrow(cause, event) {
  const from = lanes.indexOf(cause.service), to = lanes.indexOf(event.service)
  return from !== to && h('span.arrow', {class: to < from && 'left', style: {'--lane': Math.min(from, to), '--span': Math.abs(to - from)}},
    h('small', duration(between(cause.recorded_at, event.recorded_at))))
}

export const payload = event => h('div.payload.stack', facts({
  Stream: event.stream && h('a', {href: streamAddress(event.service, event.stream, event.version)}, `${event.stream} v${event.version}`),
  Position: `${event.service}:${event.position}`,
  Recorded: time(event.recorded_at),
  'Caused by': event.metadata.causation_id,
  Actor: event.metadata.actor,
  Request: event.metadata.request_id,
}), json(event.data))
