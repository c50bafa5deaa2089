import {action} from '../action.js'
import {orderLink, productLink} from '../address.js'
import {path, search} from '../client.js'
import {decimalField, field} from '../dialog.js'
import {h} from '../dom.js'
import {amount, moment} from '../format.js'
import {dayField, download, filters, heading, pagedTable, period} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {shop} from '../shop.js'
import {badge, card, money, time} from '../ui.js'
import {orderTable} from './orders.js'

const parent = ['Customers', '#/customers']

export const customerPage = (query, id) => live(() => api.get(path`admin/customers/${id}`), customer => [
  heading(customer.name || id, {parent, note: [id, customer.email, `since ${moment(customer.created_at)}`].filter(Boolean).join(' · ')}),
  h('div.grid', wallet(id), holdings(id)),
  ledger(id, query),
  card('Latest orders', orderTable({query: {customer_id: id}, limit: 5, cursor: null, none: 'No orders yet.'}),
    h('a', {href: '#/orders' + search({customer_id: id})}, 'All orders')),
])

const wallet = id => card('Wallet',
  live(() => api.get('me/wallet', {as: id}), w => h('p.figure', h('strong', amount(w.balance), ' ', h('small', w.currency))), {poll: true}),
  transfer(id, 'deposits', 'Deposit', 'to'), transfer(id, 'withdrawals', 'Withdraw', 'from'))

const holdings = id => card('Holdings', pagedTable('me/holdings', [
  ['Product', held => productLink(held.sku)],
  ['Quantity', held => held.quantity, 'number'],
  ['Average cost', held => money(held.average_cost), 'number'],
], {as: id, cursor: 'holdings', limit: 10, none: 'Nothing held.'}))

const ledger = (id, query) => card('Ledger, oldest first', pagedTable('me/ledger', [
  ['When', e => time(e.at)],
  ['Kind', e => badge(e.kind)],
  ['For', e => [orderLink(e.order_id), ' ', e.reference]],
  ['Amount', e => money(e.amount), 'number'],
  ['Balance', e => money(e.balance), 'number'],
  ['', e => e.kind === 'deposit' && h('div.actions', reverse(e))],
], {as: id, query: period(query), none: 'No entries in this period.'}),
filters([dayField('from', 'From'), dayField('to', 'To')]), download('ledger', 'me/ledger', {as: id, query: period(query)}))

const transfer = (id, kind, verb, direction) => action(`POST admin/customers/{id}/${kind}`, verb, () => ({
  title: `${verb} credit`,
  fields: [decimalField('amount', `Amount in ${shop.currency}`), field('source', 'Source', {placeholder: 'external'}), field('reference', 'Reference')],
  review: values => `${verb} ${values.amount} ${shop.currency} ${direction} the wallet of ${id}?`,
  send: (values, once) => api.post(path`admin/customers/${id}/${kind}`, values, {once}),
  done: made => `The balance is ${amount(made.balance)} ${shop.currency}`,
}))

const reverse = deposit => action('POST admin/deposits/{id}/reverse', 'Reverse', () => ({
  title: `Reverse the deposit of ${amount(deposit.amount)} ${shop.currency}?`,
  text: 'What the wallet still holds of it is taken, and the rest is booked to losses. This happens once and cannot be undone.',
  fields: field('reason', 'Reason'),
  send: (values, once) => api.post(path`admin/deposits/${deposit.id}/reverse`, values, {once}),
  done: made => `Reversed: ${amount(made.taken)} taken, ${amount(made.lost)} lost`,
}), 'danger')
