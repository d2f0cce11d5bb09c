# Advice that the engine words for the command line, and what it means on a page. See engine.zh.yaml for the form.
'set `decimal` to "." or ",", or write the numbers without thousands separators':
  Under “How to read the file”, choose how numbers are written.
"set `date_order` to {ways}, or write the dates as 2024-01-31": Under “How to read the file”, choose the order of dates.
"leave `sheet` out": Leave the sheet's name empty.
