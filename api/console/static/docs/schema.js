// A JSON schema as a list of members.
import {h} from '../dom.js'

function resolve(schema = {}, schemas) {
  return schema.$ref ? {...schemas[schema.$ref.split('/').at(-1)], ...schema, $ref: null} : schema
}

// Of an object, or of the objects in an array. A request marks what is required, and an answer what may be absent.
export function members(schema, schemas, inRequest) {
  const {properties = {}, required = [], items} = resolve(schema, schemas)
  if (items) return members(items, schemas, inRequest)
  return Object.entries(properties).map(([name, property]) =>
    member(name, property, schemas, [required.includes(name) ? inRequest && 'required' : !inRequest && 'optional'], inRequest))
}

export function member(name, unresolved, schemas, notes, inRequest) {
  const schema = resolve(unresolved, schemas), values = schema.enum ?? schema.items?.enum
  return h('div.member',
    h('code', name), ' ', h('small', [typeOf(schema, schemas), ...notes, ...limits(schema)].filter(Boolean).join(' · ')),
    schema.description && h('p', schema.description),
    values && h('p.muted', `One of ${values.join(', ')}`),
    members(schema, schemas, inRequest))
}

function typeOf(schema, schemas) {
  if (schema.anyOf) return schema.anyOf.map(choice => typeOf(resolve(choice, schemas), schemas)).join(' or ')
  if (schema.items) return `array of ${typeOf(resolve(schema.items, schemas), schemas)}`
  return [schema.type ?? 'any'].flat().map(type => type === 'string' && schema.format || type).join(' or ')
}

const range = (least, most, unit = '') => (least ?? most) !== undefined &&
  (most === undefined ? `at least ${least}` : least === undefined ? `at most ${most}` : `${least} to ${most}`) + unit

const limits = s => [
  range(s.minimum, s.maximum), range(s.minLength, s.maxLength, ' characters'), range(s.minItems, s.maxItems, ' items'),
  s.default !== undefined && `${s.default} unless given`,
]
