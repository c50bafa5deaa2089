// The address holds the page, its filters and its cursors, so every view can be linked to and gone back to.
import {path, search} from './client.js'
import {h} from './dom.js'

// "#/orders/7?x=1" is {steps: ['orders', '7'], query: {x: '1'}}.
export function here() {
  const [, where, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)/)
  return {steps: where.split('/').filter(Boolean).map(decode), query: Object.fromEntries(new URLSearchParams(query))}
}

function decode(step) {
  try { return decodeURIComponent(step) } catch { return step }
}

// This page's address, with some of its query changed.
export const withQuery = changes => location.hash.replace(/\?.*|^$/, '').replace(/^#?/, '#') + search({...here().query, ...changes})

// The start of an id that is made from the time is the same in many, so its end is shown.
export const orderLink = id => id && h('a.mono', {href: path`#/orders/${id}`, title: id}, '…' + id.slice(-8))

export const customerLink = id => id && h('a', {href: path`#/customers/${id}`}, id)

export const productLink = (sku, text = sku) => h('a', {href: path`#/products/${sku}`}, text)

export const streamAddress = (service, stream, version) => path`#/streams/${service}/${stream}` + search({version})
