// One route: what it takes, what it answers, and an example that can be sent.
import {search} from '../client.js'
import {h} from '../dom.js'
import {heading} from '../layout.js'
import {card, json} from '../ui.js'
import {member, members} from './schema.js'
import {curl, exampleRequest, tryIt} from './try.js'

export const method = verb => h('span.method', {class: {GET: 'good', POST: 'busy', PUT: 'warn', DELETE: 'bad'}[verb]}, verb)

export function routePage(route, api) {
  const schemas = api.components.schemas, body = route.requestBody?.content['application/json']
  const answers = Object.entries(route.responses).filter(([status]) => status !== 'default')
  const [status, answer] = Object.entries(route.responses).find(([, a]) => exampleOf(a) !== undefined) ?? answers[0]
  const request = exampleRequest(route), example = exampleOf(answer), usual = answers[0][1].content
  const shape = usual?.['application/json']?.schema
  return [
    heading(route.summary, {parent: [route.topic, '#/' + search({topic: route.topic})], note: [method(route.verb), h('code', route.path)]}),
    h('div.grid',
      h('div.stack',
        card('Who may call it', h('p', callers(route))),
        route.parameters && card('Parameters', route.parameters.map(p => member(p.name, {...p.schema, description: p.description}, schemas, [p.in, p.required && 'required']))),
        body && card('Body', members(body.schema, schemas, true)),
        card('Answer', shape ? members(shape, schemas) : h('p.muted', usual ? 'Text, as in the example.' : 'It has no body.'),
          answers.map(([code, {description}]) => h('span.badge', {class: code < 300 ? 'good' : 'bad'}, `${code} ${description}`)),
          Object.keys(usual ?? {}).map(type => h('span.badge', type))),
        card('Errors', h('details', h('summary', 'application/problem+json'), members(schemas.Problem, schemas)))),
      h('div.stack',
        card('Example', h('div.stack', h('pre', {tabindex: 0}, curl(request)), h('h3', status === 'default' ? `${example.status} ${example.title}` : `${status} ${answer.description}`),
          example !== undefined && (typeof example === 'string' ? h('pre', {tabindex: 0}, example) : json(example)))),
        card('Try it', tryIt(request)))),
  ]
}

const exampleOf = answer => Object.values(answer.content ?? {}).find(media => media.example !== undefined)?.example

function callers({security = [], parameters = [], 'x-scopes': scopes}) {
  if (security.length === 0) return 'Anyone.'
  if (security.length === 1) return 'A customer, with the token from logging in.'
  const admin = scopes?.length ? `admin key, unlimited or with the scope ${scopes.join(' or ')}` : 'admin key that is not limited to scopes'
  return parameters.some(p => p.name === 'X-Customer-Id') ? `A customer’s key or token, or an ${admin}.` : `An ${admin}.`
}
