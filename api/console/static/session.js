// The admin key of this tab. It lasts until the tab is closed.
import {client} from './client.js'

const slot = 'till.admin-key'

export const adminKey = () => sessionStorage.getItem(slot)
export const signIn = key => sessionStorage.setItem(slot, key)
export const signOut = () => sessionStorage.removeItem(slot)

// The API, with that key.
export const api = client(adminKey)

// Takes the key from a link that ends in #key=…, and removes it from the address and the history.
// Browsers send no fragment to a server, so it is in no log either. Reports whether there was one.
export function signInByLink() {
  const key = location.hash.match(/^#key=(.+)/)?.[1]
  if (!key) return false
  history.replaceState(null, '', location.pathname + location.search)
  signIn(decodeURIComponent(key))
  return true
}
