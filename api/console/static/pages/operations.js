import {action} from '../action.js'
import {orderLink} from '../address.js'
import {path} from '../client.js'
import {h} from '../dom.js'
import {count, duration} from '../format.js'
import {heading, pagedTable} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {badge, card, table, time} from '../ui.js'
import {stateOf} from './attention.js'
import {eventDetails} from './sequence.js'

export const operationsPage = () => [
  heading('Operations', {note: 'A pause holds on every replica and loses nothing: events wait in their log.'}),
  card('Dead letters', deadLetters()),
  live(load, ({subscriptions, models}) => [
    card('Relays', relays(subscriptions.filter(s => s.kind === 'relay'))),
    card('Read models', readModels(subscriptions.filter(s => s.kind === 'projection').map(s => ({...models.find(m => m.name === s.name), ...s})))),
  ], {poll: true}),
]

// Only the list of subscriptions answers while a database is down.
async function load() {
  const [subscriptions, models] = await Promise.all([api.get('admin/subscriptions'), api.get('admin/projections').catch(() => null)])
  return {subscriptions: subscriptions.items, models: models?.items ?? []}
}

const known = value => s => s.unreachable ? '–' : value(s)

// What waits in a broker is known only to the broker.
const measured = value => known(s => s.source === 'broker' ? '–' : value(s))

const progress = [
  ['Position', measured(s => count(s.position)), 'number'],
  ['Waiting', measured(s => [s.lag > 0 && h('small', `for ${duration(s.oldest_age_seconds)} · `), count(s.lag)]), 'number'],
]

const relays = all => table([
  ['Name', s => s.name],
  ['State', s => badge(stateOf(s))],
  ...progress,
  ['Duplicates caught', known(s => count(s.duplicates)), 'number'],
  ['', s => h('div.actions', pauseOrResume(s, 'Its events wait, and the deadlines of their orders keep running.'))],
], all)

const readModels = all => table([
  ['Name', m => m.name],
  ['Service', m => m.source],
  ['State', m => m.rebuilding ? rebuilding(m) : [badge(stateOf(m)), m.rebuild_error && h('p.toned.bad', `The rebuild failed: ${m.rebuild_error}`)]],
  ...progress,
  ['', m => h('div.actions', !m.rebuilding && rebuild(m), pauseOrResume(m, 'Once it is behind, the routes that read it answer 503.'))],
], all)

const rebuilding = m => h('span.status', badge('rebuilding'),
  h('progress', {value: m.rebuild_position, max: m.head, 'aria-label': 'Rebuilt'}), h('small', `${count(m.rebuild_position)} of ${count(m.head)}`))

function pauseOrResume(s, warning) {
  const [verb, label] = s.paused ? ['resume', 'Resume'] : ['pause', 'Pause']
  return action(`POST admin/subscriptions/{name}/${verb}`, label, () => ({
    title: `${label} ${s.name}?`,
    text: s.paused ? 'It goes on where it stopped, in order.' : warning,
    send: () => api.post(path`admin/subscriptions/${s.name}/${verb}`),
    done: () => `${s.name} is ${s.paused ? 'running' : 'paused'}`,
  }), s.paused && 'primary')
}

const rebuild = m => action('POST admin/projections/{name}/rebuild', 'Rebuild', () => ({
  title: `Rebuild ${m.name}?`,
  text: 'A new table is filled from the log and swapped in. Readers see no gap.',
  send: () => api.post(path`admin/projections/${m.name}/rebuild`),
  done: () => `Rebuilding ${m.name}`,
}))

const deadLetters = () => pagedTable('admin/dead-letters', [
  ['Id', letter => h('span.number', letter.id)],
  ['Event', letter => eventDetails(letter.event, null, h('summary', {'data-key': letter.id}, letter.event.type))],
  ['Order', letter => orderLink(letter.event.data?.order_id)],
  ['Error', letter => h('span.toned.bad', letter.error)],
  ['Behind it', letter => count(letter.waiting), 'number'],
  ['Parked', letter => time(letter.parked_at), 'number'],
  ['', letter => h('div.actions', retry(letter), letter.event.type === 'UnreadableMessage' && discard(letter))],
], {poll: true, none: 'None. An event that fails five times is parked here.'})

const retry = letter => action('POST admin/dead-letters/{id}/retry', 'Retry', () => ({
  title: `Deliver ${letter.event.type} again?`,
  text: 'The events that wait behind it follow, in order. Mend the cause first.',
  send: () => api.post(path`admin/dead-letters/${letter.id}/retry`),
  done: () => 'Delivered',
}))

const discard = letter => action('POST admin/dead-letters/{id}/discard', 'Discard', () => ({
  title: 'Discard this message?',
  text: 'It came from the broker and cannot be read as an event. It is deleted for good.',
  send: () => api.post(path`admin/dead-letters/${letter.id}/discard`),
  done: () => 'Discarded',
}), 'danger')
