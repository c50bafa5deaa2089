// Builds elements. Strings only ever become text nodes, so users' text stays text.

// h('a.button.primary', {href, onclick}, 'Text', [more]). The attributes may be left out.
// null, undefined and false stand for nothing, among attributes and children alike.
export const h = (tag, ...rest) => build('http://www.w3.org/1999/xhtml', tag, rest)

export const svg = (tag, ...rest) => build('http://www.w3.org/2000/svg', tag, rest)

// Replaces the children of an element.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present))
  return element
}

const present = value => value != null && value !== false

function build(namespace, tag, rest) {
  const [name, ...classes] = tag.split('.')
  const element = document.createElementNS(namespace, name)
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {}
  for (const [key, value] of Object.entries(attributes)) if (present(value)) set(element, key, value)
  if (classes.length) element.classList.add(...classes)
  return fill(element, rest)
}

// style is an object such as {'--share': 0.5}, since the content security policy refuses the attribute.
function set(element, key, value) {
  if (key.startsWith('on')) element.addEventListener(key.slice(2), value)
  else if (key === 'style') Object.entries(value).forEach(([name, v]) => element.style.setProperty(name, v))
  else element.setAttribute(key, value === true ? '' : value)
}
