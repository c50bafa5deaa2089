// Every page, by group. page(query, ...steps) gets the rest of the address, and needs is the route that it rests on.
import {auditPage, trialBalancePage} from './pages/books.js'
import {customerPage} from './pages/customer.js'
import {customersPage} from './pages/customers.js'
import {invoicesPage, returnsPage} from './pages/invoices.js'
import {operationsPage} from './pages/operations.js'
import {orderPage} from './pages/order.js'
import {ordersPage} from './pages/orders.js'
import {overviewPage} from './pages/overview.js'
import {productPage, productsPage} from './pages/products.js'
import {shipmentsPage} from './pages/shipments.js'
import {streamPage} from './pages/stream.js'
import {streamsPage} from './pages/streams.js'
import {webhookPage, webhooksPage} from './pages/webhooks.js'

const entry = (name, title, needs, page) => ({name, title, needs: 'GET admin/' + needs, page})

const listOrOne = (list, one) => (query, id) => id ? one(query, id) : list(query)

export const menu = {
  '': [entry('overview', 'Overview', 'stats', overviewPage)],
  Shop: [
    entry('orders', 'Orders', 'orders', listOrOne(ordersPage, orderPage)),
    entry('shipments', 'Shipments', 'shipments', shipmentsPage),
    entry('customers', 'Customers', 'customers', listOrOne(customersPage, customerPage)),
    entry('products', 'Products', 'products', listOrOne(productsPage, productPage)),
  ],
  Books: [
    entry('invoices', 'Invoices', 'invoices', invoicesPage),
    entry('returns', 'Returns', 'invoices', returnsPage),
    entry('trial-balance', 'Trial balance', 'trial-balance', trialBalancePage),
    entry('audit', 'Audit', 'audit', auditPage),
  ],
  System: [
    entry('operations', 'Operations', 'subscriptions', operationsPage),
    entry('streams', 'Streams', 'services/{service}/streams', (query, service, stream) => (stream ? streamPage : streamsPage)(query, service, stream)),
    entry('webhooks', 'Webhooks', 'webhooks', listOrOne(webhooksPage, webhookPage)),
  ],
}
