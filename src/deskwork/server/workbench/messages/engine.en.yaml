# Advice that the engine words for the command line, and what it means on a page. See engine.zh.yaml for the form.
'set `decimal` to "." or ",", or write the numbers without thousands separators':
  Choose the decimal mark in the form's options, or write the numbers without thousands separators.
"set `date_order` to {ways}, or write the dates as 2024-01-31":
  Choose the order of dates in the form's options, or write the dates as 2024-01-31.
"leave `sheet` out": Leave the sheet's name empty.
