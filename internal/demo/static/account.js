// The cards for registering, the wallet and the holdings.
import {fill, h} from '/console/dom.js'
import {credits, customer, enter, logOut, onChange} from './customer.js'
import {form} from './page.js'
import {tint} from './table.js'

export function account() {
  const balance = h('b'), expired = h('p.notice.warn', 'Your session has ended. Log in again.')
  const wallet = h('div.wallet',
    h('div.row.spread', h('h2', 'Wallet'), h('button', {onclick: () => logOut()}, 'Log out')),
    h('p', {'aria-live': 'polite'}, balance, ' ', h('span.muted', 'credits')))
  const door = form('form.stack', submit,
    h('h2', 'Start with 10,000 credits'), h('p.muted', 'Make up an address: no mail is sent, and nothing is kept.'), expired,
    h('label', 'E-mail', h('input', {name: 'email', type: 'email', required: true, placeholder: 'ada@example.com', autocomplete: 'off'})),
    h('label', 'Password', h('input', {name: 'password', type: 'password', required: true, minlength: 8, placeholder: '8 characters or more', autocomplete: 'off'})),
    h('div.row', h('button.primary', {value: 'register'}, 'Register'), h('button', {value: 'login'}, 'Log in')))

  async function submit(credentials, action) {
    await enter(credentials, action !== 'login')
    door.elements.password.value = ''
    document.querySelector('.tile[aria-pressed=true]')?.focus()
  }

  function draw() {
    wallet.hidden = customer.balance === null
    door.hidden = !wallet.hidden
    expired.hidden = !customer.expired
    fill(balance, credits(customer.balance))
  }
  onChange(draw)
  draw()
  return h('section.card', door, wallet)
}

export function holdings(elements, choose) {
  const card = h('section.card.holdings')

  function row({sku, quantity, average_cost}) {
    const product = elements.find(element => element.sku === sku)
    return product && h('li', h('button', {onclick: () => choose(sku, true), title: `Bought at ${credits(average_cost)} a gram`},
      h('i.tinted', {style: tint(product.attributes.family)}, product.attributes.symbol), product.name, h('b', `${quantity} g`)))
  }

  function draw() {
    card.hidden = customer.balance === null
    fill(card, h('h2', 'Holdings'), customer.holdings.length ? h('ul', customer.holdings.map(row)) : h('p.muted', 'What you buy shows here, and can be sold back.'))
  }
  onChange(draw)
  draw()
  return card
}
