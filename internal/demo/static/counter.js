// The chosen element, with the form that buys it and sells it back.
import {client, newKey, path} from '/console/client.js'
import {fill, h} from '/console/dom.js'
import {call, credits, customer, held, onChange, refresh} from './customer.js'
import {form} from './page.js'
import {tint} from './table.js'

export function counter(follow) {
  let product
  const facts = h('div.facts'), stock = h('span')
  const quantity = h('input', {name: 'quantity', type: 'number', value: 1, required: true, oninput: quote})
  const buy = h('button.primary', {value: 'buy'}), sell = h('button', {value: 'sell'})
  const element = form('form.counter', trade, facts, h('div.row', h('label.grams', quantity, 'grams'), buy, sell))

  function show(chosen, focus) {
    product = chosen
    quantity.min = quantity.step = product.step
    fill(facts, describe(product, fill(stock)))
    fill(element.querySelector('.outcome'))
    update()
    if (!focus) return
    quantity.focus()
    quantity.select()
  }

  // The shop rounds a purchase up to the cent and a sale down. Whole numbers keep this exact.
  function quote() {
    const cost = (price, round) => credits(round(Math.round(price * 1e4) * Math.round(Math.max(quantity.value, 0) * 1e4) / 1e6) / 100)
    fill(buy, `Buy for ${cost(product.price, Math.ceil)}`)
    fill(sell, `Sell for ${cost(product.buyback_price, Math.floor)}`).hidden = held(product.sku) === '0'
  }

  async function update() {
    const {sku} = product
    quote()
    const level = await client().get(path`products/${sku}/stock`).catch(() => null)
    if (sku === product.sku) fill(stock, level && `${level.available} g in stock`, held(sku) !== '0' && ` · you hold ${held(sku)} g`)
  }

  async function trade({quantity}, action) {
    const line = {sku: product.sku, quantity}
    if (customer.balance === null) {
      document.querySelector('[name=email]').focus()
      return h('p.toned.warn', 'Register first: it comes with 10,000 credits.')
    }
    if (action !== 'sell') return follow(await call('post', 'orders', {lines: [line]}, {once: newKey()}))
    const sale = await call('post', 'desk/sell', line, {once: newKey()})
    await refresh()
    return h('p.toned.good', `Sold ${sale.quantity} g for ${credits(sale.proceeds)} credits.`)
  }

  onChange(() => product && update())
  return {element, show}
}

function describe({name, price, buyback_price, attributes: a}, stock) {
  return [
    h('div.tile.tinted', {style: tint(a.family), 'aria-hidden': 'true'}, h('small', a.number), h('b', a.symbol), h('span', a.atomic_mass ?? `[${a.mass_number}]`)),
    h('div',
      h('h2', name, ' ', h('small', [a.family !== 'unknown' && a.family, `period ${a.period}`, a.group && `group ${a.group}`].filter(Boolean).join(' · '))),
      h('p', h('b', credits(price)), ' a gram', buyback_price && `, bought back at ${credits(buyback_price)}`, ' ', h('span.badge', 'made up')),
      h('p.muted', a.atomic_mass ? `Atomic mass ${a.atomic_mass}` : `Longest-lived isotope ${a.mass_number}`, ' · ', stock)),
  ]
}
