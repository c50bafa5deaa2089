import {ask} from './dialog.js'
import {h} from './dom.js'
import {may} from './shop.js'

// A button that opens the dialog that describe() returns, or nothing if the key may not call the route.
export const action = (route, label, describe, style) => may(route) &&
  h('button', {class: style, onclick: () => ask({label, danger: style === 'danger', ...describe()})}, label)
