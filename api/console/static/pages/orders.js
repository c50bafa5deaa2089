import {customerLink, orderLink} from '../address.js'
import {path} from '../client.js'
import {h} from '../dom.js'
import {words} from '../format.js'
import {choiceField, filters, heading, pagedTable, searchField} from '../layout.js'
import {badge, money, time} from '../ui.js'

const statuses = ['submitted', 'stock_reserved', 'shipping', 'cancelling', 'completed', 'failed']
const uuid = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i

export function ordersPage({status, settled, customer_id, reference, older_than}) {
  const query = {status, settled, customer_id, reference, older_than}
  return [
    heading('Orders', {note: 'Newest first.'}),
    filters([
      searchField('reference', 'Order id or reference'),
      searchField('customer_id', 'Customer id'),
      choiceField('status', 'Status', {'': 'Any status', ...Object.fromEntries(statuses.map(s => [s, words(s)]))}),
      choiceField('settled', 'Settled', {'': 'Settled or not', true: 'settled', false: 'not settled'}),
      choiceField('older_than', 'Age', {'': 'Any age', '1m': 'over a minute old', '1h': 'over an hour old', '24h': 'over a day old'}),
    ], ({reference}) => uuid.test(reference) && path`#/orders/${reference}`),
    h('section.card', orderTable({query, poll: true, none: Object.values(query).some(Boolean)
      ? ['No order matches. ', h('a', {href: '#/orders'}, 'Clear the filters')]
      : 'No orders yet. They appear here as they are placed.'})),
  ]
}

export const orderTable = options => pagedTable('admin/orders', [
  ['Order', o => orderLink(o.id)],
  ['Status', statusOf],
  ['Customer', o => customerLink(o.customer_id)],
  ['Goods', o => goods(o.lines)],
  ['Total', o => money(o.total), 'number'],
  ['Placed', o => time(o.placed_at), 'number'],
], options)

export const statusOf = order => h('span.status', badge(order.status),
  order.failure && [!order.settled && badge('unsettled'), h('small', words(order.failure.code))],
  Number(order.returned) > 0 && h('small', 'with returns'))

const goods = ([first, ...more]) => [`${first.quantity} × ${first.name}`, more.length > 0 && h('small', ` and ${more.length} more`)]
