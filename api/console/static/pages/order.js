import {action} from '../action.js'
import {customerLink, productLink} from '../address.js'
import {path} from '../client.js'
import {checkbox, decimalField, field} from '../dialog.js'
import {h} from '../dom.js'
import {amount, between, duration} from '../format.js'
import {heading} from '../layout.js'
import {live, sentence} from '../live.js'
import {api} from '../session.js'
import {may, shop} from '../shop.js'
import {card, facts, money, notice, table, time} from '../ui.js'
import {statusOf} from './orders.js'
import {sequence} from './sequence.js'
import {address} from './shipments.js'

// The invoice and the capture follow an order's end, so even a settled order is polled.
export const orderPage = (_, id) => [
  heading(['Order ', h('span.mono', id)], {parent: ['Orders', '#/orders']}),
  live(() => api.get(path`orders/${id}`), summary, {poll: true}),
  may('GET admin/orders/{id}/timeline') && live(() => api.get(path`admin/orders/${id}/timeline`).catch(unlessMissing), timeline, {poll: true}),
]

// The summary says so already.
function unlessMissing(error) {
  if (error.status === 404 || error.status === 422) return null
  throw error
}

const timeline = found => found && card('Across the services', sequence(found.items),
  h('small', `${found.items.length} events in ${duration(between(found.items[0].recorded_at, found.items.at(-1).recorded_at))}. Open one for its payload.`))

const summary = order => [
  order.failure && notice('bad', h('strong', sentence(order.failure.message)), ' ', order.failure.reason && `“${order.failure.reason}” `,
    order.settled ? 'Any stock and money that it took are back.' : 'Its stock and money are on their way back.'),
  card(statusOf(order), h('div.stack', facts({
    Customer: customerLink(order.customer_id),
    Total: `${amount(order.total)} ${shop.currency}`,
    Returned: Number(order.returned) > 0 && money(order.returned),
    Placed: time(order.placed_at),
    Reference: order.reference,
    'Tracking number': order.tracking_number,
    'Ship to': address(order.ship_to),
  }), lines(order.lines)), actions(order)),
]

const lines = all => table([
  ['Product', line => [productLink(line.sku, line.name), ' ', h('small', line.sku)]],
  ['Quantity', line => line.quantity, 'number'],
  all.some(line => line.returned_quantity) && ['Returned', line => line.returned_quantity, 'number'],
  ['Unit price', line => money(line.unit_price), 'number'],
  ['Total', line => money(line.total), 'number'],
], all)

function actions(order) {
  if (order.status === 'failed') return null
  if (order.status !== 'completed') return [cancel(order), force(order)]
  const left = order.lines.filter(line => line.returned_quantity !== line.quantity)
  return left.length > 0 && takeBack(order, left)
}

const cancel = order => action('POST orders/{id}/cancel', 'Cancel order', () => ({
  title: 'Cancel this order?',
  text: `Unless its goods have left, ${order.customer_id} gets back what was paid, and the stock is released.`,
  send: (_, once) => api.post(path`orders/${order.id}/cancel`, undefined, {once}),
  done: () => 'Cancellation requested',
}))

const force = order => action('POST admin/orders/{id}/fail', 'Force to fail', () => ({
  title: 'Force this order to fail?',
  text: 'It is refunded without waiting for shipping. If the parcel leaves all the same, the audit lists an incident. Prefer cancelling.',
  fields: field('reason', 'Reason', {required: true}),
  send: (values, once) => api.post(path`admin/orders/${order.id}/fail`, values, {once}),
  done: failed => `The order is ${failed.status}`,
}), 'danger')

function takeBack(order, left) {
  const name = i => `line${i}`
  const chosen = values => left.map((line, i) => ({sku: line.sku, quantity: values[name(i)]})).filter(line => line.quantity && Number(line.quantity) !== 0)
  return action('POST admin/orders/{id}/returns', 'Return goods', () => ({
    title: 'Return goods',
    text: 'Leave the quantities empty to return all that is left.',
    fields: [
      left.map((line, i) => decimalField(name(i), line.name, {required: false, hint: `${line.quantity} bought, ${line.returned_quantity ?? 0} returned so far`})),
      field('reason', 'Reason'), checkbox('restock', 'Put the goods back in stock', true),
    ],
    review: values => `Refund ${order.customer_id} for ${whole(values) ? 'all that is left' : chosen(values).map(l => `${l.quantity} × ${l.sku}`).join(', ') || 'nothing'}?`,
    send: (values, once) => api.post(path`admin/orders/${order.id}/returns`,
      {lines: whole(values) ? undefined : chosen(values), restock: values.restock, reason: values.reason}, {once}),
    done: made => `Refunded ${amount(made.amount)} ${shop.currency}`,
  }))
}

const whole = values => !Object.keys(values).some(name => name.startsWith('line'))
