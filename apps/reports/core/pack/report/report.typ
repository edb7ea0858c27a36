// Draws the blocks of blocks.py. Every text arrives as a string, and a string is never read as markup.
#let data = json(bytes(sys.inputs.contents))
#let fingerprint = sys.inputs.fingerprint
#let grey = luma(85)
#let ink = rgb("#17406d")

#set document(title: "Disclosure report", keywords: fingerprint, date: none)
#set text(size: 11pt, lang: "en", hyphenate: false)
#set par(leading: 0.62em, spacing: 0.95em)
#set page(
  paper: "us-letter",
  margin: (x: 1in, top: 1in, bottom: 1.1in),
  header: context if here().page() > 1 {
    set text(9pt, fill: grey)
    let name = data.matter.clusters()
    if name.len() > 70 { name.slice(0, 70).join() + "…" } else { data.matter }
    h(1fr)
    "Disclosure report, " + data.date
  },
  footer: context {
    set text(9pt, fill: grey)
    [Fingerprint #text(10.5pt, fingerprint)]
    h(1fr)
    counter(page).display((page, pages) => [Page #page of #pages], both: true)
  },
)
#set heading(numbering: (..levels) => if levels.pos().len() < 3 { numbering("1.1", ..levels) })
#show heading: set block(above: 1.5em, below: 0.8em)
#show heading.where(level: 1): set text(14pt)
#show heading.where(level: 2): set text(12pt)
#show heading.where(level: 3): it => block(sticky: true, above: 1.3em, text(11pt, style: "italic", it.body))

// A hash, a seed or an address may be longer than a line.
#show regex("[^\s]{66,}"): it => it.text.clusters().map(box).join()
#show regex("\b[0-9a-f]{32,64}\b"): set text(0.76em, font: "DejaVu Sans Mono")

#let figures(it) = block(breakable: it.rows.len() > 14, above: 1.1em, below: 1.2em, {
  set text(10pt, number-width: "tabular")
  table(
    columns: range(it.head.len()).map(column => if column == it.wide { 1fr } else { auto }),
    align: it.right.map(is => if is { right } else { left }),
    stroke: none,
    inset: (x: 5pt, y: 3.5pt),
    table.hline(stroke: 0.8pt),
    table.header(..it.head.map(strong), table.hline(stroke: 0.5pt)),
    ..it.rows.zip(it.styles).map(((row, style)) => {
      if style == "total" { (table.hline(stroke: 0.3pt + grey), ..row.map(strong)) }
      else if style == "part" { (pad(left: 1.2em, emph(row.at(0))), ..row.slice(1).map(cell => emph("(" + cell + ")"))) }
      else { row }
    }).flatten(),
    table.hline(stroke: 0.8pt),
  )
})

#let chart(it) = block(breakable: false, above: 1.4em, below: 1.2em, {
  set text(9pt)
  let (width, height) = (5.6in, 2.1in)
  let at((x, y)) = (x * width, (1 - y) * height)
  let strokes = (1.6pt + ink, (paint: ink, thickness: 1pt, dash: "dashed"), (paint: black, thickness: 1pt, dash: "dotted"))
  let label(x, y, side, body) = place(dx: x, dy: y, box(width: 0.6in, align(side, body)))
  pad(left: 0.7in, bottom: 0.42in, box(width: width, height: height, {
    for percent in range(0, 101, step: 20) {
      let y = (1 - percent / 100) * height
      place(dy: y, line(length: width, stroke: if percent == 0 { 0.6pt } else { 0.3pt + luma(200) }))
      label(-0.67in, y - 3pt, right, [#percent%])
    }
    for (x, name) in it.ticks {
      place(dx: x * width, dy: height, line(length: 3pt, angle: 90deg, stroke: 0.6pt))
      label(x * width - 0.3in, height + 7pt, center, name)
    }
    for (points, stroke) in (it.bound, it.estimate, ((0, it.target), (1, it.target))).zip(strokes) {
      place(curve(stroke: stroke, curve.move(at(points.first())), ..points.map(point => curve.line(at(point)))))
    }
    place(dy: height + 21pt, box(width: width, align(center)[Documents read]))
    place(horizon, dx: -0.62in, rotate(-90deg, reflow: true)[Recall])
  }))
  align(center, it.legend.zip(strokes).map(((name, stroke)) => {
    box(baseline: -2.5pt, line(length: 20pt, stroke: stroke)) + h(4pt) + name
  }).join(h(16pt)))
  align(center, emph(it.caption))
})

#align(center, {
  text(20pt, strong[Disclosure report])
  parbreak()
  text(14pt, data.matter)
  parbreak()
  [How the documents were collected, reviewed and produced, as of #data.date]
})
#line(length: 100%, stroke: 0.8pt)

#for (it, next) in data.blocks.zip(data.blocks.slice(1) + ((kind: none),)) {
  if it.kind == "heading" { heading(level: it.level, it.text) }
  else if it.kind == "paragraph" { block(sticky: next.kind in ("table", "limits", "quotation"), par(it.text)) }
  else if it.kind == "items" { list(indent: 1em, ..it.items) }
  else if it.kind == "table" { figures(it) }
  else if it.kind == "chart" { chart(it) }
  else if it.kind == "contents" {
    block(above: 1.8em, sticky: true, text(12pt, strong[Contents]))
    text(10pt, outline(title: none, depth: 2))
  } else if it.kind == "limits" {
    block(breakable: false, width: 100%, fill: luma(244), inset: 8pt, {
      set text(10pt)
      strong[Assumptions and limits]
      list(..it.items)
    })
  } else if it.kind == "quotation" {
    block(width: 100%, stroke: (left: 1pt + grey), inset: (left: 10pt, y: 2pt), {
      set text(10pt)
      block(sticky: true, below: 0.7em, strong(it.label))
      it.text
    })
  }
}
