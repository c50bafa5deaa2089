// One stream, with a slider through its versions.
import {orderLink, withQuery} from '../address.js'
import {path} from '../client.js'
import {fill, h} from '../dom.js'
import {count} from '../format.js'
import {heading} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {card, empty, json, time} from '../ui.js'
import {payload} from './sequence.js'

const nearby = 12 // events in the list

export function streamPage({version}, service, stream) {
  const order = stream.match(/^(?:order|reservation|payment|shipment|invoice)-([\da-f-]{36})$/)?.[1]
  const lastVersion = async () => (await api.get(path`admin/services/${service}/streams`, {query: {prefix: stream, limit: 1}}))
    .items.find(s => s.stream === stream)?.version ?? 0
  return [
    heading(h('span.mono', stream), {parent: [`Streams of ${service}`, path`#/streams/${service}`], note: order && ['Of order ', orderLink(order)]}),
    live(lastVersion, last => last
      ? explorer(path`admin/services/${service}/streams/${stream}`, last, Math.min(Number(version) || last, last))
      : h('div.card', empty('There is no such stream.'))),
  ]
}

function explorer(where, last, first) {
  const slider = h('input', {type: 'range', name: 'version', min: 1, max: last, value: first, 'aria-label': 'Version', oninput: moved})
  let loading = false
  const label = h('strong.number'), view = live(load, shown => versionView(shown, choose))

  function choose(version) {
    slider.value = version
    moved()
  }

  function moved() {
    describe()
    if (!loading) view.dispatchEvent(new Event('reload'))
  }

  const describe = () => fill(label, `Version ${count(slider.valueAsNumber)} of ${count(last)}`)

  // One request at a time, however fast the slider is dragged.
  async function load() {
    const version = slider.valueAsNumber, after = Math.max(0, Math.min(version - nearby / 2, last - nearby))
    loading = true
    const [{items}, {state}] = await Promise.all([api.get(where, {query: {after, limit: nearby}}), api.get(where + '/state', {query: {version}})])
      .finally(() => loading = false)
    if (version !== slider.valueAsNumber) return load()
    if (view.isConnected) history.replaceState(null, '', withQuery({version}))
    return {version, events: items, state}
  }

  return [h('div.card.slider', describe(), slider), view]
}

function versionView({version, events, state}, choose) {
  const current = events.find(e => e.version === version)
  const item = e => h('a', {
    href: withQuery({version: e.version}), 'aria-current': e === current && 'true', class: e.version > version && 'later',
    onclick: event => { event.preventDefault(); choose(e.version) },
  }, h('small', `v${e.version}`), e.type, h('small', time(e.recorded_at)))
  return h('div.grid',
    h('div.stack', card('Events', h('nav.versions', {'aria-label': 'Versions'}, events.map(item))), current && card(current.type, payload(current))),
    h('div.stack', card(`State after version ${count(version)}`, json(state))))
}
