// The A5 pages of book.pdf, two to a side of A4, in the order in which they are folded. 0 is a blank page.
#let sides = json(bytes(sys.inputs.sides))
#set document(title: sys.inputs.title, date: none)
#set page(paper: "a4", flipped: true, margin: 0pt)
#for side in sides {
  page(grid(columns: (1fr, 1fr), ..side.map(number => if number > 0 { image("book.pdf", page: number, width: 148mm) })))
}
