import {action} from '../action.js'
import {customerLink} from '../address.js'
import {path} from '../client.js'
import {field} from '../dialog.js'
import {h} from '../dom.js'
import {filters, heading, pagedTable, searchField} from '../layout.js'
import {api} from '../session.js'
import {time} from '../ui.js'

export const customersPage = () => [
  heading('Customers', {note: 'By id.', tools: create()}),
  filters(searchField('id', 'Open by customer id'), ({id}) => id && path`#/customers/${id}`),
  h('section.card', pagedTable('admin/customers', [
    ['Id', c => customerLink(c.id)],
    ['Name', c => c.name],
    ['E-mail', c => c.email],
    ['Since', c => time(c.created_at), 'number'],
  ], {none: 'No customers yet.'})),
]

const create = () => action('PUT admin/customers/{id}', 'New customer', () => ({
  title: 'New customer',
  label: 'Create',
  fields: [field('id', 'Id', {required: true, hint: 'Permanent, so never an e-mail address.'}), field('name', 'Name', {required: true})],
  async send({id, name}) {
    await putNew(path`admin/customers/${id}`, {name})
    location.hash = path`#/customers/${id}`
  },
}), 'primary')

// A PUT would replace what is there, which a form for something new must not.
export async function putNew(where, body) {
  const taken = await api.get(where).then(() => true, error => error.status !== 404 && Promise.reject(error))
  if (taken) throw new Error('That id is taken.')
  return api.put(where, body)
}
