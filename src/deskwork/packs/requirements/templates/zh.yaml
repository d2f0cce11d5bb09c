write_in: 请用中文写。
title: 需求规格说明
nothing_asked: 未从客户的描述中找到任何需求。
kinds: {feature: 功能, quality: 质量要求, constraint: 约束, budget: 预算, deadline: 期限}
requirement: 需求
quote: 客户原话
to_ask: 待向客户确认
not_covered: 客户提到但未列入需求
questions:
  feature: 需要实现哪些功能？
  budget: 预算是多少？
  deadline: 何时需要交付？
  vague: "{id}：“{found}”如何衡量？"
  figure: "{id}：{found} 是否正确？所引原话中没有这个数字。"
  no_source: "客户的描述中没有这一项，是否需要：{text}"
