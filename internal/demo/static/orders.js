// The newest orders, each moving as the shop reports its steps.
import {path} from '/console/client.js'
import {fill, h} from '/console/dom.js'
import {call, credits, customer, held, onChange, refresh} from './customer.js'
import {events, trouble} from './page.js'

// An open order holds a connection, and a browser allows six to one server.
const shown = 3
const steps = {submitted: 'Placed', stock_reserved: 'Reserved', shipping: 'Paid', completed: 'Delivered'}
const pause = ms => new Promise(resolve => setTimeout(resolve, ms))

export function orders() {
  const list = h('ol'), note = h('div'), element = h('section.card.orders', {hidden: true}, h('h2', 'Latest orders'), note, list)
  const watches = []

  function follow(order) {
    const item = h('li', {'aria-live': 'polite'}), watch = new AbortController()
    fill(note)
    list.prepend(item)
    watches.unshift(watch)
    keep(shown)
    track(item, order, watch.signal).catch(error => watch.signal.aborted || item.append(trouble(error)))
  }

  function keep(n) {
    watches.splice(n).forEach(watch => { watch.abort(); list.lastChild.remove() })
  }

  async function open() {
    if (element.hidden === (customer.balance === null)) return
    element.hidden = !element.hidden
    if (element.hidden) return keep(0)
    fill(note, h('p.muted', 'Choose an element and buy some.'))
    await call('get', 'orders', {query: {limit: shown}}).then(({items}) => watches.length || items.reverse().forEach(follow), error => fill(note, trouble(error)))
  }
  onChange(open)
  open()
  return {element, follow}
}

// The stream starts at the order's first event, so no step is missed, however fast they came.
async function track(item, order, signal) {
  const title = h('div.row.spread', h('b', order.lines.map(line => `${line.quantity} g of ${line.name}`).join(', ')), h('span.muted', credits(order.total)))
  const marks = Object.values(steps).map((text, i) => h('li', {style: {'--step': i}}, text)), outcome = h('div')
  fill(item, title, h('ol.steps', marks), outcome)
  const before = held(order.lines[0].sku), fresh = !order.settled
  for await (order of events(await call('send', 'GET', path`orders/${order.id}/updates`, {signal}))) {
    marks[Object.keys(steps).indexOf(order.status)]?.classList.add('reached')
    if (order.failure) marks.find(mark => !mark.classList.contains('reached')).classList.add('failed')
    fill(outcome, h('small', {class: order.failure && 'toned bad'}, explain(order)))
  }
  if (!order.settled) throw new Error('The updates have stopped. Reload the page to see this order.')
  await refresh()
  // The wallet hears of a completion a moment after the order shows it.
  for (let wait = 50; fresh && !order.failure && held(order.lines[0].sku) === before && wait < 2000; wait *= 2) await pause(wait).then(refresh)
}

function explain({status, failure, settled}) {
  if (failure) return `Failed: ${failure.message}.${settled ? ' It cost you nothing.' : ''}`
  return {
    submitted: 'Waiting for inventory…', stock_reserved: 'Waiting for the wallet…', shipping: 'Waiting for shipping…',
    cancelling: 'Being cancelled…', completed: 'Completed',
  }[status]
}
