# For your own shop, set SHOP_URL. If it wants a bearer token, set SHOP_TOKEN and grant it:
# secrets: [SHOP_TOKEN]
