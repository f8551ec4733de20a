// The kit of book/kit/printing.py. Each sheet is one picture as large as the paper, in millimetres.
#import "parts.typ": *
#let kit = json(bytes(sys.inputs.kit))
#show: layout-rules

#banner
#on-one-page({
  v(3mm)
  if book.cover != none {
    block(radius: 2mm, clip: true, drawn(book.cover, width: 100%, height: 96mm, fit: "cover"))
  }
  show-blocks(kit.first_page)
  v(4mm)
})
#block(width: 100%, align(center, {
  stack(dir: ltr, ..range(10).map(at => rect(width: 1cm, height: 2.5mm, stroke: 0.3pt + ink, fill: if calc.even(at) { ink })))
  remark(kit.ruler)
}))

#pagebreak()
#if kit.aid == () { page[] } else { show-blocks(kit.aid) }

#for sheet in kit.sheets {
  page(margin: 0pt, flipped: sheet.width > sheet.height, place(drawn(sheet, width: sheet.width * 1mm, height: sheet.height * 1mm)))
}

#if kit.with_rules { rulebook }
