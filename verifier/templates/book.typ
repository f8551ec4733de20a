// The layout of a rulebook. It is given a Document (document.py) as JSON.
#let book = json(bytes(sys.inputs.book))

#let ink = rgb("#22252b")
#let soft = rgb("#555b66")
#let accent = rgb("#1d5a78")
#let tint = rgb("#eef4f7")
#let hairline = 0.4pt + rgb("#b9c5cc")
#let warn = rgb("#9a3412")
#let unit = 0.62mm // of a view, where there is room

#set document(title: book.title, date: none)
#set text(font: "Libertinus Serif", size: 11pt, fill: ink, lang: "en")
#set par(leading: 0.58em, spacing: 0.95em)
#set list(marker: text(fill: accent, sym.bullet), indent: 1mm, body-indent: 2.2mm, spacing: 0.85em)
#set enum(indent: 1mm)
#set page(paper: "a4", margin: (x: 21mm, top: 15mm, bottom: 18mm), footer: context {
  set text(size: 9pt, fill: soft)
  grid(columns: (1fr, auto), smallcaps(book.title), counter(page).display())
})
#show regex("\w'"): it => it.text.replace("'", "’")

#show heading.where(level: 1): it => block(
  above: 7mm, below: 3.2mm, width: 100%, sticky: true, inset: (bottom: 1.7mm), stroke: (bottom: 0.9pt + accent),
  text(size: 16pt, fill: accent, it.body),
)
#show heading.where(level: 2): it => block(above: 5.6mm, below: 3mm, sticky: true, text(size: 13pt, it.body))
#show heading.where(level: 3): it => block(above: 4mm, below: 2mm, sticky: true, text(size: 11pt, it.body))

#let badge(number) = box(width: 5.6mm, height: 0.65em, place(center + horizon, circle(
  radius: 2.8mm, fill: accent, inset: 0pt, text(size: 11pt, fill: white, top-edge: "cap-height", str(number)),
)))

#let paragraph(it) = {
  let words = if it.lead != "" { strong(it.lead) + " " } + it.text
  if it.aside == "" { return words }
  block(sticky: true, words)
  block(above: 1.8mm, inset: (left: 2mm, y: 0.5mm), stroke: (left: 1pt + accent.lighten(60%)), text(
    size: 9.2pt, fill: soft, strong("By its logic: ") + it.aside,
  ))
}

#let picture(it, scale) = image(bytes(it.svg), format: "svg", width: it.width * scale, alt: it.description)
#let remark(words) = text(size: 9.3pt, fill: soft, style: "italic", words)
#let caption(words) = if words != "" { block(above: 1.8mm, width: 88%, remark(words)) }

#let panels(it) = layout(room => {
  let (count, gap, first) = (it.panels.len(), 4mm, it.panels.first().image)
  let most = if count == 1 and it.caption != "" { unit * 1.08 } else { unit }
  let scale = calc.min(most, (room.width - gap * (count - 1)) / count / first.width, 125mm / first.height)
  block(width: 100%, breakable: false, align(center, {
    let cells = it.panels.map(panel => picture(panel.image, scale))
    if it.panels.any(panel => panel.label != "") { cells = it.panels.map(panel => remark(panel.label)) + cells }
    grid(columns: count, column-gutter: gap, row-gutter: 1.4mm, ..cells)
    caption(it.caption)
  }))
})

#let gallery(it) = layout(room => {
  let first = it.images.first()
  let scale = calc.min(unit, room.width / first.width, 125mm / first.height)
  let rows = calc.ceil(it.images.len() / calc.max(1, calc.floor(room.width / (first.width * scale))))
  block(width: 100%, breakable: rows > 3, align(center, {
    grid(columns: calc.ceil(it.images.len() / rows), ..it.images.map(each => picture(each, scale)))
    caption(it.caption)
  }))
})

#let listing(it) = {
  let headed = it.header.len() > 0
  set text(size: 10pt)
  block(breakable: it.rows.len() > 6 or it.rows.flatten().map(str.len).sum(default: 0) > 900, table(
    columns: if headed { it.header.len() } else { (41mm, 1fr) },
    inset: (left: 0pt, right: 4mm, y: 1.7mm),
    stroke: (x, y) => (bottom: if headed and y == 0 { 0.8pt + accent } else { hairline }),
    ..if headed { (table.header(..it.header.map(each => text(fill: accent, strong(each)))),) },
    ..it.rows.map(row => (if headed { row.first() } else { strong(row.first()) }, ..row.slice(1))).flatten(),
  ))
}

// Two columns of rows, so that the reader meets the first answers first, also across pages.
#let answers(it) = {
  set text(size: 10.3pt)
  set par(leading: 0.5em)
  grid(
    columns: (1fr, 1fr), column-gutter: 7mm, inset: (y: 2.1mm),
    ..it.items.map(each => grid.cell(
      breakable: (each.lead + each.text).len() > 900, stroke: (bottom: hairline), strong(each.lead) + linebreak() + each.text,
    )),
  )
}

#let show-block(it, introduces: false) = {
  if it.kind == "Heading" {
    if it.own_page { pagebreak(weak: true) }
    heading(level: it.level, if it.number == none { it.text } else { badge(it.number) + h(2mm) + it.text })
  } else if it.kind == "Paragraph" {
    block(sticky: introduces, paragraph(it))
  } else if it.kind == "Items" {
    let long = it.items.map(each => each.text.len() + each.aside.len() + 60).sum(default: 0) > 900
    block(breakable: long, (if it.numbered { enum } else { list })(..it.items.map(paragraph)))
  } else if it.kind == "Table" {
    listing(it)
  } else if it.kind == "Figure" {
    block(above: 2.6mm, below: 4mm, panels(it))
  } else if it.kind == "Gallery" {
    block(above: 2.4mm, below: 3.4mm, gallery(it))
  } else if it.kind == "Answers" {
    answers(it)
  } else {
    let hole = it.style == "hole"
    let long = it.blocks.any(each => (
      each.at("items", default: each.at("rows", default: ())).len() > 12 or each.at("text", default: "").len() > 900
    ))
    block(
      width: 100%, above: 4mm, below: 4mm, inset: 2.6mm, radius: 1.6mm, breakable: long or it.blocks.len() > 8,
      fill: if hole { rgb("#fff7ed") } else { tint },
      stroke: if hole { (paint: warn, thickness: 1pt, dash: "dashed") } else if it.style == "house" { 1pt + accent },
      {
        set text(size: 10.3pt)
        block(sticky: true, strong(text(fill: if hole { warn } else { accent }, smallcaps(it.label)) + h(2.4mm) + it.title))
        it.blocks.map(show-block).join()
      },
    )
  }
}

#block(width: 100%, fill: accent, radius: 2mm, inset: (x: 8mm, top: 8mm, bottom: 6mm), below: 5mm, {
  set text(fill: white)
  block(below: 4.5mm, text(size: 34pt, weight: "bold", book.title))
  text(size: 11.5pt, tracking: 0.04em, smallcaps(book.facts))
})
#for words in book.opening { par(text(size: 12.5pt, style: "italic", words)) }
#for (at, it) in book.blocks.enumerate() {
  show-block(it, introduces: book.blocks.at(at + 1, default: it).kind in ("Items", "Gallery", "Table"))
}
