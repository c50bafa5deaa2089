import {action} from '../action.js'
import {customerLink, orderLink} from '../address.js'
import {path} from '../client.js'
import {fill, h} from '../dom.js'
import {amount, count, plural, startOf, words} from '../format.js'
import {dayField, filters, heading, pagedTable} from '../layout.js'
import {live} from '../live.js'
import {api} from '../session.js'
import {readOnly, shop} from '../shop.js'
import {card, empty, figure, money, notice, table} from '../ui.js'

const meanings = {
  escrow: 'Paid for orders that have not ended', revenue: 'Earned by completed orders, less returns', buyback: 'Paid for goods sold back',
  losses: 'Reversed deposits that had been spent', funding: 'Where credit came from',
}

export function trialBalancePage({day}) {
  const at = day && startOf(day)
  return [
    heading('Trial balance', {note: `In ${shop.currency}. All accounts together are zero.`, tools: filters(dayField('day', 'At the start of'))}),
    live(() => house(at), accounts => h('div.figures', accounts.map(a => figure(a.account, amount(a.balance), meanings[a.account.split(':')[0]])))),
    card('All accounts', pagedTable('admin/trial-balance', [
      ['Account', ({account}) => isWallet(account) ? ['customer:', customerLink(account.replace('customer:', ''))] : h('strong', account)],
      ['Balance', a => money(a.balance), 'number'],
    ], {query: {at}, none: 'No money has moved yet.'})),
  ]
}

const isWallet = account => account.startsWith('customer:')

// Accounts are listed by name, so the house has buyback before all the wallets and the rest after them.
async function house(at) {
  const pages = await Promise.all([{limit: 1}, {after: btoa('customer;')}].map(query => api.get('admin/trial-balance', {query: {at, ...query}})))
  return [...pages[0].items.filter(a => a.account === 'buyback'), ...pages[1].items]
}

// An audit reads every log whole, so it runs only when asked. A read-only key, which sees no buttons, asks by opening the page.
export function auditPage() {
  const result = h('section.card', empty('An audit replays every log and checks money, stock, invoices and read models against each other.'))
  const run = () => fill(result, live(() => api.get('admin/audit'), report))
  const tools = !readOnly() && h('button.primary', {onclick: run}, 'Run the audit')
  if (readOnly()) run()
  return [heading('Audit', {note: 'It reads every log, so a large shop takes a while. Checkout goes on meanwhile.', tools}), result]
}

const report = ({ok, violations, total, pending, events}) => [
  notice(ok ? 'good' : 'bad', h('strong', ok ? 'The books are right. ' : `${plural(total, 'violation')}. `),
    `${plural(events, 'event')} checked.`, pending > 0 && ` Still on their way: ${count(pending)}.`,
    total > violations.length && ` The first ${violations.length} are listed.`),
  !ok && table([
    ['Subject', v => orderOf(v) ? orderLink(orderOf(v)) : h('code', v.subject)],
    ['Kind', v => h('span.badge.bad', words(v.kind))],
    ['Service', v => v.service],
    ['What is wrong', v => v.message],
    ['', v => v.kind === 'incident' && h('div.actions', acknowledge(orderOf(v)))],
  ], violations),
]

const orderOf = violation => violation.subject.match(/^(?:(?:order|reservation|payment|shipment|invoice)-)?([\da-f-]{36})$/)?.[1]

const acknowledge = id => action('POST admin/orders/{id}/acknowledge', 'Acknowledge', () => ({
  title: 'Acknowledge this incident?',
  text: 'The order was refunded although its parcel left. This takes it off the list, moves no money, and runs the audit again.',
  send: () => api.post(path`admin/orders/${id}/acknowledge`),
}))
