// The drills: each card says what to expect, and then shows what the server found.
import {client, path} from '/console/client.js'
import {fill, h} from '/console/dom.js'
import {adminKey, api, signIn, signInByLink, signOut} from '/console/session.js'
import {showFinding} from './findings.js'
import {events, form, frame, load, trouble} from './page.js'

const content = frame('Break it, and watch it recover',
  'Each drill causes a real fault in this running shop. What happened is then read back from the API, the logs and the audit.')
const door = form('form.card.stack', enter,
  h('label', 'Drills need the admin key. Open the link that “till demo” printed, or paste its key.',
    h('input', {name: 'key', type: 'password', required: true, autocomplete: 'off'})),
  h('p', h('button.primary', 'Sign in')))
let running = false

async function enter({key}) {
  await client(() => key.trim()).get('admin/me')
  signIn(key.trim())
  update()
}

// aria-disabled, since a button that is disabled outright would lose the focus.
function update() {
  door.hidden = Boolean(adminKey())
  for (const button of content.querySelectorAll('.run')) button.ariaDisabled = running || !adminKey()
}

function runButton(tag, text, label, runs) {
  async function onclick() {
    if (!adminKey()) return door.elements.key.focus()
    if (running) return
    running = true
    update()
    for (const run of runs) if (adminKey()) await run()
    running = false
    update()
  }
  return h(tag + '.run', {onclick, 'aria-label': label, 'aria-disabled': String(!adminKey())}, text)
}

function card({name, title, setup, expect}, i) {
  const verdict = h('span.verdict', {role: 'status'}), report = h('div.report', h('p.muted.idle', 'What happens will show here.'))
  const judge = (tone, text) => fill(verdict, h('span.badge.' + tone, text))

  async function run() {
    const start = performance.now()
    judge('busy', 'Running…')
    fill(report)
    try {
      for await (const finding of events(await api.send('POST', path`/demo/drills/${name}`))) {
        if (finding.kind !== 'verdict') report.append(showFinding(finding))
        else if (finding.passed) judge('good', `As expected, in ${((performance.now() - start) / 1000).toFixed(1)} s`)
        else judge('bad', 'Failed')
      }
      if (verdict.querySelector('.busy')) throw new Error('The report was cut short.')
    } catch (error) {
      if (error.status === 401) signOut()
      report.append(trouble(error))
      judge('bad', 'No verdict')
    }
  }

  return {run, element: h('article.card.drill', {id: name},
    h('div.stack', h('h2', h('span.muted', i + 1), ' ', title), h('p', setup), h('p.notice.busy', h('b', 'Expect: '), expect),
      h('div.row', runButton('button', 'Run', `Run: ${title}`, [run]), verdict)),
    report)}
}

addEventListener('hashchange', () => signInByLink() && update())
signInByLink()
update()
load(content, async () => {
  const cards = (await client().get('/demo/drills')).items.map(card)
  return h('div.stack', door, h('p', runButton('button.primary', `Run all ${cards.length}`, null, cards.map(({run}) => run))), cards.map(({element}) => element))
})
