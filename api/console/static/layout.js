// What the console's pages have in common: a heading, tabs, filters and paged lists.
import {withQuery, here} from './address.js'
import {search} from './client.js'
import {h} from './dom.js'
import {startOf, words} from './format.js'
import {live} from './live.js'
import {api} from './session.js'
import {empty, table, toast} from './ui.js'

export const pageSize = 25

// parent is the [text, address] of the page above.
export const heading = (title, {parent, note, tools} = {}) => h('header.heading.row.spread',
  h('div', parent && h('a', {href: parent[1]}, '← ', parent[0]), h('h1', title), note && h('p.muted', note)),
  h('div.row', tools))

// Each choice is [text, address, whether it is the current one].
export const tabs = (label, choices) => h('nav.tabs', {'aria-label': label},
  choices.map(([text, href, current]) => h('a', {href, 'aria-current': current && 'true'}, text)))

// Tabs that set one member of the query, and go back to the first page.
export const queryTabs = (name, values, current, text = words) =>
  tabs(name, values.map(value => [text(value), withQuery({[name]: value, after: null}), value === current]))

// A form whose fields are the query. elsewhere may turn its values into another page's address.
export function filters(fields, elsewhere = () => null) {
  const form = h('form.filters.row', {role: 'search', onsubmit: apply, onchange: event => event.target.tagName === 'SELECT' && apply(event)},
    fields, h('input', {type: 'submit', hidden: true}))
  function apply(event) {
    event.preventDefault()
    const values = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, value.trim()]))
    location.hash = elsewhere(values) || withQuery({...values, after: null})
  }
  return form
}

export const searchField = (name, label) =>
  h('input', {type: 'search', name, placeholder: label, 'aria-label': label, value: here().query[name], autocomplete: 'off'})

// choices maps values to their texts.
export const choiceField = (name, label, choices) => h('select', {name, 'aria-label': label},
  Object.entries(choices).map(([value, text]) => h('option', {value, selected: value === here().query[name]}, text)))

// A date changes with each digit that is typed, so it applies at once only when it is picked from the calendar.
export function dayField(name, label) {
  let typed = false
  return h('label.inline', label, h('input', {
    type: 'date', name, value: here().query[name], max: '9999-12-30', onkeydown: () => typed = true, onpointerdown: () => typed = false,
    onchange: event => typed || event.target.form.requestSubmit(),
  }))
}

// The days of the fields "from" and "to", both included, as the API's range of time.
export const period = ({from, to}) => ({from: from && startOf(from), to: to && startOf(to, 1)})

// One page of a list, as a table. cursor is its member of the query, and may be null for a list that shows only its start.
export function pagedTable(where, columns, {query, as, none, cursor = 'after', poll, limit = pageSize, enrich = item => item}) {
  const after = here().query[cursor]
  async function load() {
    const {items, next} = await api.get(where, {as, query: {limit, ...query, after}})
    return {items: await Promise.all(items.map(enrich)), next}
  }
  return live(load, ({items, next}) => [
    items.length ? table(columns, items) : empty(none),
    cursor && pager(after && withQuery({[cursor]: null}), next && withQuery({[cursor]: next})),
  ], {poll: poll && !after})
}

export const pager = (first, next, texts = ['« First page', 'Next page »']) => (first || next) && h('nav.row.pager', {'aria-label': 'Pages'},
  [first, next].map((href, i) => href && h('a.button', {href}, texts[i])))

// A link that saves a list as CSV. A plain one could not send the key.
export function download(name, where, options) {
  async function save(event) {
    event.preventDefault()
    try {
      const href = URL.createObjectURL(await (await api.send('GET', where, {...options, headers: {Accept: 'text/csv'}})).blob())
      h('a', {href, download: name + '.csv'}).click()
      URL.revokeObjectURL(href)
    } catch (error) {
      toast(`The download failed: ${error.message}`)
    }
  }
  return h('a.button', {href: '/api/v1/' + where + search(options.query), onclick: save}, `Download ${name}`)
}
