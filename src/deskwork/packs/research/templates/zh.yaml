write_in: 请用中文写。
nothing_found: 没有任何来源能回答这个问题。
incomplete: 部分来源未能打开，结论可能不完整。
unconfirmed: 所引来源未能证实：
missing: 缺失的数据
not_opened: 未能打开：
unanswered: 没有来源能回答：
sources: 来源
