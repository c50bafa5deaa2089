// The console's frame: signing in, the menu, and which page an address shows.
import {here} from './address.js'
import {fill, h} from './dom.js'
import {heading} from './layout.js'
import {keepingPlace} from './live.js'
import {menu} from './menu.js'
import {signInPage} from './pages/sign-in.js'
import {adminKey, signInByLink, signOut} from './session.js'
import {may, meetShop, shop} from './shop.js'
import {empty} from './ui.js'

const main = h('main.stack', {tabindex: -1}), links = h('nav', {'aria-label': 'Console'})
let shownSteps

async function start() {
  if (!adminKey()) return fill(document.body, signInPage(start))
  try {
    await meetShop()
  } catch (error) {
    if (error.status === 401 || error.status === 403) signOut()
    return fill(document.body, signInPage(start, error))
  }
  fill(document.body, sidebar(), main, h('div.toasts', {role: 'status'}))
  show()
}

const sidebar = () => h('aside.sidebar',
  h('a.brand', {href: '#/'}, h('img', {src: '/console/icon.svg', alt: ''}), 'Till'),
  links,
  h('footer',
    h('a', {href: '/docs'}, 'API reference'),
    h('a', {href: '/console', onclick: signOut}, 'Sign out'),
    h('small', shop.scopes ? `Scopes: ${shop.scopes.join(', ')}` : 'Full access')))

function show() {
  const {steps, query} = here(), allowed = Object.values(menu).flat().filter(entry => may(entry.needs))
  const current = steps.length ? allowed.find(entry => entry.name === steps[0]) : allowed[0]
  fill(links, Object.entries(menu).map(([group, entries]) => menuGroup(group, entries.filter(entry => allowed.includes(entry)), current)))
  document.title = [...steps.slice(1).reverse(), current?.title ?? 'Not found', 'Till'].join(' · ')
  document.querySelector('dialog')?.close()
  const draw = () => fill(main, current ? current.page(query, ...steps.slice(1)) : notFound())
  if (shownSteps === String(steps)) return keepingPlace(main, draw)
  shownSteps = String(steps)
  draw().focus({preventScroll: true})
  scrollTo(0, 0)
  links.scrollLeft = links.querySelector('[aria-current]')?.offsetLeft - links.clientWidth / 3 // a phone's menu is one row
}

const menuGroup = (group, entries, current) => entries.length > 0 && [
  group && h('h3', group),
  entries.map(entry => h('a', {href: '#/' + entry.name, 'aria-current': entry === current && 'page'}, entry.title)),
]

const notFound = () => [heading('Not found'), h('div.card', empty('There is no such page, or your key may not see it.'))]

addEventListener('hashchange', () => signInByLink() ? start() : main.isConnected && show())
addEventListener('unauthorized', () => main.isConnected && start())
addEventListener('keydown', event => {
  const search = main.querySelector('input[type=search]')
  if (event.key !== '/' || !search || event.target.closest('input, textarea, select, dialog')) return
  event.preventDefault()
  search.select()
})

signInByLink()
start()
