// Parts of a page that load, show their errors, and stay current.
import {fill, h} from './dom.js'
import {notice} from './ui.js'

const pollEvery = 2000

// An element that shows render(await load()). With poll, it loads again
// for as long as it is on the page and the tab is in view. A later error leaves the last data, marked as old.
export function live(load, render, {poll = false} = {}) {
  const trouble = h('div', {hidden: true, role: 'alert'}), content = h('div.stack', h('div.loading', {role: 'status', 'aria-label': 'Loading'}))
  const element = h('div.live.stack', {onreload: update}, trouble, content)
  let shown, timer, turn = 0

  async function update() {
    clearTimeout(timer)
    const mine = ++turn
    const {data, error} = await load().then(data => ({data}), error => ({error}))
    if (mine !== turn) return
    if (error) fail(error)
    else show(data)
    if (error ? passing(error) : poll) timer = setTimeout(whenVisible, pollEvery)
  }

  function whenVisible() {
    if (!element.isConnected) return
    if (document.hidden) document.addEventListener('visibilitychange', whenVisible, {once: true})
    else update()
  }

  function show(data) {
    const text = JSON.stringify(data)
    trouble.hidden = true
    if (text !== shown) keepingPlace(content, () => fill(content, render(data)))
    shown = text
  }

  function fail(error) {
    if (error.status === undefined) reportError(error)
    if (error.status === 401) dispatchEvent(new Event('unauthorized'))
    if (!shown) fill(content)
    const advice = [shown && 'What follows may be out of date.', passing(error) && 'Trying again…']
    fill(trouble, notice(error.status === 404 ? null : 'bad', h('strong', sentence(error.message)), advice.map(text => text && ' ' + text))).hidden = false
  }

  update()
  return element
}

const passing = error => [0, 429, 502, 503, 504].includes(error.status)

export const sentence = text => text.replace(/^./, first => first.toUpperCase()).replace(/(?<![.?!])$/, '.')

// Has every live part load again, as after an action.
export const reload = () => document.querySelectorAll('.live').forEach(part => part.dispatchEvent(new Event('reload')))

// Redraws without losing the focus, the open details or how far tables are scrolled.
// The focus goes only to the same thing in the same row, so a key press never lands on another row's button.
export function keepingPlace(root, redraw) {
  const all = selector => [...root.querySelectorAll(selector)]
  const name = e => [e.tagName, e.name, e.dataset.key, e.closest('tr')?.cells[0].textContent, e.name || e.dataset.key || e.textContent].join()
  const focused = root.contains(document.activeElement) && name(document.activeElement)
  const open = all('details[open] > summary').map(name), scrolled = all('.scroll').map(e => e.scrollLeft)
  redraw()
  all('summary').forEach(e => e.parentNode.open ||= open.includes(name(e)))
  all('.scroll').forEach((e, i) => e.scrollLeft = scrolled[i] ?? 0)
  all('a, button, summary, input, select').find(e => name(e) === focused)?.focus({preventScroll: true})
}
