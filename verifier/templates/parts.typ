// How the blocks of a Document (book/document.py) are set. The document comes as JSON, so no text can become markup.
#let book = json(bytes(sys.inputs.book))
#let theme = book.theme

#let small = theme.paper == "a5"
#let ink = rgb(theme.ink)
#let accent = rgb(theme.accent)
#let tint = rgb(theme.tint)
#let soft = ink.lighten(24%)
#let hairline = 0.4pt + accent.lighten(68%)
#let warn = rgb("#9a3412")
#let on-accent = if luma(accent).components().first() > 62% { ink } else { white }
#let fonts(..given) = (..given.pos().filter(it => it != none).map(it => it.family), "Libertinus Serif")
#let heading-font = fonts(theme.headings, theme.font)
#let unit = if small { 0.5mm } else { 0.62mm } // of a view, where there is room
#let tallest = if small { 85mm } else { 112mm }

// ---- Text

#let drawn(it, ..size) = image(bytes(it.svg), format: "svg", alt: it.description, ..size)

// Text is a string or, if it has any style, a list of runs.
#let rich(words) = if type(words) == str { words } else {
  for run in words {
    if run.sign != "" {
      text(fill: if run.sign == "stale" { warn } else { accent }, weight: "regular", style: "normal", {
        if run.sign == "departure" { super(typographic: false, size: 0.72em, run.text) } else { run.text }
      })
    } else if run.icon in book.icons {
      box(baseline: 0.2em, inset: (x: 0.05em), drawn(book.icons.at(run.icon), height: 1.05em))
    } else {
      let styled = if run.italic { emph(run.text) } else { run.text }
      if run.bold { strong(styled) } else { styled }
    }
  }
}
#let length(..texts) = texts.pos().map(it => if type(it) == str { it.len() } else { length(..it.map(run => run.text)) }).sum(default: 0)

#let badge(number, size: 1.25em) = box(width: size, height: 0.65em, place(center + horizon, circle(
  radius: size / 2, fill: accent, inset: 0pt,
  text(size: size * 0.72, fill: on-accent, weight: "bold", top-edge: "cap-height", str(number)),
)))

#let paragraph(it, between: " ") = {
  let words = if it.lead != "" { strong(rich(it.lead)) + between } + rich(it.text)
  if it.aside == "" { return words }
  block(sticky: true, words)
  block(above: 1.8mm, inset: (left: 2mm, y: 0.5mm), stroke: (left: 1pt + accent.lighten(60%)), text(
    size: 0.86em, fill: soft, strong(book.phrases.logic + " ") + rich(it.aside),
  ))
}

#let items(it) = {
  let long = it.items.map(each => length(each.text, each.aside) + 60).sum(default: 0) > 700
  block(breakable: long, if it.items.any(each => each.number != none) {
    grid(columns: (1.9em, 1fr), row-gutter: 0.95em, ..it.items.map(each => (
      if each.number != none { badge(each.number, size: 1.3em) }, paragraph(each),
    )).flatten())
  } else {
    list(..it.items.map(paragraph))
  })
}

// ---- Pictures

#let remark(words) = text(size: 0.86em, fill: soft, style: "italic", rich(words))
#let underneath(it) = {
  let key = it.at("key", default: none)
  let parts = (
    if key != none { box(baseline: 0.25em, drawn(key, height: 1.05em)) },
    if it.caption != "" { remark(it.caption) },
  ).filter(part => part != none)
  if parts != () { block(above: 1.7mm, width: 94%, par(leading: 0.45em, parts.join(h(1em)))) }
}

#let panels(it, framed: false) = layout(room => {
  let (count, gap, first) = (it.panels.len(), 2.5mm, it.panels.first().image)
  let most = if framed { unit } else { unit * 1.2 }
  let scale = calc.min(most, (room.width - gap * (count - 1)) / count / first.width, tallest / first.height)
  block(width: 100%, breakable: false, align(center, {
    let cells = it.panels.map(panel => box(radius: 1.2mm, clip: true, drawn(panel.image, width: first.width * scale)))
    if it.panels.any(panel => panel.label != "") {
      cells += it.panels.map(panel => text(size: 0.86em, fill: soft, par(leading: 0.4em, rich(panel.label))))
    }
    grid(columns: (first.width * scale,) * count, column-gutter: gap, row-gutter: 1.5mm, ..cells)
    underneath(it)
  }))
})

#let gallery(it) = layout(room => {
  let (count, first) = (it.images.len(), it.images.first())
  let width = calc.min(first.width * unit, if count > 8 { room.width / if small { 5 } else { 7 } } else { room.width / 4 })
  width = calc.min(width, tallest / first.height * first.width)
  let rows = calc.ceil(count / calc.max(1, calc.floor(room.width / width + 0.01)))
  block(width: 100%, breakable: rows > 3, align(center, {
    grid(columns: calc.ceil(count / rows), ..it.images.map(each => drawn(each, width: width)))
    underneath(it)
  }))
})

#let components(it) = {
  let count = calc.ceil(it.items.len() / calc.ceil(it.items.len() / if small { 3 } else { 5 }))
  let height = unit * calc.max(0, ..it.items.filter(each => each.image != none).map(each => each.image.height))
  block(width: 100%, fill: tint, radius: 1.6mm, inset: 3mm, grid(
    columns: (1fr,) * count, column-gutter: 2mm, row-gutter: 4mm,
    ..it.items.map(each => grid.cell(breakable: false, align(center, {
      block(height: height, below: 2.2mm, if each.image != none {
        align(horizon, drawn(each.image, width: each.image.width * unit))
      })
      set par(leading: 0.42em)
      strong(rich(each.name))
      if each.remark != "" { linebreak() + text(size: 0.84em, fill: soft, rich(each.remark)) }
    }))),
  ))
}

// ---- Tables and boxes

#let listing(it) = {
  let headed = it.header.len() > 0
  let cells = it.rows.sum(default: ())
  set text(size: 0.92em)
  set par(leading: 0.48em)
  block(breakable: it.rows.len() > 6 or length(..cells) > 900, table(
    columns: if not headed { (24%, 1fr) } else if length(..cells) > 30 * cells.len() { (1fr,) * it.header.len() } else { it.header.len() },
    inset: (left: 0pt, right: 4mm, y: 1.6mm),
    stroke: (x, y) => (bottom: if headed and y == 0 { 0.8pt + accent } else { hairline }),
    ..if headed { (table.header(..it.header.map(each => text(fill: accent, strong(rich(each))))),) },
    ..it.rows.map(row => row.enumerate().map(((at, each)) => if at == 0 and not headed { strong(rich(each)) } else { rich(each) })).flatten(),
  ))
}

// Two columns of rows, so that the reader meets the first entries first, also across pages.
#let entries(it, columns: if small { 1 } else { 2 }) = {
  set text(size: 0.95em)
  set par(leading: 0.48em)
  grid(
    columns: (1fr,) * calc.min(columns, it.items.len()), column-gutter: 7mm, row-gutter: 0.95em,
    ..it.items.map(each => grid.cell(breakable: length(each.lead, each.text, each.aside) > 900, paragraph(each, between: linebreak()))),
  )
}

// The content as large as will fit the rest of the page. It is set wider, and then scaled down.
#let on-one-page(body) = block(height: 1fr, width: 100%, layout(room => {
  let factor = 1.0
  while factor > 0.2 and measure(block(width: room.width / factor, body)).height * factor > room.height { factor *= 0.96 }
  place(top + left, scale(factor * 100%, origin: top + left, block(width: room.width / factor, height: room.height / factor, body)))
}))

#let aid(blocks, show-block) = {
  let rows = ()
  for (it, next) in blocks.zip(blocks.slice(1) + (none,)) {
    if it.kind == "Heading" {
      let title = text(font: heading-font, weight: "bold", fill: accent, rich(it.text))
      rows.push(if it.number == none { title } else { grid(columns: (1.8em, 1fr), badge(it.number, size: 1.35em), title) })
    } else if it.kind == "Items" and calc.odd(rows.len()) {
      rows.push(list(spacing: 0.62em, indent: 0pt, ..it.items.map(paragraph)))
    } else if it.kind != "Figure" {
      if calc.odd(rows.len()) { rows.push([]) }
      rows += (grid.cell(colspan: 2, show-block(it)), none)
    }
  }
  on-one-page({
    set text(size: 1.06em)
    set par(leading: 0.5em)
    for it in blocks.filter(it => it.kind == "Figure") { block(below: 4mm, panels(it)) }
    grid(
      columns: (29%, 1fr), inset: (x: 2.6mm, y: 2.6mm), fill: (x, y) => if calc.even(y) { tint },
      ..rows.filter(cell => cell != none),
    )
  })
}

// Pictures that leave room stand beside their words.
#let illustrated(words, figure, long) = {
  let first = figure.panels.first().image
  let wanted = figure.panels.len() * (first.width * calc.min(unit, 48mm / first.height) + 2.5mm)
  if long or wanted > (if small { 72mm } else { 118mm }) {
    words + block(above: 2.4mm, panels(figure, framed: true))
  } else {
    let width = calc.max(wanted, calc.min(first.width * unit, 62mm), 40mm)
    grid(columns: (1fr, width), column-gutter: 4mm, words, panels(figure, framed: true))
  }
}

#let boxed(it, show-block) = {
  let hole = it.style == "hole"
  let long = it.blocks.any(each => (
    each.at("items", default: each.at("rows", default: ())).len() > 12 or length(each.at("text", default: "")) > 900
  ))
  let title = block(sticky: true, below: 0.75em, strong({
    text(font: heading-font, fill: if hole { warn } else { accent }, smallcaps(rich(it.label))) + h(0.6em) + rich(it.title)
  }))
  block(
    width: 100%, above: 3.4mm, below: 3.8mm, inset: 2.8mm, radius: 1.6mm, breakable: long or it.blocks.len() > 8,
    fill: if hole { rgb("#fff7ed") } else { tint },
    stroke: if hole { (paint: warn, thickness: 1pt, dash: "dashed") } else if it.style == "house" { 1pt + accent },
    {
      set text(size: 0.94em)
      let figure = it.blocks.find(each => each.kind == "Figure")
      let words = title + it.blocks.filter(each => each != figure).map(show-block).join()
      if figure == none { words } else { illustrated(words, figure, long) }
    },
  )
}

#let show-block(it, introduces: false) = {
  if it.kind == "Heading" {
    if it.own_page { pagebreak(weak: true) }
    heading(level: it.level, if it.number != none { badge(it.number, size: 1.3em) + h(0.45em) } + rich(it.text))
  } else if it.kind == "Paragraph" {
    block(sticky: introduces, paragraph(it))
  } else if it.kind == "Items" {
    items(it)
  } else if it.kind == "Table" {
    listing(it)
  } else if it.kind == "Figure" {
    block(above: 3mm, below: 4mm, panels(it))
  } else if it.kind == "Gallery" {
    block(above: 2.4mm, below: 3.4mm, gallery(it))
  } else if it.kind == "Components" {
    components(it)
  } else if it.kind == "Entries" {
    entries(it)
  } else if it.style == "aid" {
    aid(it.blocks, show-block)
  } else {
    boxed(it, show-block)
  }
}

// A few questions stand beside the heading of their topic.
#let is-topic(it, next) = (
  it.kind == "Heading" and it.level == 2 and next.kind == "Entries" and next.items.len() <= 4
    and length(..next.items.map(each => (each.lead, each.text)).join()) < 900
)
#let topic(it, questions) = block(above: 0.9em, breakable: false, grid(
  columns: (25%, 1fr), column-gutter: 4mm,
  text(font: heading-font, size: 0.95em, weight: "bold", fill: accent, rich(it.text)), entries(questions, columns: 1),
))

#let show-blocks(blocks) = for (at, it) in blocks.enumerate() {
  let next = blocks.at(at + 1, default: it)
  if is-topic(it, next) {
    topic(it, next)
  } else if at == 0 or not is-topic(blocks.at(at - 1), it) {
    show-block(it, introduces: next.kind in ("Items", "Gallery", "Table"))
  }
}

// ---- Pages

#let margin = if small { (x: 12mm, top: 12mm, bottom: 16mm) } else { (x: 19mm, top: 15mm, bottom: 19mm) }

#let layout-rules(body) = {
  set document(title: book.title, date: none)
  set text(font: fonts(theme.font), size: if small { 9.2pt } else { 10.8pt }, fill: ink, lang: theme.language)
  set par(leading: 0.56em, spacing: 0.9em)
  set list(marker: text(fill: accent, sym.bullet), indent: 1mm, body-indent: 2.2mm, spacing: 0.8em)
  set page(paper: if theme.paper == "letter" { "us-letter" } else { theme.paper }, margin: margin)
  show regex("\w'"): it => it.text.replace("'", "’")
  show heading: set text(font: heading-font, size: if small { 9.2pt } else { 10.8pt })
  show heading.where(level: 1): it => block(
    above: 1.9em, below: 0.85em, width: 100%, sticky: true, inset: (bottom: 0.45em), stroke: (bottom: 1.1pt + accent),
    text(size: 1.55em, fill: accent, it.body),
  )
  show heading.where(level: 2): it => block(above: 1.4em, below: 0.8em, sticky: true, text(size: 1.18em, it.body))
  show heading.where(level: 3): it => block(above: 1.1em, below: 0.6em, sticky: true, it.body)
  body
}

#let badges(size, fill) = grid(
  columns: book.badges.len(), column-gutter: size * 0.35,
  ..book.badges.map(it => box(fill: fill, radius: size * 0.3, inset: (x: size * 0.6, y: size * 0.45), align(center, {
    set text(fill: accent, font: heading-font)
    stack(spacing: size * 0.32, text(size: size, weight: "bold", it.value), text(size: size * 0.55, it.unit))
  }))),
)

#let cover = page(margin: 0pt, fill: accent, footer: none, layout(sheet => {
  let em = sheet.width / 55
  set text(fill: on-accent, size: em)
  set align(center)
  grid(
    columns: 1fr, rows: (auto, 1fr, auto),
    block(inset: (x: 4em, top: 5em, bottom: 2.8em), {
      block(below: 2.8em, text(font: heading-font, size: if book.title.len() > 16 { 4.2em } else { 6.6em }, weight: "bold", par(leading: 0.25em, book.title)))
      text(size: 1.5em, style: "italic", par(leading: 0.45em, book.opening.map(rich).join(" ")))
    }),
    drawn(book.cover, width: 100%, height: 100%, fit: "cover"),
    block(inset: (x: 4em, top: 2.4em, bottom: 3em), {
      badges(2.1em, if on-accent == white { white } else { tint })
      let lines = (book.edition, book.credit).filter(it => it != "")
      if lines != () { block(above: 1.8em, text(size: 1.1em, lines.join(linebreak()))) }
    }),
  )
}))

#let banner = {
  block(width: 100%, fill: accent, radius: 2mm, inset: (x: 1.8em, y: 1.7em), below: 1.2em, grid(
    columns: (1fr, auto), column-gutter: 1em, align: horizon,
    {
      set text(fill: on-accent)
      text(font: heading-font, size: 3em, weight: "bold", par(leading: 0.25em, book.title))
      let lines = (book.edition, book.credit).filter(it => it != "")
      if lines != () { block(above: 1em, lines.join(" · ")) }
    },
    badges(1.5em, white),
  ))
  for words in book.opening { par(text(size: 1.15em, style: "italic", rich(words))) }
}

#let rulebook = {
  counter(page).update(1)
  if book.cover != none { cover }
  set page(footer: context {
    set text(size: 0.8em, fill: soft)
    grid(columns: (auto, 1fr, auto), smallcaps(book.title), align(center, book.legend), counter(page).display())
  })
  if book.cover == none { banner }
  show-blocks(book.blocks)
}
