// A route's example as a command, and as a form that sends it to this shop.
import {newKey, search} from '../client.js'
import {ask, field} from '../dialog.js'
import {fill, h} from '../dom.js'
import {parseExactly} from '../format.js'
import {json, notice} from '../ui.js'

let credential = '' // kept from route to route

export function exampleRequest({verb, path, parameters = [], requestBody, security}) {
  const given = place => Object.fromEntries(parameters.filter(p => p.in === place && p.example !== undefined).map(p => [p.name, p.example]))
  const body = requestBody?.content['application/json'].example
  return {
    verb, secured: Boolean(security), headers: given('header'), body: body && JSON.stringify(body, null, 2),
    url: path.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(given('path')[name])) + search(given('query')),
    takes: parameters.filter(p => p.in === 'header').map(p => p.name),
  }
}

const quoted = text => `'${text.replaceAll("'", `'\\''`)}'`

export const curl = ({verb, url, secured, headers, body}) => [
  `curl ${verb === 'GET' ? '' : `-X ${verb} `}${quoted(location.origin + url)}`,
  secured && '-H "Authorization: Bearer $KEY"',
  ...Object.entries(headers).map(([name, value]) => `-H ${quoted(`${name}: ${value}`)}`),
  body && `--json ${quoted(body.replaceAll('\n', '\n  '))}`,
].filter(Boolean).join(' \\\n  ')

export function tryIt({verb, url, secured, headers, takes, body}) {
  const result = h('div.stack', {role: 'status'})
  const form = h('form.stack', {onsubmit: submit},
    secured && field('key', 'Key or token', {type: 'password', value: credential, oninput: event => credential = event.target.value.trim()}),
    field('url', 'Path', {value: url, required: true, pattern: '/.*', class: 'mono'}),
    takes.length > 0 && h('div.grid', {style: {'--column': '150px'}}, takes.map(name => field(name, name, {value: name === 'Idempotency-Key' ? newKey() : headers[name]}))),
    body && h('label', 'Body', h('textarea.mono', {name: 'body', rows: body.split('\n').length}, body)),
    h('div.row.end', h('button.primary', `Send ${verb}`)), result)

  function submit(event) {
    event.preventDefault()
    if (verb === 'GET') return send()
    ask({title: `Send this ${verb}?`, text: 'It goes to this shop, and takes effect.', label: 'Send', send})
  }

  async function send() {
    const values = Object.fromEntries(new FormData(form))
    const sent = [['Authorization', values.key && 'Bearer ' + values.key.trim()], ['Content-Type', values.body && 'application/json'], ...takes.map(name => [name, values[name]])]
    fill(result, h('div.loading'))
    fill(result, await fetch(location.origin + values.url, {method: verb, headers: sent.filter(([, value]) => value), body: values.body, signal: AbortSignal.timeout(65_000)})
      .then(show).catch(error => notice('bad', error.message)))
  }

  return form
}

async function show(answer) {
  const text = await answer.text()
  return [
    notice(answer.ok ? 'good' : 'bad', h('strong', `${answer.status} ${answer.statusText}`)),
    /json/.test(answer.headers.get('Content-Type')) ? json(parseExactly(text)) : text && h('pre', {tabindex: 0}, text),
  ]
}
