// What an operator should look at, worst first.
import {h} from '../dom.js'
import {duration, plural, words} from '../format.js'

// In seconds. Relays and orders move within milliseconds, so these are far beyond the usual.
const lateRelay = 5, lateOrder = 30

export function stateOf(subscription) {
  if (subscription.unreachable) return 'unreachable'
  if (subscription.paused) return 'paused'
  return subscription.oldest_age_seconds > lateRelay ? 'behind' : 'running'
}

export function attention(subscriptions, unsettled) {
  const items = [...outages(subscriptions), ...subscriptions.flatMap(ofSubscription), ...ofOrders(unsettled)].filter(Boolean)
  const urgent = items.some(([tone]) => tone !== 'busy')
  const calm = subscriptions.some(s => s.source === 'broker')
    ? 'No order is late. Only the broker knows what waits in its queues.' : 'Every relay is current and no order is late.'
  return h('div.attention',
    !urgent && h('div.notice.good', h('strong', 'All is well'), h('small', calm)),
    ['bad', 'warn', 'busy'].map(level => items.filter(([tone]) => tone === level).map(([tone, href, title, detail]) =>
      h('a.notice', {class: tone, href, 'data-key': href + title.replace(/[\d,]/g, '')}, h('strong', title), h('small', detail)))))
}

function outages(subscriptions) {
  const ends = s => [s.source, s.consumer], answering = subscriptions.filter(s => !s.unreachable).flatMap(ends)
  const cut = subscriptions.filter(s => s.unreachable), down = [...new Set(cut.flatMap(ends))].filter(name => !answering.includes(name))
  return [cut.length > 0 && ['bad', '#/operations', `Unreachable: ${down.join(', ') || 'a database'}`, `This holds up ${plural(cut.length, 'subscription')}.`]]
}

const ofSubscription = s => [
  s.dead_letters > 0 && ['bad', '#/operations', `${plural(s.dead_letters, 'dead letter')} in ${s.name}`, 'Mend the cause, then retry.'],
  ['paused', 'behind'].includes(stateOf(s)) && ['warn', '#/operations', `${s.name} is ${stateOf(s)}`,
    s.lag ? `${plural(s.lag, 'event')} waiting, for up to ${duration(s.oldest_age_seconds)}.` : 'Nothing is waiting yet.'],
]

function ofOrders(unsettled) {
  if (!unsettled) return [['bad', '#/operations', 'Open orders cannot be counted', 'The read model order_status does not answer.']]
  return Object.entries(unsettled).map(([status, {count, oldest_age_seconds: age}]) => {
    const detail = `The oldest was placed ${duration(age)} ago.`
    if (status === 'shipping') return count > 0 && ['busy', '#/orders?status=shipping', `${plural(count, 'order')} waiting for dispatch`, detail]
    const what = status === 'failed' ? 'failed but not settled' : `still ${words(status)}`
    return age > lateOrder && ['warn', `#/orders?status=${status}&settled=false`, `${plural(count, 'order')} ${what}`, detail]
  })
}
