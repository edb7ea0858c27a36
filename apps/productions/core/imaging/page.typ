// The document's words come only as JSON strings, which are set as they are and never read as markup.
#let given = json(bytes(sys.inputs.given))
#let fixed = (name: "DejaVu Sans Mono", covers: regex("[^\p{Arabic}\u{600}-\u{6ff}]"))

#set document(date: none)
#set page(paper: "us-letter", margin: (x: 54pt, top: 54pt, bottom: 44pt))
// Lines are of one height whatever the font, and the main font comes with typst, so pages break alike everywhere.
#set text(
  font: (fixed, ..given.fonts), size: 9pt, top-edge: 8.5pt, bottom-edge: -3pt, hyphenate: false, ligatures: false,
  overhang: false, cjk-latin-spacing: none, costs: (widow: 0%, orphan: 0%),
)
#set par(leading: 0pt, spacing: 0pt, linebreaks: "simple")

#let passages(all) = for (turned, words) in all {
  if turned { block(width: 100%, spacing: 0pt, { set text(dir: rtl); par(words) }) } else { par(words) }
}

#if given.layout == "document" {
  if given.header.len() > 0 {
    let row((label, value)) = (text(weight: "bold", label), value)
    grid(columns: (72pt, 1fr), row-gutter: 1pt, ..given.header.map(row).flatten())
    block(above: 6pt, below: 10pt, line(length: 100%, stroke: 0.6pt))
  }
  passages(given.passages)
} else if given.layout == "slip sheet" {
  set text(size: 13pt, top-edge: 14pt, bottom-edge: -6pt)
  set align(center + horizon)
  passages(given.passages)
} else {
  set page(width: auto, height: auto, margin: 0pt)
  set text(weight: "bold")
  passages(given.passages)
}
