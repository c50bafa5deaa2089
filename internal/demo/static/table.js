// The periodic table. It is one stop for Tab: arrows move within it, and Enter goes to the quantity.
import {h} from '/console/dom.js'
import {held, onChange} from './customer.js'

const hues = {
  'alkali metal': 30, 'alkaline earth metal': 65, 'transition metal': 255, 'post-transition metal': 205, metalloid: 165,
  nonmetal: 130, halogen: 100, 'noble gas': 290, lanthanoid: 325, actinoid: 355,
}

export const tint = family => family in hues ? {'--hue': hues[family]} : {'--hue': 260, '--chroma': 0.15}

// The f-block has no group, and sits in two rows below the rest.
function cell({number, period, group}) {
  return group ? {'--row': period, '--col': group} : {'--row': period + 3, '--col': number - (period === 6 ? 54 : 86)}
}

export function periodicTable(elements, desk) {
  const tiles = new Map(elements.map(product => [product.sku, tile(product)]))

  function tile({sku, name, attributes: a}) {
    return h('button.tile.tinted', {
      style: {...tint(a.family), ...cell(a)}, tabindex: -1, title: name, 'aria-label': `${name}, ${a.symbol}, ${a.number}`,
      onclick: event => choose(sku, event.detail === 0), onkeydown: move, value: sku,
    }, h('small', a.number), h('b', a.symbol), h('span', {style: {'--letters': name.length}}, name))
  }

  function choose(sku, toDesk = false) {
    if (!tiles.has(sku)) sku = elements[0]?.sku
    for (const [own, button] of tiles) Object.assign(button, {tabIndex: own === sku ? 0 : -1, ariaPressed: own === sku})
    if (sku) desk.show(elements.find(product => product.sku === sku), toDesk)
  }

  function move(event) {
    const next = neighbour(event.currentTarget, [...tiles.values()], event.key)
    if (!next) return
    event.preventDefault()
    choose(next.value)
    next.focus()
  }

  const mark = () => tiles.forEach((button, sku) => button.classList.toggle('held', held(sku) !== '0'))
  onChange(mark)
  mark()
  return {choose, element: h('div.elements', [...tiles.values()], desk.element)}
}

// Goes by where the tiles are drawn, since a phone shows them in other columns.
function neighbour(from, tiles, key) {
  const step = {ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1}[key], at = tiles.indexOf(from)
  if (key === 'Home' || key === 'End') return tiles.at(key === 'Home' ? 0 : -1)
  if (key === 'ArrowLeft' || key === 'ArrowRight') return tiles[at + step]
  const away = tile => (tile.offsetTop - from.offsetTop) * step
  return tiles.filter(tile => tile.offsetLeft === from.offsetLeft && away(tile) > 0).sort((a, b) => away(a) - away(b))[0]
}

export function legend(elements) {
  const families = [...Object.keys(hues), 'unknown'].filter(family => elements.some(product => product.attributes.family === family))
  return h('ul.legend', families.map(family => h('li', h('i.tinted', {style: tint(family)}), family)))
}
