// A browser of /openapi.json.
import {here} from '../address.js'
import {client, search} from '../client.js'
import {fill, h} from '../dom.js'
import {heading} from '../layout.js'
import {card, empty, notice} from '../ui.js'
import {method, routePage} from './route.js'

const main = h('main.stack', {tabindex: -1}, h('div.loading')), links = h('nav', {'aria-label': 'Topics'})

fill(document.body, h('aside.sidebar',
  h('a.brand', {href: '#/'}, h('img', {src: '/console/icon.svg', alt: ''}), 'Till API'),
  links,
  h('footer', h('a', {href: '/console'}, 'Console'), h('a', {href: '/openapi.json'}, 'openapi.json'))), main)

client().get('/openapi.json').then(browse, error => fill(main, notice('bad', error.message)))

function browse(api) {
  const routes = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([verb, operation]) => ({...operation, path, verb: verb.toUpperCase(), topic: operation.tags[0]})))
  const topics = [...new Set(routes.map(route => route.topic))].sort()
  function show() {
    const {steps: [id], query} = here(), route = routes.find(r => r.operationId === id), topic = route?.topic ?? query.topic
    fill(links, topics.map(name => h('a', {href: '#/' + search({topic: name}), 'aria-current': name === topic && 'page'}, name)))
    fill(main, route ? routePage(route, api) : index(api, routes, topics.includes(topic) ? [topic] : topics)).focus({preventScroll: true})
    scrollTo(0, 0)
  }
  addEventListener('hashchange', show)
  show()
}

function index(api, routes, topics) {
  const found = h('div.stack')
  function list(text) {
    const matches = r => text.toLowerCase().split(/\s+/).every(word => `${r.verb} ${r.path} ${r.summary}`.toLowerCase().includes(word))
    const cards = topics.map(topic => topicCard(topic, routes.filter(r => r.topic === topic && matches(r)))).filter(Boolean)
    return fill(found, cards.length ? cards : empty('No route matches.'))
  }
  const box = h('input', {type: 'search', placeholder: 'Search routes', 'aria-label': 'Search routes', oninput: () => list(box.value)})
  return [heading('API reference', {note: `${api.info.description} Version ${api.info.version}.`, tools: box}), list('')]
}

const topicCard = (topic, routes) => routes.length > 0 && card(topic, h('div.routes', routes.map(route =>
  h('a', {href: '#/' + route.operationId}, method(route.verb), h('code', route.path), h('span.muted', route.summary)))))
