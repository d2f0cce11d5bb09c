# 报告的固定用语。每条都可以使用 {measure}、{now} 和 {before}。
months: 1 2 3 4 5 6 7 8 9 10 11 12
month: "{year}年{month}月"
week: "{year}年第{week}周"
net_value: 净额
title: "{now}{measure}报告"
source: "数据来源：{file}"

# 交给撰稿人的事实。每条都写明指标和期间，否则小模型会自己编。
total: "{now}{measure}合计{amount}。"
rose: "比{before}（{previous}）增加{change}。"
fell: "比{before}（{previous}）减少{change}。"
level: "与{before}持平。"
with_rate: "{amount}（{rate}）"
with_share: "{amount}，占总额的{share}"
best: "{first}以来，{measure}最高的是{period}，为{amount}。"
is_best: "这是{first}以来的最高水平。"
joint: 并列
largest: "{now}{measure}{joint}最高的是{name}，为{amount}。"
second: "其次是{name}，为{amount}。"
largest_rise: "比{before}增加{joint}最多的是{name}，增加{amount}。"
largest_fall: "比{before}减少{joint}最多的是{name}，减少{amount}。"

# 每条事实的算法。
all_rows: 所有行
group_rows: "{column}为“{name}”的行"
sum: "{period}{rows}的“{value}”之和为 {total}。"
difference: "{rows}的“{value}”之和：{now} {current} − {before} {previous} = {change}。"
ratio: " {part} ÷ {whole} = {rate}。"

no_rows: "表中没有{period}的记录。"
incomplete: "{period}的数据不完整：表中日期从 {first} 到 {last}。"
undated: "有 {count:,} 行没有{date}，不计入任何期间。"

overview: 走势
by: "按{column}"
measure: "{measure}"
month_heading: 月份
week_heading: 周
change: 增减
change_rate: 环比
share: 占比
all: 合计
rest: "其余 {count:,} 项"
blank: （空白）
rows_tile: "{count:,} 行"
returns_tile: 退货（已计入）
table: 查看明细

quality: 退货、重复与空白
counted: 均已计入合计
rows: 行数
returns: 退货（数值为负的行）
returns_total: 退货合计
duplicates: 重复（与另一行完全相同）
duplicates_total: 重复行合计
blank_values: 数值含空白的行
blank_cells: "{column}为空的行"

how: 计算方法
method: "各项合计是{date}在 {start} 至 {end} 之间各行的“{value}”之和，对比期为 {previous_start} 至 {previous_end}。"
nothing_dropped: 退货和重复行都计入合计，空白数值按零计算。仅大小写或空格不同的分组已合并。
extent: "全表共 {count:,} 行，日期从 {first} 到 {last}。"
traces: 正文中每个数字的出处
hint: 指向或点按带下划线的数字，可查看出处。
figure: 数字
evidence: 出处
unconfirmed: 未经证实
