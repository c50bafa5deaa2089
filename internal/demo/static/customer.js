// The visitor of this tab, and what the shop says that they own. Only public and customer routes are called.
import {client} from '/console/client.js'

const slot = 'till.demo-token'
const token = () => sessionStorage.getItem(slot)
const anyone = client(), own = client(token), changes = new EventTarget()

// balance is null for a visitor who has not logged in.
export const customer = {balance: null, holdings: [], expired: false}

export const onChange = listener => changes.addEventListener('change', listener)
export const held = sku => customer.holdings.find(holding => holding.sku === sku)?.quantity ?? '0'

function change(to) {
  Object.assign(customer, to)
  changes.dispatchEvent(new Event('change'))
}

// The answer to a call with the visitor's token, which lasts for 15 minutes.
export async function call(method, ...rest) {
  try {
    return await own[method](...rest)
  } catch (error) {
    if (error.status === 401) logOut(true)
    throw error
  }
}

export async function enter(credentials, registering) {
  if (registering) await anyone.post('auth/register', credentials)
  sessionStorage.setItem(slot, (await anyone.post('auth/login', credentials)).token)
  await refresh()
}

export function logOut(expired = false) {
  sessionStorage.removeItem(slot)
  change({balance: null, holdings: [], expired})
}

let latest = 0

export async function refresh() {
  const asked = ++latest
  if (!token()) return
  const [{balance}, {items}] = await Promise.all([call('get', 'me/wallet'), call('get', 'me/holdings', {query: {limit: 1000}})])
  if (asked === latest && token()) change({balance, holdings: items.filter(holding => Number(holding.quantity))})
}

export const credits = amount => Number(amount).toLocaleString('en', {minimumFractionDigits: 2, maximumFractionDigits: 4})
