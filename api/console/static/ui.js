// The pieces that pages are made of.
import {h} from './dom.js'
import {amount, moment, words} from './format.js'

export const card = (title, body, ...tools) => h('section.card', h('header', h('h2', title), h('div.row', tools)), body)

export const empty = text => h('p.empty', text)

export const notice = (tone, ...content) => h('div.notice', {class: tone}, content)

const tones = {
  good: ['completed', 'dispatched', 'delivered', 'running', 'active', 'deposit', 'sale'],
  busy: ['submitted', 'stock_reserved', 'shipping', 'pending', 'rebuilding'],
  warn: ['cancelling', 'paused', 'behind', 'disabled', 'refund', 'return', 'unsettled'],
  bad: ['failed', 'unreachable', 'reversal'],
}

export const toneOf = status => Object.keys(tones).find(tone => tones[tone].includes(status))

export const badge = status => h('span.badge', {class: toneOf(status)}, words(status))

export const time = at => at && h('time', {datetime: at, title: at}, moment(at))

export const money = text => text && h('span.number', amount(text))

// A table. A column is [heading, row => content], or [heading, row => content, 'number'] to align it right.
export function table(columns, rows) {
  columns = columns.filter(Boolean)
  return h('div.scroll', h('table', {class: columns.length > 4 && 'wide'},
    h('thead', h('tr', columns.map(([heading, , kind]) => h('th', {class: kind, scope: 'col'}, heading)))),
    h('tbody', rows.map(row => h('tr', columns.map(([heading, cell, kind]) => h('td', {class: kind, 'data-heading': heading}, cell(row))))))))
}

// Labelled values; those that are missing are left out.
export const facts = labelled =>
  h('dl.facts', Object.entries(labelled).map(([label, value]) => value ? h('div', h('dt', label), h('dd', value)) : null))

export const figure = (label, value, note) => h('div.card.figure', h('small', label), h('strong', value), h('small', note))

// Indented JSON, with the members' names set apart.
export function json(value) {
  const parts = JSON.stringify(value, null, 2).split(/(?<=^ *)("(?:[^"\\\n]|\\.)*")(?=:)/m)
  return h('pre', {tabindex: 0}, parts.map((part, i) => i % 2 ? h('span.muted', part) : part))
}

// Says something for a few seconds, to screen readers too.
export function toast(text) {
  const said = h('p.toast', text)
  document.querySelector('.toasts')?.replaceChildren(said)
  setTimeout(() => said.remove(), 4000)
}
