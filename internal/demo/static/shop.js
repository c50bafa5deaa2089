// The storefront.
import {client} from '/console/client.js'
import {h} from '/console/dom.js'
import {account, holdings} from './account.js'
import {counter} from './counter.js'
import {refresh} from './customer.js'
import {orders} from './orders.js'
import {frame, load} from './page.js'
import {legend, periodicTable} from './table.js'

const content = frame('The element shop', 'All 118, by the gram. The elements and the checkout are real; the prices are made up.')

load(content, async () => {
  const {items} = await client().get('products', {query: {limit: 1000}})
  const elements = items.filter(product => product.attributes?.period).sort((a, b) => a.attributes.number - b.attributes.number)
  await refresh().catch(error => { if (error.status !== 401) throw error })
  const tracker = orders(), desk = counter(tracker.follow), table = periodicTable(elements, desk)
  table.choose('AU')
  return h('div.shop',
    h('aside.stack.side', account(), tracker.element, holdings(elements, table.choose)),
    h('section.card.floor', {'aria-label': 'Periodic table'}, table.element, legend(elements)))
})
