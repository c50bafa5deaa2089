import {action} from '../action.js'
import {customerLink, orderLink} from '../address.js'
import {path} from '../client.js'
import {field} from '../dialog.js'
import {h} from '../dom.js'
import {heading, pagedTable, queryTabs} from '../layout.js'
import {api} from '../session.js'

export const shipmentsPage = ({status = 'pending'}) => [
  heading('Shipments', {note: 'Oldest first. Hand a parcel over only once its dispatch is recorded.'}),
  queryTabs('status', ['pending', 'dispatched', 'failed', 'cancelled'], status),
  h('section.card', pagedTable('admin/shipments', [
    ['Order', s => orderLink(s.order_id)],
    ['Customer', s => customerLink(s.customer_id)],
    ['To pack', s => s.lines.map(line => h('div', `${line.quantity} × ${line.name} `, h('small', line.sku)))],
    ['Ship to', s => address(s.ship_to)],
    ['Reference', s => s.reference],
    status === 'dispatched' && ['Tracking number', s => s.tracking_number],
    status === 'failed' && ['Reason', s => s.reason],
    status === 'pending' && ['', s => h('div.actions', dispatch(s), fail(s))],
  ], {query: {status}, poll: true, none: status === 'pending' ? 'Nothing waits for the warehouse.' : `No shipment is ${status}.`})),
]

// An address is any object that the shop chose.
export const address = to => to && Object.entries(to).map(([name, part]) =>
  h('div', h('small', name), ' ', typeof part === 'string' ? part : JSON.stringify(part)))

const dispatch = s => action('POST admin/shipments/{order_id}/dispatch', 'Dispatch', () => ({
  title: `Dispatch to ${s.customer_id}`,
  text: 'This completes the order, which then cannot be cancelled.',
  fields: field('tracking_number', 'Tracking number', {required: true}),
  send: (values, once) => api.post(path`admin/shipments/${s.order_id}/dispatch`, values, {once}),
  done: () => 'Dispatched. The parcel may go.',
}))

const fail = s => action('POST admin/shipments/{order_id}/fail', 'Cannot send', () => ({
  title: 'Fail this shipment?',
  text: `The order fails, ${s.customer_id} is refunded, and the stock is released.`,
  label: 'Fail and refund',
  fields: field('reason', 'Reason'),
  send: (values, once) => api.post(path`admin/shipments/${s.order_id}/fail`, values, {once}),
  done: () => 'The shipment has failed',
}), 'danger')
