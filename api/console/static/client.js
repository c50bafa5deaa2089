// Calls Till's public routes. A credential travels in a header and never in a cookie,
// so no other site can make a request in the user's name.

// A refusal, with the members of its RFC 9457 body. status is 0 if no answer came.
export class Problem extends Error {
  constructor({status, code, detail, errors = [], request_id}) {
    super(code === 'unavailable' ? 'A database cannot be reached or is behind.' : detail) // its detail is advice for programs
    Object.assign(this, {status, code, errors, requestID: request_id})
  }
}

// path`admin/customers/${id}` percent-encodes what it is given.
export const path = (parts, ...values) => String.raw({raw: parts}, ...values.map(encodeURIComponent))

// For the option once. crypto.randomUUID exists only over HTTPS and on localhost.
export const newKey = () => [...crypto.getRandomValues(new Uint32Array(4))].map(n => n.toString(36)).join('-')

// A query string, without the empty values.
export function search(query = {}) {
  const text = String(new URLSearchParams(Object.entries(query).filter(([, value]) => value != null && value !== '')))
  return text && '?' + text
}

// client(() => key).post('orders', body, {once: newKey()}) gives the answer's JSON, or throws a Problem.
// A path that does not start with "/" is under /api/v1/. The options are query, once (an idempotency
// key), as (the customer that an admin acts as), headers and signal.
export function client(credential = () => null) {
  async function send(method, where, {body, query, once, as, headers, signal} = {}) {
    const all = {Authorization: credential() && 'Bearer ' + credential(), 'Content-Type': body && 'application/json',
      'Idempotency-Key': once, 'X-Customer-Id': as && utf8(as), ...headers}
    const response = await fetch((where.startsWith('/') ? '' : '/api/v1/') + where + search(query), {
      method, signal, body: body && JSON.stringify(body), headers: Object.entries(all).filter(([, value]) => value),
    }).catch(error => { throw signal?.aborted ? error : new Problem({status: 0, code: 'unreachable', detail: 'The server cannot be reached.'}) })
    if (response.ok) return response
    throw new Problem({status: response.status, detail: `The server answered ${response.status}.`, ...await response.json().catch(() => ({}))})
  }
  const json = response => response.status === 204 ? null : response.json()
  return {
    send,
    get: (where, options) => send('GET', where, options).then(json),
    post: (where, body, options) => send('POST', where, {...options, body}).then(json),
    put: (where, body, options) => send('PUT', where, {...options, body}).then(json),
    delete: (where, options) => send('DELETE', where, options).then(json),
  }
}

// fetch sends each character of a header as one byte.
const utf8 = text => String.fromCharCode(...new TextEncoder().encode(text))
