// The services, and the relays between them.
import {h, svg} from '../dom.js'
import {count} from '../format.js'
import {toneOf} from '../ui.js'
import {stateOf} from './attention.js'

const top = {inventory: [70, 30], wallet: [310, 30], invoicing: [550, 30]}
const direct = {...top, orders: [310, 165], shipping: [70, 280], notifications: [550, 280]}
const brokered = {...top, broker: [310, 165], orders: [70, 280], notifications: [310, 280], shipping: [550, 280]}
const box = {width: 116, height: 38}

export function serviceMap(subscriptions) {
  const place = name => name in direct ? name : 'broker'
  const relays = subscriptions.filter(s => s.kind === 'relay').map(s => ({...s, from: place(s.source), to: place(s.consumer)}))
  const places = relays.some(relay => relay.from === 'broker' || relay.to === 'broker') ? brokered : direct
  const twoWay = relay => relays.some(other => other.from === relay.to && other.to === relay.from)
  return h('div.scroll', svg('svg.map', {viewBox: '0 0 620 310', role: 'group', 'aria-label': 'Services and relays'},
    relays.map(relay => arrow(relay, places[relay.from], places[relay.to], twoWay(relay))), Object.entries(places).map(service)))
}

const service = ([name, [x, y]]) => svg('g.service', {transform: `translate(${x} ${y})`},
  svg('rect', {x: -box.width / 2, y: -box.height / 2, rx: 9, ...box}), svg('text', name))

// An arrow is drawn along the x axis and turned into place. Those of a pair keep to their own side.
function arrow(relay, [x, y], [toX, toY], twoWay) {
  const length = Math.hypot(toX - x, toY - y), angle = Math.atan2(toY - y, toX - x), degrees = angle * 180 / Math.PI
  const side = twoWay ? 11 : 0, [start, end] = [clearance(angle, side), length - clearance(angle, -side)]
  const state = relay.dead_letters ? 'failed' : stateOf(relay), lag = relay.from === 'broker' ? '–' : count(relay.lag) // only a broker knows its queues
  const text = {paused: `paused · ${lag}`, failed: `${count(relay.dead_letters)} parked`, unreachable: '?'}[state] ?? lag, width = 14 + 8 * text.length
  const title = `${relay.name}: ${stateOf(relay)}; events waiting: ${lag}`
  return svg('a.relay', {href: '#/operations', class: toneOf(state), 'aria-label': title, 'data-key': relay.name, transform: `translate(${x} ${y}) rotate(${degrees}) translate(0 ${side})`},
    svg('title', title),
    svg('path', {d: `M${start} 0H${end}m-7 -4l7 4l-7 4`}),
    svg('g', {transform: `translate(${start + (end - start) * (twoWay ? 0.3 : 0.5)} 0) rotate(${-degrees})`},
      svg('rect', {x: -width / 2, y: -9, width, height: 18, rx: 9}), svg('text', text)))
}

// How far from a box's centre a line at that angle, and that far to one side, is clear of the box.
function clearance(angle, side) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)]
  const exit = (half, direction, offset) => (half + 5 - Math.sign(direction) * offset) / Math.abs(direction)
  return Math.min(exit(box.width / 2, cos, -sin * side), exit(box.height / 2, sin, cos * side))
}
