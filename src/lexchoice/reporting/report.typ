// All content arrives as JSON, so no corpus word or user's word is ever read as markup.
#let content = json(bytes(sys.inputs.content))
#let accent = rgb("#0b4f7c")
#let anchor(item) = item.kind + "-" + item.name
#let anchors = content.blocks.filter(item => "caption" in item).map(anchor)
#let plain(item) = if item.parts == () { item.text } else { item.parts.map(plain).join() }
#let titles = content.blocks.filter(item => item.kind == "h1").map(plain)

#set document(title: titles.at(0, default: "lexchoice"))
#set page(paper: "a4", margin: (x: 2.2cm, top: 2.1cm, bottom: 2.3cm), numbering: "1")
#set text(font: ("Libertinus Serif", "Noto Sans CJK SC"), size: 10.5pt, lang: "en")
#set par(justify: true, leading: 0.58em, spacing: 0.95em)
#set list(spacing: 0.75em)
#set enum(spacing: 0.75em)
#set heading(numbering: "1.1")
#show heading: set text(fill: accent)
#show heading: set block(above: 1.4em, below: 0.8em)
#show heading.where(level: 1): set text(size: 13pt)
#show heading.where(level: 2): set text(size: 11pt)
#show link: set text(fill: accent)
#show figure: set block(above: 1.4em, below: 1.4em)
#show figure.where(kind: table): set figure.caption(position: top)
#show figure.caption: it => block(width: 100%, sticky: it.position == top, align(left, text(size: 9pt)[
  *#it.supplement #context it.counter.display(it.numbering).* #it.body
]))

#let ruled(header, rows, is-text, size, widths: none) = {
  set text(size: size, hyphenate: false)
  set par(justify: false, leading: 0.45em)
  table(
    columns: if widths == none { calc.max(header.len(), 1) } else { widths },
    align: (x, y) => if y == 0 { bottom } else { top } + if is-text.at(x, default: true) { left } else { right },
    stroke: none,
    inset: (x: 0.5em, y: 0.36em),
    table.hline(stroke: 0.8pt),
    table.header(..header.map(strong)),
    table.hline(stroke: 0.4pt),
    ..rows.flatten(),
    table.hline(stroke: 0.8pt),
  )
}

// Beside a column of whole sentences, each long column gets room by the length of its text.
#let widths-of(item) = {
  let longest = range(item.header.len()).map(x => calc.max(0, ..item.rows.map(row => row.at(x).clusters().len())))
  if longest.any(length => length > 90) { longest.map(length => if length > 28 { length * 1fr + 30fr } else { auto }) }
}

// A number and its interval stay on one line; text may wrap.
#let grid-of(item, size) = ruled(
  item.header,
  item.rows.map(row => row.zip(item.text).map(((cell, is-text)) => if is-text { cell } else { box(cell.replace(" ", "\u{a0}")) })),
  item.text,
  size,
  widths: widths-of(item),
)

// The largest type at which the body fits the page, allowing long text to wrap.
#let fitted(item) = layout(space => {
  let narrow = item + (
    header: item.header.map(title => title.split().sorted(key: str.len).at(-1, default: "")),
    rows: item.rows.map(row => row.map(cell => cell.clusters().slice(0, calc.min(cell.clusters().len(), 24)).join("", default: ""))),
  )
  let width = calc.max(measure(grid-of(narrow, 9pt)).width, 1pt)
  grid-of(item, calc.min(9pt, 8.8pt * (space.width / width)))
})

// Tables and figures stay in their sections. Only a table that is too tall for a page breaks.
#let captioned(item, body, kind) = context {
  let tall = kind == table and measure(body, width: page.width - 4.6cm).height > 0.75 * page.height
  show figure: set block(breakable: tall)
  [#figure(body, kind: kind, caption: item.caption)#label(anchor(item))]
}

#let render(item) = {
  let parts = item.at("parts", default: ())
  let inner = parts.map(render).join()
  let kind = item.kind
  if kind == "text" { item.text.replace(regex("\\[[−\\d.]+, "), found => found.text.replace(" ", "\u{a0}")) }
  else if kind == "softbreak" [ ]
  else if kind == "hardbreak" { linebreak() }
  else if kind == "em" { emph(inner) }
  else if kind == "strong" { strong(inner) }
  else if kind == "code_inline" { raw(item.text) }
  else if kind in ("fence", "code_block") { raw(item.text.trim(at: end), block: true) }
  else if kind == "link" {
    let target = item.href.trim("#")
    if target in anchors { link(label(target), ref(label(target))) }
    else if item.href.starts-with("http") { link(item.href, inner) }
    else { inner }
  }
  else if kind == "paragraph" {
    if plain(item).starts-with("Abstract.") {
      block(fill: luma(245), inset: 1em, width: 100%, text(size: 10pt, par(inner)))
    } else { inner + parbreak() }
  }
  else if kind == "bullet_list" { list(..parts.map(render)) }
  else if kind == "ordered_list" { enum(..parts.map(render)) }
  else if kind == "blockquote" { pad(x: 2em, inner) }
  else if kind == "h1" {
    set par(justify: false)
    block(below: 0.9em, text(size: 19pt, weight: "bold", fill: accent, inner))
    block(below: 1.4em, text(size: 8.5pt, fill: luma(80), content.signature))
  }
  else if kind in ("h2", "h3", "h4") {
    let numbered = plain(item) not in ("Abstract", "References", "Acknowledgements")
    heading(level: int(kind.last()) - 1, ..if not numbered { (numbering: none) }, inner)
  }
  else if kind == "figure" { captioned(item, image("figures/" + item.name + ".svg"), image) }
  else if kind == "table" and "caption" in item { captioned(item, fitted(item), table) }
  else if kind == "table" {
    let (header, ..rows) = parts.map(part => part.parts).flatten().map(row => row.parts.map(render))
    align(center, ruled(header, rows, (), 9pt))
  }
  else { inner }
}

#let references = content.blocks.position(item => item.kind == "h2" and plain(item) == "References")
#for item in content.blocks.slice(0, references) { render(item) }
#if references != none {
  set text(size: 9pt)
  for item in content.blocks.slice(references) { render(item) }
}
