goal: Tell a manager what the figures show.
input_schema:
  type: object
  additionalProperties: false
  properties:
    file: {type: string, default: data/made_up_sales.csv, description: "A CSV, spreadsheet, JSON or Parquet table."}
    date: {type: string, description: The column of dates.}
    value: {type: string, description: "A column, or arithmetic on columns: Quantity * UnitPrice."}
    by: {type: [array, string], items: {type: string}, maxItems: 8, description: The columns to break down by.}
    period: {type: string, description: "A month (2024-03) or ISO week (2024-W09). Default: the last complete month."}
    measure: {type: string, maxLength: 60, description: "What to call the value, such as revenue."}
    unit: {type: string, maxLength: 12, description: "The value's unit, such as £, 元 or kg."}
    language: {enum: [en, zh], description: "Default: Chinese if the column names are."}
    sheet: {type: string, description: The sheet of a workbook.}
    date_order: {enum: [dmy, mdy, ymd], description: "How to read 01/02/2024, if the file does not show it."}
    decimal: {enum: [".", ","], description: "The decimal mark, if the file does not show it."}
    pdf: {type: boolean, default: false, description: Also write a PDF. It needs the `pdf` extra.}
steps:
  load:
    tool: load_table
    input: ${{ dict(input.items() | rejectattr(0, 'eq', 'pdf')) }}
  clean:
    tool: count_irregular_rows
    input: {file: "${{ input.file }}", scope: "${{ steps.load }}"}
  aggregate:
    tool: aggregate
    input: {file: "${{ input.file }}", scope: "${{ steps.load }}"}
  outline:
    tool: outline_report
    input: {scope: "${{ steps.load }}", totals: "${{ steps.aggregate }}", quality: "${{ steps.clean }}"}
  chart:
    tool: chart
    for_each: ${{ steps.outline.sections }}
    input: ${{ item.chart }}
  draft:
    agent: writer
    for_each: ${{ steps.outline.sections }}
    task: Write these facts as one paragraph.
    input: ${{ item.brief }}
    check:
      facts: true
      sources: ${{ item.source }}
      rules: &plain_facts
        - fail_if: >-
            ['because', 'due to', 'driven by', 'thanks to', 'attributed', '由于', '因为', '得益于']
            | select('in', text | lower) | reject('in', steps.outline.sections | lower) | list != []
          problem: The facts give no cause, so give none.
        - fail_if: "'$' in text and '$' not in steps.outline.sections | string"
          problem: The amounts are not in dollars. Leave out the $ sign.
        # 一 is the first of the Chinese characters.
        - fail_if: steps.load.language == 'zh' and text | max < '一'
          problem: 请用中文写。
  polish:
    agent: editor
    task: Join this into one smooth paragraph.
    input: ${{ steps.draft[0] }} ${{ steps.outline.highlight }}
    check:
      facts: true
      sources: ${{ steps.outline.sections[:2] | map(attribute='source') }}
      rules: *plain_facts
  deliver:
    tool: deliver_report
    input:
      file: ${{ input.file }}
      language: ${{ steps.load.language }}
      outline: ${{ steps.outline }}
      texts: ${{ [steps.polish] + steps.draft[1:] }}
      charts: ${{ steps.chart }}
      pdf: ${{ input.pdf }}
output: ${{ steps.deliver }}
