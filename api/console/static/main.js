import {fill, h} from './dom.js'
import {adminKey, api, signInByLink} from './session.js'

signInByLink()
const powers = adminKey() && await api.get('admin/me')
fill(document.body, h('main.card', h('h1', 'Till'), h('p', powers ? `Signed in as ${powers.key_id}` : 'Sign in with an admin key')))
