import {action} from '../action.js'
import {productLink, streamAddress} from '../address.js'
import {path} from '../client.js'
import {checkbox, decimalField, field} from '../dialog.js'
import {h} from '../dom.js'
import {amount, parseExactly} from '../format.js'
import {filters, heading, pagedTable, searchField} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {may} from '../shop.js'
import {badge, card, facts, figure, json, money, time} from '../ui.js'
import {putNew} from './customers.js'

const stockOf = sku => api.get(path`products/${sku}/stock`)

export const productsPage = ({q}) => [
  heading('Products', {note: 'By SKU.', tools: create()}),
  filters(searchField('q', 'SKU or name')),
  h('section.card', pagedTable('admin/products', [
    ['SKU', p => productLink(p.sku)],
    ['Name', p => [p.name, ' ', !p.active && badge('inactive')]],
    ['Fulfilment', p => p.fulfilment],
    ['Price', p => money(p.price), 'number'],
    ['Buyback', p => money(p.buyback_price), 'number'],
    ['Reserved', p => p.stock && amount(p.stock.reserved), 'number'],
    ['Available', available, 'number'],
  ], {query: {q}, enrich: async p => ({...p, stock: p.track_stock && await stockOf(p.sku)}), none: q ? 'No product matches.' : 'No products yet.'})),
]

function available({stock}) {
  if (!stock) return h('small', 'unlimited')
  return stock.available === '0' ? h('span.badge.bad', 'sold out') : amount(stock.available)
}

// The attributes are sent back when the product is edited, so their numbers must not be rounded.
const exactly = sku => api.send('GET', path`admin/products/${sku}`).then(answer => answer.text()).then(parseExactly)

export const productPage = (_, sku) => live(() => exactly(sku), p => [
  heading(p.name, {parent: ['Products', '#/products'], note: [sku, ' ', badge(p.active ? 'active' : 'inactive')], tools: [
    p.track_stock && [adjust(p, 'receipts', 'Receive stock'), adjust(p, 'write-offs', 'Write off', 'danger')], edit(p),
  ]}),
  p.track_stock && live(() => stockOf(sku), stock => h('div.figures',
    figure('On hand', amount(stock.on_hand)), figure('Reserved', amount(stock.reserved)), figure('Available', amount(stock.available))), {poll: true}),
  h('div.grid', terms(p), p.active && prices(sku)),
])

const terms = p => card('Terms', h('div.stack', facts({
  Price: money(p.price), Buyback: money(p.buyback_price) ?? 'none', 'Sold in steps of': p.step, Fulfilment: p.fulfilment,
  Stock: p.track_stock ? 'tracked' : 'unlimited', 'Most per customer': p.max_per_customer ?? 'no limit',
}), Object.keys(p.attributes).length > 0 && json(p.attributes)),
may('GET admin/services/{service}/streams') && h('a', {href: streamAddress('catalog', 'product-' + p.sku)}, 'Stream'))

const prices = sku => card('Prices', pagedTable(path`products/${sku}/history`, [
  ['From', change => time(change.at)], ['Price', change => money(change.price), 'number'], ['Buyback', change => money(change.buyback_price), 'number'],
], {none: 'None yet.'}))

const adjust = (p, kind, label, style) => action(`POST admin/products/{sku}/${kind}`, label, () => ({
  title: `${label}: ${p.name}`,
  fields: decimalField('quantity', 'Quantity'),
  review: ({quantity}) => `${kind === 'receipts' ? 'Add' : 'Remove'} ${quantity} × ${p.name}?`,
  send: (values, once) => api.post(path`admin/products/${p.sku}/${kind}`, values, {once}),
  done: made => `${amount(made.available)} available`,
}), style)

const create = () => action('PUT admin/products/{sku}', 'New product', () => ({
  title: 'New product',
  label: 'Create',
  fields: [field('sku', 'SKU', {required: true}), termFields({step: '1', track_stock: true, active: true, attributes: {}})],
  async send({sku, ...values}) {
    await putNew(path`admin/products/${sku}`, bodyOf(values))
    location.hash = path`#/products/${sku}`
  },
}), 'primary')

const edit = p => action('PUT admin/products/{sku}', 'Edit', () => ({
  title: `Edit ${p.sku}`,
  label: 'Save',
  fields: termFields(p),
  send: values => api.put(path`admin/products/${p.sku}`, bodyOf(values)),
  done: () => 'Saved',
}))

const termFields = p => [
  field('name', 'Name', {required: true, value: p.name}),
  h('div.grid', {style: {'--column': '160px'}},
    decimalField('price', 'Price', {value: p.price}),
    decimalField('buyback_price', 'Buyback price', {required: false, value: p.buyback_price}),
    decimalField('step', 'Sold in steps of', {value: p.step}),
    decimalField('max_per_customer', 'Most per customer', {required: false, value: p.max_per_customer})),
  h('label', 'Attributes, as JSON', h('textarea.mono', {name: 'attributes', rows: 6}, JSON.stringify(p.attributes, null, 2))),
  h('div.row', checkbox('active', 'On sale', p.active), checkbox('track_stock', 'Track stock', p.track_stock),
    checkbox('manual', 'Sent by the warehouse', p.fulfilment === 'manual')),
]

const bodyOf = ({manual, attributes = '{}', ...values}) => ({...values, fulfilment: manual ? 'manual' : 'instant', attributes: parseExactly(attributes)})
