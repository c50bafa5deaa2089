import {action} from '../action.js'
import {orderLink} from '../address.js'
import {path} from '../client.js'
import {checkbox, field} from '../dialog.js'
import {h} from '../dom.js'
import {heading, pagedTable, queryTabs} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {badge, time} from '../ui.js'

const topics = ['order.updated', 'shipment.requested']

const state = hook => badge(hook.disabled ? 'disabled' : 'active')

export const webhooksPage = () => [
  heading('Webhooks', {note: 'The shop’s own endpoints. Open one for its deliveries.', tools: register()}),
  h('section.card', pagedTable('admin/webhooks', [
    ['URL', hook => h('a', {href: path`#/webhooks/${hook.id}`}, hook.url)],
    ['State', state],
    ['Hears', hook => hook.events.join(', ')],
    ['Since', hook => time(hook.created_at), 'number'],
  ], {none: 'No webhooks yet. One tells your server of every change to an order.'})),
]

export const webhookPage = ({status = ''}, id) => live(() => api.get(path`admin/webhooks/${id}`), hook => [
  heading(hook.url, {
    parent: ['Webhooks', '#/webhooks'], note: [state(hook), ' ', hook.events.join(', ')], tools: [hook.disabled && enable(id), rotate(id), remove(id)],
  }),
  queryTabs('status', ['', 'pending', 'delivered', 'failed'], status, name => name || 'all'),
  h('section.card', pagedTable(path`admin/webhooks/${id}/deliveries`, [
    ['Delivery', d => d.id],
    ['Message', d => d.type],
    ['Order', d => orderLink(d.order_id)],
    ['Status', d => [badge(d.status), d.next_attempt_at && h('div', h('small', 'next ', time(d.next_attempt_at)))]],
    ['Last answer', d => d.response_status ?? d.error],
    ['Attempts', d => d.attempts, 'number'],
    ['Occurred', d => time(d.occurred_at), 'number'],
    ['', d => h('div.actions', redeliver(id, d))],
  ], {query: {status}, poll: true, none: 'No such deliveries.'})),
])

const register = () => action('POST admin/webhooks', 'New webhook', () => ({
  title: 'New webhook',
  label: 'Register',
  fields: [field('url', 'URL', {type: 'url', required: true, placeholder: 'https://'}), topics.map(topic => checkbox(topic, topic, true))],
  send(values) {
    const events = topics.filter(topic => values[topic])
    if (!events.length) throw new Error('Choose at least one kind of message.')
    return api.post('admin/webhooks', {url: values.url, events}).then(showSecret)
  },
}), 'primary')

function showSecret({secret}) {
  const dialog = h('dialog', {'aria-label': 'Signing secret', onclose: () => dialog.remove()}, h('div.stack',
    h('h2', 'Signing secret'),
    field('secret', 'Copy it now. It is not shown again.', {value: secret, readonly: true, onfocus: event => event.target.select()}),
    h('div.row.end', h('button.primary', {onclick: () => dialog.close()}, 'Done'))))
  document.body.append(dialog)
  dialog.showModal()
}

const rotate = id => action('POST admin/webhooks/{id}/rotate', 'Rotate secret', () => ({
  title: 'Replace the signing secret?',
  text: 'For a day, messages carry the old one’s signature too.',
  send: () => api.post(path`admin/webhooks/${id}/rotate`).then(showSecret),
}))

const enable = id => action('POST admin/webhooks/{id}/enable', 'Enable', () => ({
  title: 'Send to this webhook again?',
  text: 'Its receiver answered 410. Its pending deliveries go out now.',
  send: () => api.post(path`admin/webhooks/${id}/enable`),
}), 'primary')

const remove = id => action('DELETE admin/webhooks/{id}', 'Delete', () => ({
  title: 'Delete this webhook?',
  text: 'Its pending deliveries are not sent.',
  send: () => api.delete(path`admin/webhooks/${id}`).then(() => location.hash = '#/webhooks'),
  done: () => 'Deleted',
}), 'danger')

const redeliver = (id, delivery) => action('POST admin/webhooks/{id}/deliveries/{delivery_id}/redeliver', 'Send again', () => ({
  title: 'Send this message again?',
  text: 'It keeps its webhook-id, so a receiver that has handled it can tell.',
  send: () => api.post(path`admin/webhooks/${id}/deliveries/${delivery.id}/redeliver`),
  done: () => 'Queued',
}))
