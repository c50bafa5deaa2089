import {field} from '../dialog.js'
import {h} from '../dom.js'
import {signIn} from '../session.js'
import {notice} from '../ui.js'

const reasons = {401: 'That key is unknown or has been revoked.', 403: 'That is not an admin key.'}

export function signInPage(enter, error) {
  function submit(event) {
    event.preventDefault()
    signIn(event.target.elements.key.value.trim())
    enter()
  }
  const form = h('form.card.stack', {onsubmit: submit},
    h('div.brand', h('img', {src: '/console/icon.svg', alt: ''}), h('h1', 'Sign in to Till')),
    error && h('div', {role: 'alert'}, notice('bad', reasons[error.status] ?? error.message)),
    field('key', 'Admin key', {type: 'password', required: true, hint: 'Till prints one at its first start. It stays in this tab until you close it.'}),
    h('button.primary', 'Sign in'),
    h('a', {href: '/docs'}, 'API reference'))
  queueMicrotask(() => form.elements.key.focus())
  return h('main.gate', form)
}
