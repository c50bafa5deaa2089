// Turns values into words. Amounts stay strings, so nothing is rounded.

export const count = n => n.toLocaleString('en')

export const amount = text => text.replace(/\d+/, whole => BigInt(whole).toLocaleString('en'))

export const words = name => name.replaceAll('_', ' ')

export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`

export function duration(seconds) {
  const units = [['d', 86400], ['h', 3600], ['min', 60], ['s', 1], ['ms', 0.001]]
  const [unit, size] = units.find(([, size]) => Math.abs(seconds) >= size) ?? units.at(-1)
  return `${Number((seconds / size).toFixed(Math.abs(seconds / size) < 10 ? 1 : 0))} ${unit}`
}

// The seconds between two RFC 3339 times, with the microseconds that Date drops.
export function between(from, to) {
  const fraction = time => Number(time.match(/\.\d+/)?.[0] ?? 0)
  const whole = time => Date.parse(time.replace(/\.\d+/, '')) / 1000
  return whole(to) - whole(from) + fraction(to) - fraction(from)
}

export const clock = time => new Date(time).toLocaleTimeString('en-GB')

export function moment(time) {
  const date = new Date(time), year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric'
  return `${date.toLocaleDateString('en-GB', {day: 'numeric', month: 'short', year})}, ${clock(time)}`
}

// The start of a day such as "2030-01-31" in the browser's time zone, or of one some days later.
export function startOf(day, later = 0) {
  const date = new Date(day + 'T00:00')
  date.setDate(date.getDate() + later)
  return date.toJSON()
}

// JSON.parse, but numbers are written again exactly as they came, where the browser can.
export const parseExactly = text =>
  JSON.parse(text, (_, value, found) => typeof value === 'number' && found ? JSON.rawJSON(found.source) : value)
