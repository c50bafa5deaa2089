import {customerLink, orderLink} from '../address.js'
import {h} from '../dom.js'
import {dayField, download, filters, heading, pagedTable, period} from '../layout.js'
import {card, money, time} from '../ui.js'

export const invoicesPage = query => [
  heading('Invoices', {note: 'One for each completed order, numbered without gaps. Newest first.'}),
  documents('invoice', 'Invoice', 'No order has completed yet.'),
  card('Export', h('p.muted', 'CSV files of the days that you choose, or of all. The invoices include the credit notes.'),
    filters([dayField('from', 'From'), dayField('to', 'To')]),
    download('invoices', 'admin/invoices', {query: period(query)}), download('journal', 'admin/journal', {query: period(query)})),
]

export const returnsPage = () => [
  heading('Returns', {note: 'Each has a credit note. Newest first.'}),
  documents('credit_note', 'Credit note', ['Nothing has been returned. To take goods back, open a ', h('a', {href: '#/orders?status=completed'}, 'completed order'), '.']),
]

const documents = (kind, title, none) => h('section.card', pagedTable('admin/invoices/newest', [
  [title, d => h('strong', `No. ${d.number}`)],
  kind === 'credit_note' && ['Corrects invoice', d => `No. ${d.invoice_number}`],
  ['Order', d => orderLink(d.order_id)],
  ['Customer', d => customerLink(d.customer_id)],
  ['Total', d => [money(d.total), ' ', h('small', d.currency)], 'number'],
  ['Issued', d => time(d.issued_at), 'number'],
], {query: {kind}, poll: true, none}))
