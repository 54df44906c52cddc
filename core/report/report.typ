// The report arrives as JSON. Its strings are placed as they are, and never evaluated.
#let report = json(bytes(sys.inputs.report))
#let (blue, amber, quiet, rule) = (rgb("#1580c0"), rgb("#e69f00"), rgb("#57606a"), rgb("#d8dee4"))

#set document(title: report.title)
#set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10.5pt, lang: "en", region: "gb", hyphenate: false, ligatures: false)
#set par(leading: 0.6em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 21mm, top: 20mm, bottom: 22mm),
  footer: context text(8pt, quiet)[
    #report.notice #report.labels.map(label => strong(label + ".")).join(" ")
    #h(1fr) #counter(page).display("1 of 1", both: true)
  ],
)
#show heading.where(level: 1): set text(13pt)
#show heading.where(level: 1): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 2): set text(10.5pt)
#show heading.where(level: 2): set block(above: 1.3em, below: 0.65em)

#let caption(item, end: "") = text(9pt)[#strong(item.label + ".") #(item.title + end)]
#let aside(colour, body) = block(
  width: 100%, inset: (x: 9pt, y: 7pt), fill: colour.lighten(92%), stroke: (left: 2pt + colour), breakable: false, body,
)

#let prose(item, leads) = if item.style == "heading" {
  heading(level: 2, item.text)
} else if item.style == "verdict" {
  aside(blue, text(11.5pt, item.text))
} else if item.style == "caution" {
  aside(amber, text(9.5pt, item.text))
} else {
  block(sticky: leads, above: 1.1em, par(item.text))
}

#let tabulated(item) = block(above: 1.4em, below: 1.4em, breakable: item.rows.len() > 16, {
  block(sticky: true, below: 0.6em, caption(item))
  set text(if item.columns.len() > 6 { 8pt } else { 8.5pt }, number-width: "tabular")
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  layout(page => {
    // Numbers and short columns keep their width; the others share what is left, by how much they hold.
    let needs = item.columns.enumerate().map(((place, column)) => {
      let heading = column.name.split(regex("[ \u{200b}]")).map(strong)
      calc.max(..(..heading, ..item.rows.map(row => row.at(place))).map(cell => measure(cell).width)) + 11pt
    })
    let fixed = item.columns.zip(needs).map(((column, need)) => column.numeric or need < 62pt)
    let taken = needs.zip(fixed).map(((need, keep)) => if keep { need } else { 0pt }).sum()
    let roomy = needs.sum() <= page.width or taken > page.width - 45pt * fixed.filter(keep => not keep).len()
    table(
      columns: needs.zip(fixed).map(((need, keep)) => {
        if roomy { need.pt() * 1fr } else if keep { need } else { calc.pow(need.pt(), 0.7) * 1fr }
      }),
      align: (x, y) => (if item.columns.at(x).numeric { right } else { left }) + (if y == 0 { bottom } else { top }),
      inset: (x: 5pt, y: 3.5pt),
      stroke: (x, y) => (top: if y <= 1 { 0.6pt } else { 0.3pt + rule }, bottom: 0.6pt),
      table.header(..item.columns.map(column => strong(column.name))),
      ..item.rows.flatten(),
    )
  })
  if item.note != "" { block(above: 0.6em, text(8pt, quiet, item.note)) }
})

#let flow(item) = block(breakable: false, width: 100%, above: 1.3em, below: 1.3em, {
  set text(9pt)
  let cells = ()
  for (place, (stage, gone)) in item.stages.enumerate() {
    if place > 0 {
      cells.push(pad(y: 4pt, sym.arrow.b))
      cells.push(if gone != "" { pad(y: 3pt, block(width: 100%, inset: 5pt, fill: luma(244), align(left, gone))) })
    }
    cells += (block(width: 100%, inset: 6pt, radius: 2pt, stroke: 0.6pt + blue, stage), none)
  }
  pad(x: 8%, grid(columns: (1fr, 1fr), align: center + horizon, ..cells))
  caption(item, end: ".")
})

#let plotted(item) = block(breakable: item.panels.len() > 2, above: 1.3em, below: 1.3em, {
  let panels = item.panels.map(panel => image(bytes(panel.svg), format: "svg", width: 100%, alt: panel.alt))
  let rows = panels.chunks(2)
  for (number, row) in rows.enumerate(start: 1) {
    let columns = (1fr,) * calc.min(2, panels.len())
    block(sticky: number == rows.len(), below: 0.6em, grid(columns: columns, gutter: 6pt, ..row))
  }
  [#caption(item, end: ".") #text(9pt, quiet, item.note)]
})

#block(below: 0.8em, text(19pt, weight: "bold", par(leading: 0.45em, report.title)))
#text(quiet, report.subtitle)
#for label in report.labels { h(4pt); highlight(fill: amber.lighten(80%), extent: 2pt, strong(label)) }

#for (number, section) in report.sections.enumerate(start: 1) {
  heading(level: 1, [#(str(number) + ".") #section.title])
  for (place, item) in section.blocks.enumerate() {
    if item.kind == "text" {
      // A sentence stays with the figure or table that it introduces.
      prose(item, section.blocks.at(place + 1, default: item).kind != "text")
    } else {
      (table: tabulated, flow: flow, figure: plotted).at(item.kind)(item)
    }
  }
}
