// What the console knows of the shop and of its own key, from signing in on.
import {api} from './session.js'

export const shop = {}

export async function meetShop() {
  const [powers, info] = await Promise.all([api.get('admin/me'), api.get('/info')])
  Object.assign(shop, info, powers)
}

// may('POST admin/orders/{id}/fail') only decides what is shown. The server decides what is done.
export const may = route => shop.routes.includes(route.replace(' ', ' /api/v1/'))

export const readOnly = () => shop.routes.every(route => route.startsWith('GET '))
