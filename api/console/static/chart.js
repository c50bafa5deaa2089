// A chart of columns over time.
import {h} from './dom.js'
import {clock, count, duration} from './format.js'

// A scale has the values of its three grid lines, and places a value between 0 and 1.
export function countScale(most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 2))), top = [2, 4, 6, 8, 10].map(n => n * power).find(n => n >= most)
  return {labels: [top, top / 2, 0].map(count), place: value => value / top}
}

// Logarithmic from 1 ms, since an order takes milliseconds or, if it waits for the warehouse, days.
export function timeScale(most) {
  const least = 0.001, decades = 2 * Math.max(1, Math.ceil(Math.log10(most / least) / 2))
  return {
    labels: [decades, decades / 2, 0].map(n => duration(least * 10 ** n)),
    place: value => value && Math.max(0.02, Math.log10(value / least) / decades),
  }
}

// Each series is {name, tone, value(interval)}. A column shows each from the baseline up, the first one hindmost.
export function chart(intervals, series, scaleFor, describe) {
  const scale = scaleFor(Math.max(0, ...intervals.map(series[0].value)))
  const column = interval => h('div', {title: `${clock(interval.start)}: ${describe(interval)}`},
    series.map(({tone, value}) => h('i', {class: tone, style: {height: 100 * scale.place(value(interval)) + '%'}})))
  return h('figure.chart',
    h('div.scale', scale.labels.map(label => h('small', label))),
    h('div.columns', {role: 'img', 'aria-label': `Most recently: ${describe(intervals.at(-1))}`}, intervals.map(column)),
    h('figcaption.row.spread', h('small', clock(intervals[0].start)), h('small', 'now')))
}

export const legend = series => series.toReversed().map(({name, tone}) => h('small.key', {class: tone}, name))
