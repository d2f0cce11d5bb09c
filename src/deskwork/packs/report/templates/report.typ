#let report = json(bytes(sys.inputs.report))
#let (ink, quiet, rule, accent) = ("#16202c", "#5b6776", "#d5dce4", "#1d5fa8").map(rgb)

#set document(title: report.title)
// The `pdf` extra brings Noto, so Chinese comes out right on a machine with no fonts. Typst's own fills its gaps.
#let accented = (name: "Libertinus Serif", covers: regex("[\u{100}-\u{17f}’]"))
#set text(font: (accented, "Noto Sans CJK SC"), size: 10pt, fill: ink, lang: report.language)
#set par(leading: 0.8em)
#set page(paper: "a4", margin: 18mm, footer: context text(8pt, quiet)[
  #report.title #h(1fr) #counter(page).display("1 / 1", both: true)
])
#show title: set text(21pt, weight: "regular")
#show heading: set text(14pt, accent, weight: "regular")
#show heading: set block(above: 2em, below: 1em)

// Lets a long code or address wrap, where it would run over the next column.
#show regex("[!-~]{30,}"): word => word.text.clusters().join(sym.zws)

#let sheet(rows) = {
  set text(9pt)
  table(
    columns: (1fr,) + (auto,) * (rows.head.len() - 1),
    align: (x, _) => if x == 0 { left } else { right },
    stroke: (_, _) => (bottom: 0.5pt + rule),
    inset: (x: 7pt, y: 5.5pt),
    table.header(..rows.head.map(cell => text(quiet, cell))),
    ..rows.rows.flatten(),
    ..rows.foot.map(cell => table.cell(fill: rgb("#f0f3f7"), cell)),
  )
}

#let prose(section) = par(for piece in section.pieces {
  if piece.at("confirmed", default: true) { piece.text } else {
    [#underline(stroke: red, piece.text) (#report.labels.unconfirmed)]
  }
})

#title()
#text(9pt, quiet, report.labels.source)

#for warning in report.warnings {
  block(width: 100%, inset: 8pt, fill: rgb("#fff6e3"), warning)
}

#grid(
  columns: (1fr,) * report.tiles.len(),
  gutter: 6pt,
  inset: 9pt,
  fill: rgb("#f0f3f7"),
  ..report.tiles.map(((label, figure, remark)) => stack(
    spacing: 8pt,
    text(8pt, quiet, label),
    text(if report.tiles.any(tile => tile.at(1).clusters().len() > 14) { 10pt } else { 13pt }, figure),
    text(8pt, quiet, remark),
  )),
)

#text(11pt, prose(report.sections.first()))

#for (number, section) in report.sections.enumerate() {
  block(breakable: false, above: 2em, width: 100%, {
    heading(section.title)
    if number > 0 { prose(section) }
    align(center, image(bytes(section.svg), format: "svg", width: 85%, alt: section.title))
  })
  sheet(section.table)
}

#block(breakable: false, above: 2em, {
  heading(report.labels.quality)
  sheet(report.quality)
})

#heading(report.labels.how)
#text(9pt, quiet, list(..report.method))
