// Asks before anything is changed.
import {newKey} from './client.js'
import {fill, h} from './dom.js'
import {reload, sentence} from './live.js'
import {notice, toast} from './ui.js'

export const field = (name, label, {hint, ...attributes} = {}) =>
  h('label', label, h('input', {name, autocomplete: 'off', ...attributes}), hint && h('small', hint))

export const decimalField = (name, label, attributes) => field(name, label, {inputmode: 'decimal', required: true, ...attributes})

export const checkbox = (name, label, checked) => h('label.inline', h('input', {type: 'checkbox', name, checked}), label)

// Opens a form. send(values, once) gets the fields that are filled in, and an idempotency key that stays the same
// while the dialog is open, so trying again after a lost answer has no second effect. With review(values), what
// that says must be confirmed first. done(answer) is what to say afterwards.
export function ask({title, text, fields, label, danger, review, send, done}) {
  const once = newKey(), message = h('div', {role: 'alert', hidden: true})
  const submit = h('button.primary', {class: danger && 'danger', onclick: event => event.detail > 1 && event.preventDefault()})
  const cancel = h('button', {type: 'button', autofocus: !fields, onclick: () => dialog.close()}, 'Cancel')
  const form = h('form.stack', {onsubmit: proceed, oninput: restart},
    h('h2', title), text && h('p.muted', text), fields, message, h('div.row.end', cancel, submit))
  const dialog = h('dialog', {'aria-label': title, onclose: () => dialog.remove(), oncancel: event => submit.disabled && event.preventDefault()}, form)
  let reviewed

  function restart() {
    reviewed = !review
    message.hidden = true
    submit.textContent = review ? 'Review' : label
    for (const input of form.elements) input.removeAttribute('aria-invalid')
  }

  const say = (tone, text) => fill(message, notice(tone, text)).hidden = false

  async function proceed(event) {
    event.preventDefault()
    if (reviewed) return attempt()
    say('warn', review(valuesOf(form)))
    reviewed = true
    submit.textContent = label
  }

  async function attempt() {
    submit.disabled = cancel.disabled = true
    try {
      const answer = await send(valuesOf(form), once)
      dialog.close()
      if (done) toast(done(answer))
    } catch (error) {
      const unsure = error.status === 0 || error.status >= 500
      say('bad', sentence(error.message) + (unsure ? ' It may have gone through, so try again from here and not in a new form.' : ''))
      for (const {field} of error.errors ?? []) form.elements[field]?.setAttribute('aria-invalid', 'true')
    }
    submit.disabled = cancel.disabled = false
    reload()
  }

  restart()
  document.body.append(dialog)
  dialog.showModal()
}

const valuesOf = form => Object.fromEntries([...form.querySelectorAll('[name]')]
  .map(input => [input.name, input.type === 'checkbox' ? input.checked : input.value.trim()])
  .filter(([, value]) => value !== ''))
