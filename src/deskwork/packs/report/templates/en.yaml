# The report's fixed wording. {measure}, {now} and {before} can be used in any phrase.
months: January February March April May June July August September October November December
month: "{month} {year}"
week: "week {week} of {year}"
net_value: net value
title: "{measure} in {now}"
source: "From {file}"

# Facts for the writers. Each names its measure and period, or a small model makes them up.
total: "Total {measure} was {amount} in {now}."
rose: "It rose by {change} from {previous} in {before}."
fell: "It fell by {change} from {previous} in {before}."
level: "It was unchanged from {before}."
with_rate: "{amount} ({rate})"
with_share: "{amount} ({share} of the total)"
best: "The highest {measure} since {first} was {amount}, in {period}."
is_best: "That is the highest {measure} of any period from {first} on."
joint: "joint "
largest: "{name} had the {joint}highest {measure} in {now}, at {amount}."
second: "Next came {name}, at {amount}."
largest_rise: "Compared with {before}, {name} had the {joint}largest rise, up by {amount}."
largest_fall: "Compared with {before}, {name} had the {joint}largest fall, down by {amount}."

# The working behind a fact.
all_rows: all rows
group_rows: "the rows where {column} is {name}"
sum: "The sum of {value} over {rows} in {period} is {total}."
difference: "The sum of {value} over {rows}: {current} in {now} − {previous} in {before} = {change}."
ratio: " {part} ÷ {whole} = {rate}."

no_rows: "The table has no rows for {period}."
incomplete: "The table covers only part of {period}: its dates run from {first} to {last}."
undated: "Rows with no {date}, which are in no period: {count:,}."

overview: Trend
by: "By {column}"
measure: "{measure}"
month_heading: Month
week_heading: Week
change: Change
change_rate: Change, %
share: Share
all: Total
rest: "All others ({count:,})"
blank: (blank)
rows_tile: "Rows: {count:,}"
returns_tile: Returns, included
table: Show the table

quality: Returns, duplicates and blanks
counted: Included in the totals
rows: Rows
returns: Returns (rows with a negative value)
returns_total: Value of the returns
duplicates: Duplicates (exact repeats of another row)
duplicates_total: Value of the duplicates
blank_values: Rows whose value has a blank part
blank_cells: "Rows with no {column}"

how: How this was worked out
method: >-
  Each total is the sum of {value} over the rows whose {date} is from {start} to {end}, compared with those from
  {previous_start} to {previous_end}.
nothing_dropped: >-
  Returns and duplicates stay in the totals, and a blank number counts as zero. Groups that differ only in letter case
  or spacing are joined.
extent: "Rows in the table: {count:,}, dated from {first} to {last}."
traces: Where each figure in the text came from
hint: Point at an underlined figure, or tap it, to see where it came from.
figure: Figure
evidence: Source
unconfirmed: Not confirmed
