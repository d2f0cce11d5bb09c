write_in: 请用中文写。
key_message: 活动的核心宣传语
headline: "{material}的简短标题"
names: {email: 邮件, social: 社交媒体, search: 搜索广告, shop: 门店, website: 官网,
  launch_email: 上新邮件, feed_post: 图文帖, short_video: 短视频, search_ad: 搜索广告, poster: 海报, banner: 横幅}

campaign: 活动方案
product: 产品
audience: 目标人群
aim: 目标
dates: 时间
channels: 渠道与预算
channel_columns: [渠道, 活动内容, 衡量指标, 优先级]
priorities: {high: 高, medium: 中, low: 低}
reserve: 预留
total: 合计
materials: 物料
material_columns: [截止日期, 渠道, 物料, 规格, 标题]

digest: 竞品简报
digest_columns: [竞品, 产品, 价格, 动态, 来源]
not_stated: 未提及
cut: （只读取了开头部分）
missing: 缺失的数据
