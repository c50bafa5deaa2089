import {streamAddress, withQuery} from '../address.js'
import {path} from '../client.js'
import {h} from '../dom.js'
import {count} from '../format.js'
import {filters, heading, pagedTable, pager, pageSize, searchField, tabs} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {card, empty, table, time} from '../ui.js'

const services = ['orders', 'inventory', 'wallet', 'shipping', 'invoicing', 'catalog']

export const streamsPage = ({prefix, through}, service = 'orders') => [
  heading('Streams', {note: 'Each service keeps one log, which is only ever appended to.'}),
  tabs('Service', services.map(name => [name, '#/streams/' + name, name === service])),
  h('div.split',
    card('Log, newest first', live(() => stretch(service, Number(through)), log, {poll: !through})),
    card('Streams', pagedTable(path`admin/services/${service}/streams`, [
      ['Name', s => streamLink(service, s.stream)],
      ['Events', s => count(s.version), 'number'],
    ], {query: {prefix}, none: prefix ? 'No stream starts with that.' : 'No streams yet.'}), filters(searchField('prefix', 'Name starts with')))),
]

const streamLink = (service, stream, version) => h('a.mono.clipped', {href: streamAddress(service, stream, version), title: stream},
  stream.replace(/[\da-f-]{28}(?=[\da-f]{8}$)/, '…'))

// Positions have no gaps, so the page that ends at one starts a page's length before it.
async function stretch(service, through) {
  const last = through || await headOf(service), after = Math.max(0, last - pageSize)
  const {items} = await api.get(path`admin/services/${service}/events`, {query: {after, limit: last - after || 1}})
  return {events: items.toReversed(), older: after, newest: !through}
}

async function headOf(service) {
  const {items} = await api.get('admin/subscriptions')
  return Math.max(0, ...items.filter(s => s.source === service).map(s => s.position + s.lag))
}

const log = ({events, older, newest}) => [
  events.length ? table([
    ['Position', e => count(e.position)],
    ['Event', e => e.type],
    ['Stream', e => streamLink(e.service, e.stream, e.version)],
    ['Recorded', e => time(e.recorded_at), 'number'],
  ], events) : empty('This log is empty.'),
  pager(!newest && withQuery({through: null}), older > 0 && withQuery({through: older}), ['« Newest', 'Older »']),
]
