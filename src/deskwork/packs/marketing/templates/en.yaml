write_in: Write in English.
key_message: The campaign's key message
headline: "A short headline: {material}"
names: {email: Email, social: Social media, search: Search ads, shop: In the shop, website: Website,
  launch_email: Launch email, feed_post: Feed post, short_video: Short video, search_ad: Search ad, poster: Poster,
  banner: Banner}

campaign: Campaign plan
product: Product
audience: Audience
aim: Aim
dates: Dates
channels: Channels and budget
channel_columns: [Channel, Activity, What to count, Priority]
priorities: {high: high, medium: medium, low: low}
reserve: Reserve
total: Total
materials: Materials
material_columns: [Due, Channel, Material, Format, Headline]

digest: Competitor digest
digest_columns: [Competitor, Offer, Price, News, Source]
not_stated: not stated
cut: (only its start was read)
missing: Missing data
