// What the storefront and the drills share.
import {fill, h} from '/console/dom.js'

const links = [['/', 'Shop'], ['/drills', 'Drills'], ['/console', 'Console'], ['/docs', 'API']]

// Draws the page around its heading, and returns the place for its content.
export function frame(title, lead) {
  const content = h('div', h('div.loading', {role: 'status', 'aria-label': 'Loading'}))
  fill(document.body,
    h('header.top', h('img', {src: '/console/icon.svg', alt: '', width: 24, height: 24}), h('b', 'Till'), h('span.badge.busy', 'demo'),
      h('nav', links.map(([href, text]) => h('a', {href, 'aria-current': href === location.pathname && 'page'}, text)))),
    h('main.stack', h('hgroup', h('h1', title), h('p.muted', lead)), content))
  return content
}

export const trouble = error => h('p.notice.bad', {role: 'alert'}, error.message)

// Fills a place with what draw gives, or with why it could not.
export async function load(place, draw) {
  try {
    fill(place, await draw())
  } catch (error) {
    fill(place, h('div.stack', trouble(error), h('p', h('button', {onclick: () => load(place, draw)}, 'Try again'))))
  }
}

// The data of each server-sent event in an answer. EventSource would do, if it could send a credential.
export async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader()
  for (let rest = '', chunk; !(chunk = await reader.read()).done;) {
    const lines = (rest + chunk.value).split('\n')
    rest = lines.pop()
    for (const line of lines) if (line.startsWith('data: ')) yield JSON.parse(line.slice(6))
  }
}

// A form whose submit(values, button's value) runs once at a time. What that returns or throws is shown below it.
export function form(tag, submit, ...children) {
  const outcome = h('div.outcome', {'aria-live': 'polite'})
  async function onsubmit(event) {
    event.preventDefault()
    if (element.ariaBusy === 'true') return
    element.ariaBusy = 'true'
    fill(outcome, await submit(Object.fromEntries(new FormData(element)), event.submitter?.value).catch(trouble))
    element.ariaBusy = 'false'
  }
  const element = h(tag, {onsubmit}, children, outcome)
  return element
}
